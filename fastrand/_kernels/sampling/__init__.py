"""Kernels that choose and reorder: Floyd's sample, weighted draws, negatives, neighbours and shuffles."""
