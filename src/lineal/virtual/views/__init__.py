"""Defines virtual datasets, and plans the queries that read them."""
