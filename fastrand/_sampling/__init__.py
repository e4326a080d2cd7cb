"""Sampling without replacement, by weight, and from the rows of sparse matrices."""
