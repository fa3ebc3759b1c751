"""Reads data contracts: the simple form, the Open Data Contract Standard, and dbt's."""
