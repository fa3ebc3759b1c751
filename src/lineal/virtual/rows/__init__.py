"""The source rows behind a row, and the rows that a source row reaches."""
