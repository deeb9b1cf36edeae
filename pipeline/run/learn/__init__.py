"""Learning across senders: known values become examples, and examples become weights."""
