"""Look-ups after validation: tools are called for a record, and their results become columns."""

from pipeline.enrich.catalog import enrichment_names
from pipeline.enrich.enricher import Enricher, Enrichment
from pipeline.enrich.lookup import Lookup
from pipeline.enrich.mcp import McpServer
from pipeline.enrich.tools import Cache, NoResultError, UnavailableError, tool

__all__ = [
    "Cache",
    "Enricher",
    "Enrichment",
    "Lookup",
    "McpServer",
    "NoResultError",
    "UnavailableError",
    "enrichment_names",
    "tool",
]
