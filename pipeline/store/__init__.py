"""OUT/rowmill.db: records, their documents, the queue and the layouts."""

from pipeline.store.entry import Entry, File
from pipeline.store.records import Store

__all__ = ["Entry", "File", "Store"]
