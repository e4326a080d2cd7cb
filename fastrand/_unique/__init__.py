"""Unique values and their counts.

`api` checks and words. `groups` sends each dtype its way: `numbers` picks an algorithm for keys
that fit a word; `records` turns anything else into rows of bytes, and `lexical` sorts those.
"""
