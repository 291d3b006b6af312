-- Taken anew whenever an event is written, promoted or blanked. Writers take turns, so it is in commit order.
ALTER TABLE events ADD change bigserial;

CREATE FUNCTION count_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.change := nextval('events_change_seq');
    RETURN NEW;
END $$;
CREATE TRIGGER count_change BEFORE UPDATE ON events FOR EACH ROW EXECUTE FUNCTION count_change();

CREATE INDEX events_by_change ON events (change);
CREATE INDEX events_published ON events (at) WHERE refined;

-- The last change that promotion has looked at. A release with other rules sets it back to 0.
CREATE TABLE judged (change bigint NOT NULL);
INSERT INTO judged VALUES (0);

-- Derived from the published events alone, and made anew by a rendering on another basis: pages version and time zone.
CREATE TABLE card_basis (basis text NOT NULL);
INSERT INTO card_basis VALUES ('');

CREATE TABLE topic_cards (
    topic   text PRIMARY KEY,
    summary jsonb NOT NULL,
    -- Null when the topic has no page.
    card    jsonb
);

CREATE TABLE month_cards (
    topic text NOT NULL,
    month text NOT NULL,
    card  jsonb NOT NULL,
    PRIMARY KEY (topic, month)
);
CREATE INDEX month_cards_by_month ON month_cards (month);

CREATE TABLE published_days (day text PRIMARY KEY);
