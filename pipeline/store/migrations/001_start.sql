CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE schemas (
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    class TEXT NOT NULL
);

-- Where bytes were seen. `copy` is 1 where another path holds the same bytes.
CREATE TABLE files (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    size INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    hash TEXT NOT NULL,
    copy INTEGER NOT NULL
);
CREATE INDEX files_hash ON files (hash, copy, mtime);

-- Bytes that were worked through to the end. `failed_with` marks the settings under which some part was unreadable.
CREATE TABLE contents (hash TEXT PRIMARY KEY, failed_with TEXT) WITHOUT ROWID;

CREATE TABLE originals (hash TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE records (
    n INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    hash TEXT NOT NULL,
    part TEXT NOT NULL,
    pages TEXT NOT NULL,
    path TEXT NOT NULL,
    source TEXT NOT NULL,
    schema TEXT,
    version TEXT,
    context TEXT,
    verdict TEXT NOT NULL,
    status TEXT NOT NULL,
    revision INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    not_duplicate INTEGER NOT NULL,
    digest TEXT,
    key TEXT,
    whole_key TEXT,
    duplicate_of TEXT,
    clash TEXT,
    layout TEXT,
    model TEXT,
    model_calls INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    enriched_by TEXT,
    tried TEXT NOT NULL,
    fixed TEXT NOT NULL,
    problems TEXT NOT NULL,
    warnings TEXT NOT NULL,
    fields TEXT NOT NULL,
    enriched TEXT NOT NULL
);
CREATE INDEX records_hash ON records (hash, part);
CREATE INDEX records_status ON records (status, schema, source);
-- The review page groups the queue by layout from this alone, without reading a record.
CREATE INDEX records_review ON records (status, schema, layout);
CREATE INDEX records_layout ON records (layout, schema) WHERE layout IS NOT NULL;
CREATE INDEX records_key ON records (key, status) WHERE key IS NOT NULL;
CREATE INDEX records_digest ON records (digest, status) WHERE digest IS NOT NULL;
CREATE INDEX records_duplicate ON records (duplicate_of) WHERE duplicate_of IS NOT NULL;
CREATE INDEX records_stale ON records (stale) WHERE stale;

-- The bulky parts of a record stand apart, so that going through `records` is quick.
CREATE TABLE details (
    n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    evidence TEXT NOT NULL,
    notes TEXT NOT NULL,
    trace TEXT
);
CREATE TABLE documents (n INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, data BLOB NOT NULL);

-- Every record, and once more for each copy of its file.
CREATE VIEW listing AS
SELECT n, id, source, pages, schema, status, duplicate_of, clash, layout, model,
    model_calls, prompt_tokens, output_tokens, problems, warnings, fields, enriched
FROM records
UNION ALL
SELECT r.n, r.id || '-' || f.n, f.source || iif(r.part = '', '', '/' || r.part), r.pages, r.schema,
    iif(r.verdict IN ('failed', 'skipped'), r.verdict, 'duplicate'),
    iif(r.verdict IN ('failed', 'skipped'), NULL, coalesce(r.duplicate_of, r.id)), NULL, r.layout, r.model,
    0, 0, 0, iif(r.verdict IN ('failed', 'skipped'), r.problems, '[]'), r.warnings, r.fields, r.enriched
FROM files f CROSS JOIN records r ON r.hash = f.hash WHERE f.copy;
CREATE INDEX files_copy ON files (copy) WHERE copy;

CREATE TABLE layouts (schema TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (schema, id));

-- What people did. `before` is what undoing it puts back.
CREATE TABLE edits (
    n INTEGER PRIMARY KEY,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    action TEXT NOT NULL,
    changes TEXT NOT NULL,
    before TEXT
);
CREATE INDEX edits_record ON edits (record);

CREATE TABLE cache (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE runs (n INTEGER PRIMARY KEY, summary TEXT NOT NULL);

-- When each exported row last came, changed or went. `seq` is the cursor of `export --since`.
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    schema TEXT NOT NULL,
    id TEXT NOT NULL,
    UNIQUE (id, schema)
);
CREATE INDEX changes_schema ON changes (schema, seq);

CREATE TRIGGER row_added AFTER INSERT ON records WHEN new.status = 'accepted'
BEGIN
    REPLACE INTO changes (schema, id) VALUES (new.schema, new.id);
END;

CREATE TRIGGER row_changed AFTER UPDATE ON records
WHEN (old.status, old.schema, old.source, old.model, old.fields, old.enriched)
    IS NOT (new.status, new.schema, new.source, new.model, new.fields, new.enriched)
BEGIN
    REPLACE INTO changes (schema, id) SELECT old.schema, old.id WHERE old.status = 'accepted';
    REPLACE INTO changes (schema, id) SELECT new.schema, new.id WHERE new.status = 'accepted';
END;

CREATE TRIGGER row_removed AFTER DELETE ON records WHEN old.status = 'accepted'
BEGIN
    REPLACE INTO changes (schema, id) VALUES (old.schema, old.id);
END;
