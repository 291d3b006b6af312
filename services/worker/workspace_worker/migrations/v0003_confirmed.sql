-- The owner has said that the repository is private.
ALTER TABLE binding ADD confirmed boolean NOT NULL DEFAULT false;
