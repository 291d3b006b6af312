-- A log and a digest count a topic's changes from these alone.
CREATE INDEX items_written ON items (topic, at) INCLUDE (kind, by) WHERE text <> '';
CREATE INDEX items_ended ON items (topic, ended_at) INCLUDE (state, ended_by) WHERE text <> '' AND ended_at IS NOT NULL;
CREATE INDEX events_about_topics ON events (topic, at) WHERE type IN ('rename', 'merge', 'unmerge', 'stage');

-- Events that came from the repository and name items of others.
CREATE TABLE arrivals (event text PRIMARY KEY);
