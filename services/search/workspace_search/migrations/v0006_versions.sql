-- Equal for files whose paths differ only in what marks a version. The next scan fills it in.
ALTER TABLE files ADD COLUMN family text;
CREATE INDEX files_by_family ON files (family, mtime_ns);

-- Makes the next scan look at every file.
UPDATE roots SET rules = '';
