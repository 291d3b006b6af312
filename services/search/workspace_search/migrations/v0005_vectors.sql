-- Derived: a vector for each distinct text, and the changes that the vectors have yet to follow.
-- A change's rank says how soon its text is embedded. One with no rank says that a holder of the text has gone.
ALTER TABLE passages ADD digest uuid NOT NULL GENERATED ALWAYS AS (md5(text)::uuid) STORED;
CREATE INDEX passages_by_digest ON passages (digest);

CREATE TABLE passage_vectors (digest uuid PRIMARY KEY, model text NOT NULL, vector halfvec(384) NOT NULL);
CREATE INDEX passage_vectors_near ON passage_vectors USING hnsw (vector halfvec_ip_ops);

CREATE TABLE passage_changes (id bigserial PRIMARY KEY, digest uuid NOT NULL, rank float8)
    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX passage_changes_in_order ON passage_changes (rank);

-- The newest files first. Each further passage counts as a day older, so that one huge file holds up no others.
CREATE FUNCTION passage_rank(mtime_ns bigint, number integer) RETURNS float8 IMMUTABLE LANGUAGE sql
    RETURN mtime_ns / 1e9::float8 - number * 86400::float8;

CREATE FUNCTION note_new_content() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO passage_changes (digest, rank)
    SELECT digest, passage_rank(NEW.mtime_ns, number) FROM passages WHERE content_id = NEW.content_id;
    RETURN NULL;
END $$;
CREATE TRIGGER note_first_content AFTER INSERT ON files
    FOR EACH ROW WHEN (NEW.content_id IS NOT NULL) EXECUTE FUNCTION note_new_content();
CREATE TRIGGER note_new_content AFTER UPDATE OF content_id ON files
    FOR EACH ROW WHEN (NEW.content_id IS DISTINCT FROM OLD.content_id) EXECUTE FUNCTION note_new_content();

CREATE FUNCTION note_gone_passage() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO passage_changes (digest) VALUES (OLD.digest);
    RETURN NULL;
END $$;
CREATE TRIGGER note_gone AFTER DELETE ON passages FOR EACH ROW EXECUTE FUNCTION note_gone_passage();
