"""Rewrites a query so that each of its rows carries the marks of the source rows behind it."""
