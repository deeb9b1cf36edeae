"""The review page: a loopback server over one OUT, and the files in static/ that it serves."""
