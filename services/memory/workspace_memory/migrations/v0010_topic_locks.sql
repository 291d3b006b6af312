-- The ids of an event's text that is kept but is no item, so that a tombstone finds its event.
CREATE FUNCTION other_text_ids(id text, body jsonb) RETURNS text[] IMMUTABLE LANGUAGE sql RETURN ARRAY(
    SELECT left(encode(sha256(convert_to(id || ':' || list || ':' || place, 'UTF8')), 'hex'), 16)
    FROM unnest('{content,action_items}'::text[]) AS list,
         generate_series(0, jsonb_array_length(body -> 'lists' -> list) - 1) AS place);
CREATE INDEX events_by_other_text ON events USING gin (other_text_ids(id, body)) WITH (fastupdate = off)
    WHERE body -> 'lists' ?| '{content,action_items}';

-- Takes the locks of a scope (see store/locks.py) without waiting. Returns one that another transaction holds, or null.
CREATE FUNCTION try_locks(spelt text[], item_ids text[], event_ids text[], others text[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    held bigint[] := '{}';
    holders text[] := '{}';
    wanted bigint[];
    lock_number bigint;
BEGIN
    IF NOT pg_try_advisory_xact_lock_shared(0) THEN
        RETURN 0;
    END IF;
    -- Until its lock is held, a name may still come to lead to another topic. So look again until nothing is new.
    LOOP
        IF item_ids || event_ids <> '{}' THEN
            holders := ARRAY(
                SELECT coalesce((SELECT topic FROM names WHERE key = holder), given) FROM (
                    SELECT given, (SELECT topic FROM events WHERE id = given) FROM unnest(event_ids) AS given
                    UNION ALL SELECT given, coalesce(
                        (SELECT topic FROM items WHERE number = item_number(given)),
                        (SELECT topic FROM events WHERE body -> 'lists' ?| '{content,action_items}'
                             AND other_text_ids(id, body) @> ARRAY[given] LIMIT 1)) FROM unnest(item_ids) AS given
                ) AS found (given, holder));
        END IF;
        wanted := ARRAY(
            SELECT hashtextextended('memory ' || replace(name, '-', ''), 0) FROM (
                SELECT unnest(spelt || holders || others)
                UNION ALL SELECT topic FROM names WHERE compact = ANY(spelt)
                UNION ALL SELECT topic FROM spellings WHERE compact = ANY(spelt)) AS named (name)
            EXCEPT SELECT unnest(held));
        IF wanted = '{}' THEN
            RETURN NULL;
        END IF;
        FOREACH lock_number IN ARRAY wanted LOOP
            IF NOT pg_try_advisory_xact_lock(lock_number) THEN
                RETURN lock_number;
            END IF;
        END LOOP;
        held := held || wanted;
    END LOOP;
END $$;

-- Writes to different topics commit in any order, and not in that of `events.change`. So each holds a lock that tells
-- the last change which came before all of its own, and a reader that keeps a cursor stops at the lowest of these.
CREATE FUNCTION announce_changes() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared((before >> 31)::int, (before & 2147483647)::int)
    FROM (SELECT last_value - (NOT is_called)::int AS before FROM events_change_seq) AS counter;
END $$;

CREATE VIEW announced_changes AS
    SELECT (classid::bigint << 31) + objid::bigint AS before FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 2
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
