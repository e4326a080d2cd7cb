"""Laying strings of different lengths out in rows of one width."""

import numpy as np

from fastrand._core.compile import Array, u64
from fastrand._kernels.tasks import step
from fastrand._kernels.unique.keys import as_bytes
from fastrand._kernels.unique.rows import word_at

BLOCK = 1 << 12


@step
def _pad(block: int, data: Array, starts: Array, lengths: Array, rows: Array) -> None:
    for row in range(u64(block * BLOCK), u64(min((block + 1) * BLOCK, len(rows)))):
        start, length = starts[row], lengths[row]
        if start + 8 * rows.shape[1] <= data.size:
            for word in range(rows.shape[1]):  # Whole words and a mask, for lengths cannot be predicted.
                half = u64(4 * min(max(length - 8 * word, 0), 8))
                rows[row, word] = word_at(data, start + 8 * word) & ~(u64(-1) << half << half)
        else:  # The last few, where whole words would run off the end.
            for word in range(rows.shape[1]):
                rows[row, word] = 0
            for byte in range(length):
                rows[row, byte >> 3] |= u64(data[start + byte]) << u64(8 * (byte & 7))


def padded(data: Array, starts: Array, lengths: Array, words: int) -> Array:
    """The strings at `starts` in `data`, as NumPy bytes of `words` words each. Both arrays are int64."""
    rows = np.empty((starts.size, words), np.uint64)
    _pad(-(-starts.size // BLOCK), min(starts.size, BLOCK) * words, as_bytes(data), starts, lengths, rows)
    return rows.view(f"S{8 * words}").reshape(-1)
