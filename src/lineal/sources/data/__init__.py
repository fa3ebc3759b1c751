"""Read-only queries on what a dataset holds now, opened through `access.DataAccess`."""
