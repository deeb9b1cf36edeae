"""The scorer: for each field, a linear model over its options' features, with a softmax that gives the confidence.

`options.py` gathers what a field might be, `features.py` and `printed.py` describe each option, `weights.py` says what
each feature is worth, and `scorer.py` adds that up. `teaching.py` and `fit.py` learn the weights from known values.
"""
