-- Tombstones of deleted chat messages. Neither digest is made from any text.
CREATE TABLE deleted_messages (
    -- The same under any project, so that no import of the message's file brings it back.
    message text NOT NULL,
    -- The key of the chat that it was deleted from.
    chat    text NOT NULL,
    PRIMARY KEY (message, chat)
);

CREATE FUNCTION message_digest(source text, session text, id text, at timestamptz) RETURNS text STABLE LANGUAGE sql
    RETURN left(encode(sha256(convert_to(
        jsonb_build_array(source, session, id, extract(epoch FROM at))::text, 'UTF8')), 'hex'), 32);
