-- Every secret here is 256 random bits, kept as its SHA-256.
CREATE TABLE oauth_clients (
    id            text PRIMARY KEY,
    -- NULL for a public client.
    secret_digest bytea,
    name          text NOT NULL,
    redirect_uris text[] NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- The owner's consent, until the client comes for it.
CREATE TABLE oauth_codes (
    digest       bytea PRIMARY KEY,
    client_id    text NOT NULL REFERENCES oauth_clients ON DELETE CASCADE,
    redirect_uri text NOT NULL,
    challenge    text NOT NULL,
    resource     text NOT NULL,
    -- The id that its grant gets, so that a second use can revoke what the first one got.
    token_id     text NOT NULL,
    name         text NOT NULL,
    scopes       text[] NOT NULL,
    expires_at   timestamptz NOT NULL,
    uses         integer NOT NULL DEFAULT 0
);

-- A grant is a row of tokens whose digest matches nothing. It is listed, addressed and revoked like any other.
CREATE TABLE oauth_grants (
    token_id  text PRIMARY KEY REFERENCES tokens,
    client_id text NOT NULL REFERENCES oauth_clients,
    resource  text NOT NULL
);
CREATE INDEX oauth_grants_by_client ON oauth_grants (client_id);

CREATE TABLE oauth_tokens (
    digest     bytea PRIMARY KEY,
    token_id   text NOT NULL REFERENCES oauth_grants,
    kind       text NOT NULL CHECK (kind IN ('access', 'refresh')),
    expires_at timestamptz NOT NULL,
    -- A spent refresh token stays until it expires, so that a replay is recognised.
    spent      boolean NOT NULL DEFAULT false
);
CREATE INDEX oauth_tokens_by_expiry ON oauth_tokens (expires_at);
