"""Graphs: their indexes, subgraphs and walks."""
