"""The engine: compilation, caching, launching, random streams, vector math and argument checks."""
