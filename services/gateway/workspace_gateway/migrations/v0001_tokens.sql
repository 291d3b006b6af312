CREATE TABLE tokens (
    id           text PRIMARY KEY,
    -- SHA-256 of the token. A token is 256 random bits, so it needs no salt or slow hash.
    digest       bytea NOT NULL UNIQUE,
    name         text NOT NULL,
    scopes       text[] NOT NULL,
    vendor       text,
    capabilities text[] NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz,
    revoked_at   timestamptz
);
