"""Stand-ins for web services and for a model that calls tools, which the benchmarks use too."""

from benchmarks.services import *  # noqa: F403
