-- Of the table that a passage continues. Its words count among the passage's terms.
ALTER TABLE passages ADD COLUMN header text NOT NULL DEFAULT '';

-- The rows below each header.
CREATE TABLE table_spans (
    content_id bigint NOT NULL REFERENCES contents ON DELETE CASCADE,
    start integer NOT NULL,
    stop integer NOT NULL,
    header text NOT NULL,
    PRIMARY KEY (content_id, start)
);
