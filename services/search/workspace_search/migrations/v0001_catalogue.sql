CREATE TABLE roots (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    label text NOT NULL UNIQUE,
    host_path text NOT NULL,
    -- Why the root is offline; null while it is available.
    offline text,
    -- The file system and the folder that were last scanned.
    identity text,
    -- The owner has said that whatever is there now is this root.
    accepted boolean NOT NULL DEFAULT false,
    -- A digest of the exclusions and limits of the last scan.
    rules text NOT NULL DEFAULT '',
    scanned_at timestamptz
);

-- The text of some bytes. Identical files share a row.
CREATE TABLE contents (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sha256 text NOT NULL,
    type text NOT NULL,
    recipe text NOT NULL,
    ocr_pending boolean NOT NULL,
    ocr boolean NOT NULL,
    title text NOT NULL,
    redactions integer NOT NULL,
    characters integer NOT NULL,
    passages integer NOT NULL,
    analyser integer NOT NULL,
    length bigint NOT NULL,
    spellings text NOT NULL,
    -- OCR that ran out of time leaves a pending text, beside which a fuller one must fit.
    UNIQUE (sha256, type, recipe, ocr_pending, characters)
);

-- A content's passages cover its text from end to end.
CREATE TABLE passages (
    content_id bigint NOT NULL REFERENCES contents ON DELETE CASCADE,
    number integer NOT NULL,
    start integer NOT NULL,
    length integer NOT NULL,
    location text NOT NULL,
    -- " term:count" for each term.
    terms bytea NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (content_id, number)
);

-- Everything that a scan met, whether or not it is indexed.
CREATE TABLE files (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text NOT NULL UNIQUE,
    root_id integer NOT NULL REFERENCES roots,
    raw_path bytea NOT NULL,
    path text NOT NULL,
    name_key text NOT NULL,
    type text NOT NULL,
    kind text NOT NULL,
    size bigint NOT NULL,
    mtime_ns bigint NOT NULL,
    -- Zero makes the next scan take the file for changed.
    ctime_ns bigint NOT NULL,
    inode bigint NOT NULL,
    -- The hash, content and reason are those of the file with this size, these times and this inode.
    verified boolean NOT NULL DEFAULT false,
    sha256 text,
    content_id bigint REFERENCES contents,
    reason text,
    detail text,
    -- Raised by every write, so that a slow extraction cannot overwrite a newer one.
    revision integer NOT NULL DEFAULT 0
);
-- By hash, since a path can be longer than an index entry.
CREATE UNIQUE INDEX files_by_path ON files (root_id, sha256(raw_path));
CREATE INDEX files_by_name ON files (name_key);
CREATE INDEX files_by_content ON files (content_id);

-- Ids that were given out for files that have gone. A file that comes back takes its id again.
CREATE TABLE departed (
    id text PRIMARY KEY,
    -- Null once the root is withdrawn.
    root_id integer REFERENCES roots ON DELETE SET NULL,
    path_hash bytea NOT NULL,
    filename text,
    sha256 text,
    departed_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX departed_by_path ON departed (path_hash);
CREATE INDEX departed_by_hash ON departed (sha256);

CREATE TABLE jobs (
    -- No reference: a file that has gone must still be taken out of Meilisearch.
    file_key bigint NOT NULL,
    step text NOT NULL CHECK (step IN ('extract', 'ocr', 'publish')),
    -- Passed on from step to step. A scan is done when no job is as old as it is.
    queued_at timestamptz NOT NULL,
    not_before timestamptz NOT NULL DEFAULT now(),
    claimed_by text,
    -- How many indexers died holding this job.
    deaths integer NOT NULL DEFAULT 0,
    revision integer NOT NULL DEFAULT 0,
    PRIMARY KEY (file_key, step)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX jobs_in_order ON jobs (step, not_before);

-- Unlogged, so that heartbeats do not fill the write-ahead log.
CREATE UNLOGGED TABLE indexers (
    id text PRIMARY KEY,
    ocr boolean NOT NULL,
    seen_at timestamptz NOT NULL
);
CREATE VIEW live_indexers AS SELECT id, ocr FROM indexers WHERE seen_at > now() - interval '10 seconds';

-- What Meilisearch holds for a file. While a change is on its way, `passages` is the most that it may hold.
CREATE TABLE published (
    file_key bigint PRIMARY KEY,
    stamp text,
    passages integer NOT NULL,
    length bigint NOT NULL DEFAULT 0,
    spellings text NOT NULL DEFAULT ''
);

-- The words of the published files, for correcting typos.
CREATE TABLE spellings (
    word text COLLATE "C" PRIMARY KEY,
    files integer NOT NULL
) WITH (fillfactor = 80);

CREATE TABLE index_state (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Kept in Meilisearch too. An index with another epoch is not ours.
    epoch uuid NOT NULL DEFAULT gen_random_uuid(),
    generation bigint NOT NULL DEFAULT 0
);
INSERT INTO index_state DEFAULT VALUES;

CREATE TABLE scans (
    id text PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT now(),
    walked_at timestamptz,
    counts jsonb NOT NULL DEFAULT '{}',
    error text
);
