"""Keys, and the hash table."""
