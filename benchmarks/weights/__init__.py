"""Fit the weights that Rowmill ships, and measure them on senders that they have not seen. See __main__.py."""
