"""Spot checks: drawing accepted records at random, people's verdicts on them, and the error that these measure."""
