"""Checks and rewrites the queries that Lineal itself has DuckDB run."""
