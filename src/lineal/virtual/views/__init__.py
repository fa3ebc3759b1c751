"""Defines virtual datasets, and plans queries over them."""
