-- Derived: a vector for each distinct text, and the changes that the vectors have yet to follow.
-- A change's rank says how soon its text is embedded. One with no rank says that a holder of the text has gone.
ALTER TABLE items ADD digest uuid NOT NULL GENERATED ALWAYS AS (md5(text)::uuid) STORED;
CREATE INDEX items_by_digest ON items (digest, at);

CREATE TABLE item_vectors (digest uuid PRIMARY KEY, model text NOT NULL, vector halfvec(384) NOT NULL);
CREATE INDEX item_vectors_near ON item_vectors USING hnsw (vector halfvec_ip_ops);

CREATE TABLE item_changes (id bigserial PRIMARY KEY, digest uuid NOT NULL, rank float8)
    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX item_changes_in_order ON item_changes (rank);

CREATE FUNCTION note_item_change() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO item_changes (digest) VALUES (OLD.digest);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO item_changes (digest, rank) VALUES (NEW.digest, extract(epoch FROM NEW.at));
    END IF;
    NOTIFY item_changes;
    RETURN NULL;
END $$;
CREATE TRIGGER note_change AFTER INSERT OR DELETE OR UPDATE OF text ON items
    FOR EACH ROW EXECUTE FUNCTION note_item_change();

ALTER TABLE chat_messages ADD digest uuid NOT NULL GENERATED ALWAYS AS (md5(text)::uuid) STORED;
CREATE INDEX chat_messages_by_digest ON chat_messages (digest, at);

CREATE TABLE message_vectors (digest uuid PRIMARY KEY, model text NOT NULL, vector halfvec(384) NOT NULL);
CREATE INDEX message_vectors_near ON message_vectors USING hnsw (vector halfvec_ip_ops);

CREATE TABLE message_changes (id bigserial PRIMARY KEY, digest uuid NOT NULL, rank float8)
    WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
CREATE INDEX message_changes_in_order ON message_changes (rank);

CREATE FUNCTION note_message_change() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP <> 'INSERT' THEN
        INSERT INTO message_changes (digest) VALUES (OLD.digest);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO message_changes (digest, rank) VALUES (NEW.digest, extract(epoch FROM NEW.at));
    END IF;
    NOTIFY message_changes;
    RETURN NULL;
END $$;
CREATE TRIGGER note_change AFTER INSERT OR DELETE OR UPDATE OF text ON chat_messages
    FOR EACH ROW EXECUTE FUNCTION note_message_change();
