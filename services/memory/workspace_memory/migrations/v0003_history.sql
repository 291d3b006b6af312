-- Imported chats. They are no part of the ledger, and so never reach Git.
CREATE TABLE chats (
    number   bigserial PRIMARY KEY,
    -- A digest of the three names, which together can be too long for an index.
    key      text NOT NULL UNIQUE,
    source   text NOT NULL,
    project  text NOT NULL,
    session  text NOT NULL,
    title    text,
    revision text
);
CREATE INDEX chats_by_project ON chats (project);
CREATE INDEX chats_by_revision ON chats (revision);

CREATE TABLE chat_messages (
    chat     bigint NOT NULL REFERENCES chats ON DELETE CASCADE,
    id       text NOT NULL,
    -- From 0, in order of time.
    position integer NOT NULL,
    speaker  text NOT NULL,
    text     text NOT NULL,
    at       timestamptz NOT NULL,
    PRIMARY KEY (chat, id)
);
CREATE INDEX chat_messages_in_order ON chat_messages (chat, position);

-- Derived: the index of a run of messages. A row for each term of each message would be larger than the chats.
CREATE TABLE chat_parts (
    number   bigserial PRIMARY KEY,
    chat     bigint NOT NULL REFERENCES chats ON DELETE CASCADE,
    start    integer NOT NULL,
    analyser integer NOT NULL,
    messages integer NOT NULL,
    length   integer NOT NULL,
    first_at timestamptz NOT NULL,
    last_at  timestamptz NOT NULL,
    -- Of each message, in terms.
    lengths  integer[] NOT NULL,
    -- With one that stands for the project.
    terms    text[] NOT NULL,
    -- For each term, pairs of numbers: a message's place in the part, and how often it has the term.
    hits     jsonb NOT NULL,
    UNIQUE (chat, start)
);
CREATE INDEX chat_parts_by_term ON chat_parts USING gin (terms);

CREATE INDEX receipts_by_event ON receipts (event);
