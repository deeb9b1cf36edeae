-- Values that a later reading or another record's correction would give a record, which keeps its own until a person agrees.
CREATE TABLE contradictions (
    n INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    path TEXT NOT NULL,
    value TEXT NOT NULL,
    evidence TEXT NOT NULL,
    -- The corrected record. NULL where the value comes from reading this one again.
    cause TEXT REFERENCES records (id) ON DELETE CASCADE,
    PRIMARY KEY (n, path)
) WITHOUT ROWID;
CREATE INDEX contradictions_cause ON contradictions (cause);

CREATE TRIGGER contradiction_settled AFTER UPDATE ON records
WHEN (old.verdict, old.fields, old.fixed) IS NOT (new.verdict, new.fields, new.fixed)
BEGIN
    DELETE FROM contradictions WHERE n = new.n AND (
        new.verdict != 'accepted' OR json_type(new.fixed, '$."' || path || '"') NOT NULL
        OR json_extract(new.fields, '$.' || path) IS NOT json_extract(old.fields, '$.' || path)
    );
END;

-- Names that people typed in place of the printed ones. With `layout`, only for that layout's documents.
CREATE TABLE spellings (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    schema TEXT NOT NULL,
    printed TEXT NOT NULL,
    typed TEXT NOT NULL,
    layout TEXT,
    UNIQUE (record, path)
);
CREATE INDEX spellings_printed ON spellings (printed);
CREATE INDEX spellings_typed ON spellings (typed);
