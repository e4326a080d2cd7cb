"""Compiled algorithms, one a file: plain arrays in, arrays filled."""
