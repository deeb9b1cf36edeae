"""The stand-in model server, which the benchmarks use too."""

from benchmarks.standin import *  # noqa: F403
