-- What a record's look-ups cost stands apart from what reading it cost, which tells whether it needed a model.
ALTER TABLE records ADD COLUMN lookup_calls INTEGER NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN lookup_prompt_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE records ADD COLUMN lookup_output_tokens INTEGER NOT NULL DEFAULT 0;

-- Every record, and once more for each copy of its file.
DROP VIEW listing;
CREATE VIEW listing AS
SELECT n, id, source, pages, schema, status, duplicate_of, clash, layout, model,
    model_calls, prompt_tokens, output_tokens, lookup_calls, lookup_prompt_tokens, lookup_output_tokens,
    problems, warnings, fields, enriched
FROM records
UNION ALL
SELECT r.n, r.id || '-' || f.n, f.source || iif(r.part = '', '', '/' || r.part), r.pages, r.schema,
    iif(r.verdict IN ('failed', 'skipped'), r.verdict, 'duplicate'),
    iif(r.verdict IN ('failed', 'skipped'), NULL, coalesce(r.duplicate_of, r.id)), NULL, r.layout, r.model,
    0, 0, 0, 0, 0, 0, iif(r.verdict IN ('failed', 'skipped'), r.problems, '[]'), r.warnings, r.fields, r.enriched
FROM files f CROSS JOIN records r ON r.hash = f.hash WHERE f.copy;
