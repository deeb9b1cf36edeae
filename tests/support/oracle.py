"""The perfect model, which the benchmarks use too."""

from benchmarks.oracle import Erring, Oracle, means

__all__ = ["Erring", "Oracle", "means"]
