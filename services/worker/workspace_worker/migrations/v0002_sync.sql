-- The Git remote, and how far the exchange with it has come. Its token is in a file, so that no backup holds it.
CREATE TABLE binding (
    id              text PRIMARY KEY,
    remote          text NOT NULL,
    -- Everything up to this commit has been offered to memory.
    read_commit     text,
    -- Memory's own mark of what the remote holds. Null makes the next sync compare every file.
    cursor          text,
    verified_commit text,
    verified_at     timestamptz,
    error           text,
    conflicts       jsonb NOT NULL DEFAULT '[]',
    -- The conflicts that the owner asked to have settled.
    resolving       jsonb NOT NULL DEFAULT '[]',
    set_aside       jsonb NOT NULL DEFAULT '[]',
    github_retry_at timestamptz
);
CREATE UNIQUE INDEX binding_is_single ON binding ((true));

-- A row lasts from the first failure to the next success.
CREATE TABLE incidents (
    subject   text PRIMARY KEY,
    since     timestamptz NOT NULL DEFAULT now(),
    failures  integer NOT NULL DEFAULT 1,
    delivered boolean NOT NULL DEFAULT false
);
