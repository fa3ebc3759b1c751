"""Records every query that Lineal runs."""
