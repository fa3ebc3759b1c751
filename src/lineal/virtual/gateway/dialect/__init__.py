"""What makes the gateway look like MySQL 8: its variables, catalog and SHOW statements."""
