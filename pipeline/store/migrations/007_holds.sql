-- The keys of the reasons that people have released. A record's open holds are among its problems.
ALTER TABLE records ADD COLUMN released TEXT NOT NULL DEFAULT '[]';
CREATE INDEX records_held ON records (schema) WHERE status = 'review' AND instr(problems, '"hold":');

-- For a release: the person's reason, and the holds that it lifted.
ALTER TABLE edits ADD COLUMN details TEXT NOT NULL DEFAULT '{}';

-- The records whose holds have to be run again.
CREATE TABLE holds_due (id TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE) WITHOUT ROWID;

-- What a record's holds looked for, among other records or in a file. A topic is the hash of one such question.
CREATE TABLE hold_watches (
    topic TEXT NOT NULL,
    id TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    PRIMARY KEY (topic, id)
) WITHOUT ROWID;
CREATE INDEX hold_watches_record ON hold_watches (id);

-- The accepted records that answer each topic. Only the fields that some hold has searched by are indexed.
CREATE TABLE hold_matches (
    topic TEXT NOT NULL,
    n INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    PRIMARY KEY (topic, n)
) WITHOUT ROWID;
CREATE INDEX hold_matches_record ON hold_matches (n);

CREATE TRIGGER match_added AFTER INSERT ON hold_matches
BEGIN
    INSERT OR IGNORE INTO holds_due SELECT w.id FROM hold_watches w CROSS JOIN records r USING (id)
    WHERE topic = new.topic AND r.n != new.n;
END;

CREATE TRIGGER match_removed AFTER DELETE ON hold_matches
BEGIN
    INSERT OR IGNORE INTO holds_due SELECT w.id FROM hold_watches w CROSS JOIN records r USING (id)
    WHERE topic = old.topic AND r.n != old.n;
END;

-- The questions that were put to files. `digest` is of the file as it was when the answer was last confirmed.
CREATE TABLE hold_questions (topic TEXT PRIMARY KEY, path TEXT NOT NULL, digest TEXT NOT NULL, asked TEXT NOT NULL);
CREATE INDEX hold_questions_file ON hold_questions (path, digest);

CREATE TRIGGER watch_removed AFTER DELETE ON hold_watches
BEGIN
    DELETE FROM hold_questions
    WHERE topic = old.topic AND NOT EXISTS (SELECT 1 FROM hold_watches WHERE topic = old.topic);
END;

-- The results of the look-ups that holds need. `basis` stands for the values that were looked up.
CREATE TABLE hold_lookups (
    id TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    basis TEXT NOT NULL,
    results TEXT NOT NULL
);
