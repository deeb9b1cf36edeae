-- The rows that spot checks speak of: each accepted record that no person had edited, in the order of acceptance.
-- A row is drawn when its random `ticket` is at most the `rate` of a draw that covers it. A drawn row keeps the values
-- that were exported, and outlives its record, so that losing the record cannot improve the figure.
CREATE TABLE population (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    record TEXT UNIQUE,
    schema TEXT NOT NULL,
    accepted_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    ticket REAL,
    draw INTEGER,
    fields TEXT,
    confidence REAL
);
CREATE INDEX population_drawn ON population (draw, ticket) WHERE draw IS NOT NULL;

-- A draw covers the population up to `last`: with `whole` all of it, and else what came since the draw before.
CREATE TABLE draws (n INTEGER PRIMARY KEY, last INTEGER NOT NULL, whole INTEGER NOT NULL, rate REAL NOT NULL);

-- Each edit of a drawn record, with the names of the fields that it found wrong.
CREATE TABLE verdicts (drawn INTEGER NOT NULL REFERENCES population, edit INTEGER NOT NULL, wrong TEXT NOT NULL);
CREATE INDEX verdicts_drawn ON verdicts (drawn);

-- When each record was first stored.
CREATE TABLE arrivals (
    n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);

-- Earlier versions kept no such times, so their records count as of the last run.
INSERT INTO arrivals SELECT n, strftime('%Y-%m-%dT%H:%M:%SZ', coalesce(
    (SELECT json_extract(summary, '$.started') FROM runs ORDER BY n DESC LIMIT 1), 'now'
)) FROM records;
INSERT INTO population (record, schema, accepted_at)
SELECT id, schema, at FROM records JOIN arrivals USING (n) WHERE status = 'accepted' AND fixed = '{}' ORDER BY n;

CREATE TRIGGER population_added AFTER INSERT ON records
BEGIN
    INSERT INTO arrivals (n) VALUES (new.n);
    INSERT INTO population (record, schema) SELECT new.id, new.schema WHERE new.status = 'accepted' AND new.fixed = '{}';
END;

-- Earlier checks say nothing about new values, so a record that is read differently joins the population anew.
CREATE TRIGGER population_changed AFTER UPDATE ON records
WHEN (old.status, old.schema, old.fields, old.fixed) IS NOT (new.status, new.schema, new.fields, new.fixed)
BEGIN
    DELETE FROM population WHERE record = old.id AND draw IS NULL;
    INSERT INTO population (record, schema) SELECT new.id, new.schema
    WHERE new.status = 'accepted' AND new.fixed = '{}' AND NOT EXISTS (SELECT 1 FROM population WHERE record = new.id);
END;

CREATE TRIGGER population_removed AFTER DELETE ON records
BEGIN
    DELETE FROM population WHERE record = old.id AND draw IS NULL;
    UPDATE population SET record = NULL, fields = NULL WHERE record = old.id;
END;
