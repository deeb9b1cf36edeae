"""What a run leaves behind: exports, progress, logs and scores."""
