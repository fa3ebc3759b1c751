"""Virtual datasets, row lineage, and the SQL endpoint that records its queries."""
