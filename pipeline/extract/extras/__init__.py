"""Fields marked `Extra`. They are filled once the rest of the record is decided, and only where rules are sure."""
