"""Before extraction: which schema a document belongs to, and where a stack's documents begin."""
