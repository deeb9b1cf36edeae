-- As JSON, the sender, subject and date of the mail that a record came in.
ALTER TABLE records ADD COLUMN mail TEXT NOT NULL DEFAULT 'null';
