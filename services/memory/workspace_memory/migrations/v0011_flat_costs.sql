-- So that a forget reads none of the topic's other events.
CREATE INDEX events_with_other_text ON events (topic) WHERE body -> 'lists' ?| '{content,action_items}';
CREATE INDEX events_refined ON events (topic) WHERE refined;

-- The folds are made anew at the next start.
TRUNCATE handoffs;
UPDATE derived_version SET version = '';

ALTER TABLE handoffs
    ADD claim_session    text NOT NULL,
    -- For the inbox. Names are case-folded, which not every Postgres can do.
    ADD urgency          smallint NOT NULL,
    ADD folded_sender    text NOT NULL,
    ADD folded_recipient text NOT NULL,
    ADD folded_claimant  text,
    ADD folded_requires  text[] NOT NULL;
DROP INDEX handoffs_waiting;
CREATE INDEX handoffs_waiting ON handoffs (urgency, at DESC, id) WHERE state IN ('open', 'claimed');
CREATE INDEX handoffs_finished ON handoffs (state, at DESC, id) WHERE state IN ('closed', 'cancelled');
