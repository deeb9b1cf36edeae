"""Records as files: Parquet, CSV, JSON Lines, a workbook, the queue and the report.

Polars and Jinja are imported when first needed, so that a command that writes nothing starts quickly.
"""

from pipeline.export.queue import write_queue
from pipeline.export.records import write_records
from pipeline.export.report import write_report
from pipeline.export.summary import Summary

__all__ = ["Summary", "write_queue", "write_records", "write_report"]
