"""Distributions: each is a tile function and a spec, and one driver runs them all."""
