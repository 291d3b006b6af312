-- Ties topics to repositories. Neither table is part of the ledger, so neither reaches Git or an export.
CREATE TABLE repositories (
    -- A digest that the laptop made of a remote, a first commit or a place.
    mark     text NOT NULL,
    -- The key that was tied. `names` leads from it to the topic of today.
    topic    text NOT NULL,
    -- 'declared' only keeps namesakes away: the repository's own topic may be another.
    kind     text NOT NULL CHECK (kind IN ('own', 'birthplace', 'declared')),
    tied_at  timestamptz NOT NULL,
    PRIMARY KEY (mark, topic, kind)
);
CREATE INDEX repositories_by_topic ON repositories (replace(topic, '-', ''));

CREATE TABLE checkouts (
    topic    text NOT NULL,
    place    text NOT NULL,
    -- Who worked there last.
    agent    text,
    -- For each branch, what Git showed since the last save.
    work     jsonb NOT NULL,
    PRIMARY KEY (topic, place)
);
