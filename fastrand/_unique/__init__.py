"""Unique values, vocabularies and groups.

`api` checks and words. `columns` takes tables, text and dictionaries, and `groups` sends each dtype
of array its way: `numbers` picks an algorithm for keys that fit a word, `records` and
`fingerprinted` hash what is longer, and `lexical` sorts it. A `vocabulary` reads its `batches`
into a `key_set`.
"""
