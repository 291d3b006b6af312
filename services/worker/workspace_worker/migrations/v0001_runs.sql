CREATE TABLE runs (
    id          text PRIMARY KEY,
    kind        text NOT NULL,
    state       text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done', 'failed')),
    attempts    integer NOT NULL DEFAULT 0,
    queued_at   timestamptz NOT NULL DEFAULT now(),
    started_at  timestamptz,
    finished_at timestamptz,
    counts      jsonb NOT NULL DEFAULT '{}',
    error       text
);

-- A run that has not started will see everything that a second one would, so requests share it.
CREATE UNIQUE INDEX runs_one_waiting ON runs (kind) WHERE state = 'queued';
CREATE INDEX runs_by_kind ON runs (kind, queued_at);
