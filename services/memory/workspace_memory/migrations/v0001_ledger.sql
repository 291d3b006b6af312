-- The ledger: the truth. Only forgetting changes a body, and only promotion changes `refined`.
CREATE TABLE events (
    id       text PRIMARY KEY,
    version  smallint NOT NULL,
    digest   text NOT NULL,
    type     text NOT NULL,
    at       timestamptz NOT NULL,
    -- The topic's key when the event was written. `names` leads from it to the topic of today.
    topic    text NOT NULL,
    by       text NOT NULL,
    session  text NOT NULL,
    body     jsonb NOT NULL,
    -- The items that the body closes, claims or forgets.
    targets  text[] NOT NULL,
    refined  boolean NOT NULL DEFAULT false
);
CREATE INDEX events_by_topic ON events (topic, at);
CREATE INDEX events_by_target ON events USING gin (targets) WITH (fastupdate = off);
CREATE INDEX events_checkpoints ON events (session, at) WHERE body ? 'source';
CREATE INDEX events_naming ON events (at) WHERE type IN ('rename', 'merge');
CREATE INDEX events_unrefined ON events (topic) WHERE NOT refined;
-- Without the checkpoints that no rule can promote, which pile up.
CREATE INDEX events_promotable ON events (topic)
    WHERE NOT refined AND (type <> 'note' OR targets <> '{}' OR body ? 'explicit'
        OR body -> 'lists' ?| '{decisions,todo}' OR body ? 'repo' AND body -> 'lists' ? 'status');

-- Requests that were answered with an event of another id, so that a retry gets the same answer.
CREATE TABLE receipts (
    key         text PRIMARY KEY,
    fingerprint text NOT NULL,
    event       text NOT NULL REFERENCES events
);

-- Everything below is derived from the ledger, and is rebuilt when this version changes.
CREATE TABLE derived_version (version text NOT NULL);
INSERT INTO derived_version VALUES ('');

CREATE TABLE topics (
    key        text PRIMARY KEY,
    summary    jsonb NOT NULL,
    stage      text NOT NULL,
    -- Null when all of the topic was forgotten.
    updated    timestamptz,
    repo       text NOT NULL,
    item_count integer NOT NULL,
    term_count integer NOT NULL
) WITH (fillfactor = 50);
CREATE INDEX topics_by_repo ON topics (repo) WHERE repo <> '';

-- Every key that a topic has or has had.
CREATE TABLE names (
    key     text PRIMARY KEY,
    topic   text NOT NULL,
    compact text NOT NULL GENERATED ALWAYS AS (replace(key, '-', '')) STORED,
    terms   text[] NOT NULL
);
CREATE INDEX names_by_topic ON names (topic);
CREATE INDEX names_by_compact ON names (compact);
CREATE INDEX names_by_term ON names USING gin (terms) WITH (fastupdate = off);

CREATE FUNCTION item_number(id text) RETURNS bigint IMMUTABLE LANGUAGE sql RETURN ('x' || id)::bit(64)::bigint;

CREATE TABLE items (
    number   bigint PRIMARY KEY GENERATED ALWAYS AS (item_number(id)) STORED,
    id       text NOT NULL,
    event    text NOT NULL,
    topic    text NOT NULL,
    kind     text NOT NULL,
    position smallint NOT NULL,
    text     text NOT NULL,
    -- Equal for texts that differ only in case, spacing and final punctuation.
    wording  text NOT NULL,
    at       timestamptz NOT NULL,
    by       text NOT NULL,
    evidence jsonb,
    state    text NOT NULL,
    ended_at timestamptz,
    ended_by text,
    -- The newest of the current items with its wording: the one that a briefing shows.
    listed   boolean NOT NULL
);
CREATE INDEX items_listed ON items (topic, kind, at DESC, event DESC, position) WHERE listed;
CREATE INDEX items_by_wording ON items (wording, topic);
CREATE INDEX items_by_time ON items (topic, greatest(at, ended_at));
CREATE INDEX items_latest ON items (topic, kind, at DESC, event DESC)
    WHERE kind IN ('status', 'next') AND state <> 'retracted';

CREATE TABLE postings (
    item        bigint NOT NULL,
    at          timestamptz NOT NULL,
    -- hashtextextended(key, 0): a third of the size of the key.
    topic       bigint NOT NULL,
    frequency   smallint NOT NULL,
    length      smallint NOT NULL,
    is_decision boolean NOT NULL,
    term        text NOT NULL
);
CREATE INDEX postings_by_term ON postings (term, at) INCLUDE (item, frequency, length);
CREATE INDEX postings_by_topic ON postings (topic, term, is_decision, at) INCLUDE (item, frequency, length);

CREATE TABLE handoffs (
    id         text PRIMARY KEY,
    topic      text NOT NULL,
    at         timestamptz NOT NULL,
    sender     text NOT NULL,
    recipient  text NOT NULL,
    type       text NOT NULL,
    priority   text NOT NULL,
    summary    text NOT NULL,
    requires   text[] NOT NULL,
    reply_to   text,
    state      text NOT NULL,
    claim      text,
    claimed_by text,
    claimed_at timestamptz
);
CREATE INDEX handoffs_by_topic ON handoffs (topic, state);
CREATE INDEX handoffs_waiting ON handoffs (at) WHERE state IN ('open', 'claimed');
