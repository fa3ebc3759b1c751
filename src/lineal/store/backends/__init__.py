"""What differs between SQLite and PostgreSQL: connecting, locking and bulk work."""
