"""Compiling ahead of time.

Each module here has `jobs()`, which yields (label, call): small public calls that between them
compile every kernel of one family, for the argument types that programs commonly use.
"""
