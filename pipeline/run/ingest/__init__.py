"""From a folder's files to documents."""
