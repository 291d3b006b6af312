CREATE INDEX events_by_model ON events (lower(body ->> 'model'), at) WHERE body ? 'model';
DROP INDEX events_naming;
CREATE INDEX events_naming ON events (at) WHERE type IN ('rename', 'merge', 'unmerge');

-- The folds are made anew at the next start.
TRUNCATE topics, names, items, postings, handoffs;
UPDATE derived_version SET version = '';

ALTER TABLE names ALTER compact DROP EXPRESSION;
-- Compact names that events were written with, and that give another key today than they were stored under.
CREATE TABLE spellings (compact text, topic text, PRIMARY KEY (compact, topic));
CREATE INDEX spellings_by_topic ON spellings (topic);

ALTER TABLE items
    -- Of a status or a next step. Empty for the topic's own line of work.
    ADD branch    text NOT NULL,
    ADD due       date,
    -- When someone last said that it still holds.
    ADD kept_at   timestamptz,
    -- Of a status: the items that it was written over, unseen.
    ADD overwrote text[],
    -- The topic's first item of its wording: the one that has postings.
    ADD indexed   boolean NOT NULL,
    -- A prohibition or a goal, which a briefing loads however old it is.
    ADD essential boolean NOT NULL;
DROP INDEX items_by_wording, items_latest;
CREATE INDEX items_by_wording ON items (wording, topic, at);
CREATE INDEX items_latest ON items (topic, kind, branch, at DESC, event DESC)
    WHERE kind IN ('status', 'next') AND state NOT IN ('retracted', 'replaced');
CREATE INDEX items_due ON items (topic, due) WHERE listed AND due IS NOT NULL;
CREATE INDEX items_essential ON items (topic, at) WHERE listed AND essential;
CREATE INDEX items_reported ON items (topic, at) WHERE kind IN ('done_unlisted', 'remark') AND state = 'current';

ALTER TABLE postings DROP is_decision;
CREATE INDEX postings_by_topic ON postings (topic, term, at) INCLUDE (item, frequency, length);
DROP INDEX postings_by_term;
CREATE INDEX postings_by_term ON postings (term, at) INCLUDE (item, topic, frequency, length);

-- What reviewing notes has found. It depends on the model, so it is no part of a fold, and never leaves this server.
CREATE TABLE unreviewed (event text PRIMARY KEY)
    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
INSERT INTO unreviewed SELECT id FROM events WHERE type = 'note';
-- An item, and the later one that may have finished or reversed it.
CREATE TABLE doubts (item text, later text, PRIMARY KEY (item, later));
CREATE INDEX doubts_by_later ON doubts (later);
-- Keys of topics that may be one, in both directions.
CREATE TABLE twins (topic text, other text, PRIMARY KEY (topic, other));

-- The newest status of a branch that an agent has recalled.
CREATE TABLE sightings (agent text, topic text, branch text, at timestamptz NOT NULL, PRIMARY KEY (agent, topic, branch));
