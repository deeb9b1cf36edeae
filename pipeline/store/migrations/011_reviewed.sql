-- A person has confirmed or corrected the record's values, in an edit of this record that is not undone.
ALTER TABLE records ADD COLUMN reviewed INTEGER NOT NULL DEFAULT 0;

CREATE VIEW reviews AS SELECT record FROM edits
WHERE before IS NOT NULL AND (action GLOB '*correct*' OR action GLOB '*accept*');

CREATE TRIGGER review_added AFTER INSERT ON edits
BEGIN
    UPDATE records SET reviewed = 1 WHERE id = new.record AND EXISTS (SELECT 1 FROM reviews WHERE record = new.record);
END;

CREATE TRIGGER review_undone AFTER UPDATE ON edits WHEN new.before IS NULL
BEGIN
    UPDATE records SET reviewed = EXISTS (SELECT 1 FROM reviews WHERE record = new.record) WHERE id = new.record;
END;

-- Spot checks cover a record that got its values from a sibling's correction, since no person saw it.
DROP TRIGGER population_changed;
CREATE TRIGGER population_changed AFTER UPDATE ON records
WHEN (old.status, old.schema, old.fields, old.reviewed) IS NOT (new.status, new.schema, new.fields, new.reviewed)
BEGIN
    DELETE FROM population WHERE record = old.id AND draw IS NULL;
    INSERT INTO population (record, schema) SELECT new.id, new.schema
    WHERE new.status = 'accepted' AND NOT new.reviewed AND NOT EXISTS (SELECT 1 FROM population WHERE record = new.id);
END;

UPDATE records SET reviewed = 1 WHERE id IN reviews;

-- These are exported too.
CREATE TRIGGER row_known_differently AFTER UPDATE ON records
WHEN new.status = 'accepted' AND (old.confidence, old.reviewed, old.warnings) IS NOT (new.confidence, new.reviewed, new.warnings)
BEGIN
    REPLACE INTO changes (schema, id) VALUES (new.schema, new.id);
END;
