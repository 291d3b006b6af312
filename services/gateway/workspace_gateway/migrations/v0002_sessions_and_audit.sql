CREATE TABLE sessions (
    -- HMAC of the cookie under the owner token, so that a new owner token ends every session.
    digest     bytea PRIMARY KEY,
    expires_at timestamptz NOT NULL
);

CREATE TABLE attempts (
    action   text,
    address  text,
    since    timestamptz NOT NULL,
    attempts integer NOT NULL,
    PRIMARY KEY (action, address)
);

-- Who called what, and how it ended. Never a query, an argument or any other text of the caller's.
CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL,
    -- Empty when the caller had no valid token.
    caller  text NOT NULL,
    channel text NOT NULL,
    action  text NOT NULL,
    outcome text NOT NULL,
    -- Equal calls within one second share a row.
    calls   integer NOT NULL
);
CREATE INDEX audit_by_time ON audit (at, id);
