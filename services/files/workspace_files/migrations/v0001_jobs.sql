CREATE TABLE pause (paused boolean NOT NULL);
INSERT INTO pause VALUES (false);

-- The id follows from the projects folder and the name, and a row outlives its folder.
CREATE TABLE projects (
    id               text PRIMARY KEY,
    name             text NOT NULL,
    writable         boolean NOT NULL DEFAULT false,
    approval_mode    text NOT NULL DEFAULT 'review',
    approved_folders text[] NOT NULL DEFAULT '{}',
    connected        boolean NOT NULL DEFAULT true
);

CREATE TABLE tasks (
    id         text PRIMARY KEY DEFAULT gen_random_uuid(),
    project_id text NOT NULL REFERENCES projects,
    title      text NOT NULL,
    objective  text NOT NULL,
    status     text NOT NULL,
    summary    text NOT NULL DEFAULT '',
    updated_at timestamptz NOT NULL DEFAULT now()
);

-- A task's history, and the outbox: `note` waits here until memory has taken or refused it.
CREATE TABLE task_updates (
    number  bigserial PRIMARY KEY,
    task_id text NOT NULL REFERENCES tasks,
    at      timestamptz NOT NULL DEFAULT now(),
    by      text NOT NULL,
    status  text NOT NULL,
    summary text NOT NULL,
    note    jsonb NOT NULL,
    memory  text NOT NULL DEFAULT 'waiting'
);
CREATE INDEX task_updates_by_task ON task_updates (task_id, number);
CREATE INDEX task_updates_waiting ON task_updates (number) WHERE memory = 'waiting';

-- A cleared job keeps its row without its command, output and contents, so that its request stays a repeat.
CREATE TABLE jobs (
    id          text PRIMARY KEY DEFAULT gen_random_uuid(),
    project_id  text NOT NULL REFERENCES projects,
    task_id     text REFERENCES tasks,
    by          text NOT NULL,
    request_id  text NOT NULL,
    fingerprint text NOT NULL,
    kind        text NOT NULL,
    state       text NOT NULL,
    -- Queued by the approval mode, and not by the owner.
    automatic   boolean NOT NULL,
    path        text,
    destination text,
    command     text,
    confined    boolean,
    -- The folders that were approved when a command started, and that its output may quote.
    folders     text[] NOT NULL DEFAULT '{}',
    restores    text REFERENCES jobs,
    change      jsonb,
    contents    text[] NOT NULL,
    output      text NOT NULL DEFAULT '',
    exit_code   integer,
    message     text NOT NULL DEFAULT '',
    cleared     boolean NOT NULL DEFAULT false,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,
    UNIQUE (by, request_id)
);
CREATE INDEX jobs_unfinished ON jobs (created_at) WHERE finished_at IS NULL;
CREATE INDEX jobs_listed ON jobs (created_at) WHERE NOT cleared;
CREATE INDEX jobs_by_task ON jobs (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX jobs_by_content ON jobs USING gin (contents);

CREATE TABLE journal (
    hash    text PRIMARY KEY,
    content bytea NOT NULL
);
