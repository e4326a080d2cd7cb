"""Kernels for graphs: tables for each row, relabelling, and walks."""
