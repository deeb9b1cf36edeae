-- The review page groups the queue by layout from this alone, without reading a record.
CREATE INDEX records_review ON records (status, schema, layout);
