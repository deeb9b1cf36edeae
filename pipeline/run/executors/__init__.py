"""Where and when extraction runs: threads, worker processes or a Ray cluster."""
