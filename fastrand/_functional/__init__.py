"""Calling any op by name."""
