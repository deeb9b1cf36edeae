-- Why the record clashes with the one in `clash`, in words.
ALTER TABLE records ADD COLUMN clash_cause TEXT;
CREATE INDEX records_clash ON records (clash) WHERE clash IS NOT NULL;

-- The record of the corrected file that was saved over this one's.
ALTER TABLE records ADD COLUMN replaced_by TEXT;
CREATE INDEX records_path ON records (path);
