"""Reports of the store: escapes, gate plans, service levels, comparisons and query results."""
