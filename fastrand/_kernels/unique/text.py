"""Laying strings of different lengths out in rows of one width."""

import numpy as np

from fastrand._core.compile import Array, u64
from fastrand._core.inputs import frozen
from fastrand._core.tasks import step
from fastrand._kernels.hash.keys import as_bytes
from fastrand._kernels.unique.rows import word_at

BLOCK = 1 << 12


@step
def _measure(block: int, data: Array, edges: Array, found: Array) -> None:
    """Find the longest of a block's strings, and count the NULs in them."""
    mine = edges[block * BLOCK : (block + 1) * BLOCK + 1]
    text, longest, nuls = data[mine[0] : mine[-1]], 0, 0
    for i in range(mine.size - 1):
        longest = max(longest, mine[i + 1] - mine[i])
    for i in range(text.size):
        nuls += text[i] == 0
    found[0, block], found[1, block] = longest, nuls


@step
def _pad(block: int, data: Array, edges: Array, rows: Array) -> None:
    for row in range(block * BLOCK, min((block + 1) * BLOCK, len(rows))):
        start, out = edges[u64(row)], rows[u64(row)]
        length = edges[u64(row + 1)] - start
        if start + 8 * out.size <= data.size:
            word = 0
            while word < out.size:  # Whole words and a mask, for lengths cannot be predicted.
                half = u64(4 * min(max(length - 8 * word, 0), 8))
                out[u64(word)] = word_at(data, start + 8 * word) & ~(u64(-1) << half << half)
                word += 1
        else:  # The last few, where whole words would run off the end.
            for word in range(out.size):
                out[word] = 0
            for byte in range(length):
                out[byte >> 3] |= u64(data[start + byte]) << u64(8 * (byte & 7))


def padded(data: Array, edges: Array, terminated: bool) -> Array | None:
    """The strings ``data[edges[i]:edges[i + 1]]`` as NumPy bytes, padded with NULs to whole words.

    Returns None if one holds a NUL, other than the last byte of `terminated` strings, or if a few
    are so long that the rows would be mostly padding.
    """
    n, data, edges = edges.size - 1, as_bytes(data), frozen(edges)
    blocks, mean = -(-n // BLOCK), int(edges[-1] - edges[0]) / n
    found = np.empty((2, blocks), np.int64)
    _measure(blocks, min(n, BLOCK) * mean / 8, data, edges, found)
    words = max(-(-(int(found[0].max()) - terminated) // 8), 1)
    # A string held as an object or in Arrow already takes a word or more beyond its bytes.
    if found[1].sum() != n * terminated or 8 * words > 2 * (mean + 16):
        return None
    rows = np.empty((n, words), np.uint64)
    _pad(blocks, min(n, BLOCK) * words, data, edges, rows)
    return rows.view(f"S{8 * words}").reshape(-1)
