"""Runs a plan in DuckDB, in a process that can be stopped."""
