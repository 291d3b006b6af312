-- A long text that is edited is revised in place. A passage has the revision that brought its words.
ALTER TABLE contents ADD revision integer NOT NULL DEFAULT 0;
ALTER TABLE passages ADD revision integer NOT NULL DEFAULT 0;

-- `redated` says that some of the file's passages in Meilisearch still carry an earlier date than `modified`.
ALTER TABLE published ADD revision integer, ADD modified bigint, ADD redated boolean NOT NULL DEFAULT false;
CREATE INDEX published_redated ON published (modified) WHERE redated;
