-- A person said that the record is a duplicate of the one that has its key, although they differ.
ALTER TABLE records ADD COLUMN confirmed_duplicate INTEGER NOT NULL DEFAULT 0;

-- Each record's values as the review page searches them. The page adds the rows that are missing, so a run pays nothing.
CREATE TABLE search (n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, text TEXT NOT NULL);

CREATE TRIGGER search_outdated AFTER UPDATE ON records
WHEN (old.source, old.fields, old.problems) IS NOT (new.source, new.fields, new.problems)
BEGIN
    DELETE FROM search WHERE n = old.n;
END;
