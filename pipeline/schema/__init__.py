"""A user's Pydantic model, loaded and examined."""

from pipeline.schema.fields import Field
from pipeline.schema.load import BUILT_IN, Schema, from_source, load_schema

__all__ = ["BUILT_IN", "Field", "Schema", "from_source", "load_schema"]
