"""Keeps each query that Lineal runs for someone."""
