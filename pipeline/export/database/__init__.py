"""Tables in the user's own database, PostgreSQL or SQLite. The SQL for them lives here, and not with the store's."""

from pipeline.export.database.target import DatabaseTarget

__all__ = ["DatabaseTarget"]
