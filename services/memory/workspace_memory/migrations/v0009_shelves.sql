-- The key that a topic's items and postings are stored under. It is one of the topic's keys, and stays when the topic
-- is renamed or a smaller one is merged with it, so that neither rewrites them.
ALTER TABLE topics ADD shelf text UNIQUE;
UPDATE topics SET shelf = key;
ALTER TABLE topics ALTER shelf SET NOT NULL;

CREATE FUNCTION shelf_of(topic text) RETURNS text STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT shelf FROM topics WHERE key = topic);
END $$;
