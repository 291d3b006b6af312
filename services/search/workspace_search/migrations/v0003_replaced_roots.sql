-- A root whose label was given to another folder keeps its index for a while, in case that was a mistake.
ALTER TABLE roots ADD replaced_at timestamptz, DROP CONSTRAINT roots_label_key, ADD UNIQUE (label, host_path);
