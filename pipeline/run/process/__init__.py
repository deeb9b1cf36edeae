"""From a document to a stored record."""
