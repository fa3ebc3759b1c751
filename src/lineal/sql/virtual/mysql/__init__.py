"""MySQL's dialect, translated for DuckDB."""
