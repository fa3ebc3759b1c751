"""Serves virtual datasets over the MySQL protocol."""
