-- The probability that all of a record's values are right. NULL for one that was read before there was such a thing.
ALTER TABLE records ADD COLUMN confidence REAL;
DROP INDEX records_review;
CREATE INDEX records_review ON records (status, schema, layout, confidence);

-- What one document teaches about one field. `document` is the id that its record has, or would have.
CREATE TABLE examples (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    document TEXT NOT NULL,
    source TEXT NOT NULL,
    sender TEXT NOT NULL,
    teacher INTEGER NOT NULL, -- 1 a sum, 2 XML, 3 `rowmill teach`, 4 a person's verdict.
    schema TEXT NOT NULL,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (document, schema, path, teacher)
);
CREATE INDEX examples_field ON examples (schema, path, kind, teacher, sender, document);

-- What a field's examples add to the weights that Rowmill ships. `basis` stands for all that they were fitted to.
CREATE TABLE weights (
    schema TEXT NOT NULL,
    path TEXT NOT NULL,
    basis TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (schema, path)
);

-- The records that hold people's values of which no examples have been made yet.
CREATE TABLE verdicts_to_learn (n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE);
INSERT INTO verdicts_to_learn SELECT n FROM records WHERE fixed != '{}' AND NOT rejected;

CREATE TRIGGER verdict_changed AFTER UPDATE ON records
WHEN (old.fixed, old.rejected, old.schema) IS NOT (new.fixed, new.rejected, new.schema)
    OR (old.version IS NOT new.version AND new.fixed != '{}')
BEGIN
    DELETE FROM examples WHERE document = old.id AND teacher != 3;
    DELETE FROM verdicts_to_learn WHERE n = old.n;
    INSERT INTO verdicts_to_learn SELECT new.n WHERE new.fixed != '{}' AND NOT new.rejected;
END;

CREATE TRIGGER teacher_removed AFTER DELETE ON records
BEGIN
    DELETE FROM examples WHERE document = old.id AND teacher != 3;
END;
