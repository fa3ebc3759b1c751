"""Who may query a virtual dataset, and whose rows are tracked."""
