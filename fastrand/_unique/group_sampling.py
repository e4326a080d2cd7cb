"""`sample_groups`."""

from typing import SupportsFloat, SupportsIndex

import numpy as np

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._core.rng import RngLike, take_key
from fastrand._kernels.common.sort import sorted_copy
from fastrand._kernels.unique.members import Members
from fastrand._unique.columns import Keys, first_seen_groups
from fastrand._unique.grouping import numbering, read_rows

MOST_DRAWS = 2**60  # Their count must fit an int64 before memory can refuse it.


def sample_groups(
    keys: Keys,
    k: SupportsIndex | None = None,
    *,
    fraction: SupportsFloat | None = None,
    replace: bool = False,
    rng: RngLike = None,
) -> Array:
    """Draw rows uniformly from each group of equal keys: `k` of them, or a fraction.

    Parameters
    ----------
    keys
        A key for each row, as `group_indices` takes them.
    k
        The rows to draw from each group. Without replacement, a smaller group gives all of its rows.
    fraction
        In place of `k`, the share of each group to draw. The number is rounded up or down at random,
        so that each row's chance is exactly `fraction`. With replacement it may exceed 1.
    replace
        Whether a row may be drawn again.
    rng
        A seed or generator.

    Returns
    -------
    ndarray
        Row numbers, ascending, as int64.

    Raises
    ------
    TypeError
        Unless exactly one of `k` and `fraction` is given.
    ValueError
        If either is out of range, or `keys` has masked or null entries.

    Examples
    --------
    >>> users = np.array([7, 3, 7, 7, 9, 7])
    >>> rows = fr.sample_groups(users, 2, rng=0)
    >>> np.sort(users[rows])
    array([3, 7, 7, 9])
    """
    if (k is None) == (fraction is None):
        raise TypeError(f"pass exactly one of k and fraction, not k={k!r} and fraction={fraction!r}")
    count = -1 if k is None else checks.as_integer(k, "k", 0)
    share = 0.0 if fraction is None else checks.as_real(fraction, "fraction", 0, np.inf if replace else 1)
    found, n = read_rows(keys)
    if not n:
        take_key(rng)
        return np.empty(0, np.int64)
    groups = first_seen_groups(found, numbering(n))
    if replace and max(count * groups.first.size, share * n) > MOST_DRAWS:
        asked = f"fraction={share:g}" if k is None else f"k={count}"
        raise ValueError(f"{asked} asks for more rows than an array can hold")
    members, key = Members(groups.inverse, groups.first.size), take_key(rng)
    if replace:
        return sorted_copy(members.draws(key, count, share), overwrite=True)
    return members.sample(key, min(count, n), share)
