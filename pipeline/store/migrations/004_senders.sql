-- The same for all records of one sender, however its name is spelled. NULL where the schema or the record names none.
ALTER TABLE records ADD COLUMN sender TEXT;
CREATE INDEX records_sender ON records (sender, status) WHERE sender IS NOT NULL;

-- The name, tax number and account that a record shows of its sender, such as `iban:DE02120300000000202051`.
CREATE TABLE sender_marks (
    mark TEXT NOT NULL,
    n INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    PRIMARY KEY (mark, n)
) WITHOUT ROWID;
CREATE INDEX sender_marks_record ON sender_marks (n);
