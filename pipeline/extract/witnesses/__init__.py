"""Each witness says which printed value belongs in which field, and why."""
