"""Finding equal values: by hash table, by hash partition and by sorting."""
