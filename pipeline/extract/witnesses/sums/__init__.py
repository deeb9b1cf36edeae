"""The sums witness: which printed numbers satisfy the schema's equations."""
