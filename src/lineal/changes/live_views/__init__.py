"""Replaces a view in a database. Each engine's module gives `opened` and `inspect`."""
