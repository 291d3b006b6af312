-- The version of each document that a token last read, which is what its evidence then refers to.
CREATE TABLE reads (
    caller   text,
    document text,
    -- Empty for the owner.
    token_id text,
    sha256   text NOT NULL,
    at       timestamptz NOT NULL,
    PRIMARY KEY (caller, document, token_id)
);

-- At most one row: the owner's time zone, as last seen at a login or on the dashboard.
CREATE TABLE owners_zone (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name     text NOT NULL
);

-- When a refresh token was first used tells a client's parallel refreshes from a replay.
ALTER TABLE oauth_tokens ADD COLUMN spent_at timestamptz;
UPDATE oauth_tokens SET spent_at = 'epoch' WHERE spent;
ALTER TABLE oauth_tokens DROP COLUMN spent;
