-- Derived: a vector for each distinct text, and the changes that the vectors have yet to follow.
-- A change's rank says how soon its text is embedded. One with no rank says that a holder of the text has gone.
ALTER TABLE items ADD digest uuid NOT NULL GENERATED ALWAYS AS (md5(text)::uuid) STORED;
CREATE INDEX items_by_digest ON items (digest, at);

CREATE TABLE item_vectors (digest uuid PRIMARY KEY, model text NOT NULL, vector halfvec(384) NOT NULL);
CREATE INDEX item_vectors_near ON item_vectors USING hnsw (vector halfvec_ip_ops);

CREATE TABLE item_changes (id bigserial PRIMARY KEY, digest uuid NOT NULL, rank float8)
    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX item_changes_in_order ON item_changes (rank);

-- Its argument names the table of changes, which is also the channel.
CREATE FUNCTION note_text_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    note text := format('INSERT INTO %I.%I (digest, rank) VALUES ($1, $2)', TG_TABLE_SCHEMA, TG_ARGV[0]);
BEGIN
    IF TG_OP <> 'INSERT' THEN
        EXECUTE note USING OLD.digest, NULL::float8;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        EXECUTE note USING NEW.digest, extract(epoch FROM NEW.at);
    END IF;
    PERFORM pg_notify(TG_ARGV[0], '');
    RETURN NULL;
END $$;
CREATE TRIGGER note_change AFTER INSERT OR DELETE OR UPDATE OF text ON items
    FOR EACH ROW EXECUTE FUNCTION note_text_change('item_changes');

ALTER TABLE chat_messages ADD digest uuid NOT NULL GENERATED ALWAYS AS (md5(text)::uuid) STORED;
CREATE INDEX chat_messages_by_digest ON chat_messages (digest, at);

CREATE TABLE message_vectors (digest uuid PRIMARY KEY, model text NOT NULL, vector halfvec(384) NOT NULL);
CREATE INDEX message_vectors_near ON message_vectors USING hnsw (vector halfvec_ip_ops);

CREATE TABLE message_changes (id bigserial PRIMARY KEY, digest uuid NOT NULL, rank float8)
    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX message_changes_in_order ON message_changes (rank);

CREATE TRIGGER note_change AFTER INSERT OR DELETE OR UPDATE OF text ON chat_messages
    FOR EACH ROW EXECUTE FUNCTION note_text_change('message_changes');
