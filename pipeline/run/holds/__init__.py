"""Holds: business rules that keep a well-read record out of the exports until a person releases it."""

from pipeline.run.holds.checker import Holds, releasable, set_aside_objections

__all__ = ["Holds", "releasable", "set_aside_objections"]
