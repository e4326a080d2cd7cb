"""The random choices of a policy, apart from any data."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._core.inputs import as_array, frozen
from fastrand._core.stored import check_version
from fastrand._policy.program import Program
from fastrand._policy.stored import VERSION, public


@public("fastrand")
class Plan:
    """The choices that a policy drew for some rows. Get one from ``policy.plan``.

    It holds no sizes, so it replays on images of any size. It pickles, and indexing it with an
    integer, a slice or an array gives the plan of those rows.

    Attributes
    ----------
    names : tuple of str
        Every op that the policy can run, each after its position in the policy.
    subpolicy : ndarray of int32, shape (n,)
        The first sub-policy picked for each row, or -1 if there was no such pick.
    ops : ndarray of int32, shape (n, most ops)
        The ops that run on each row, in order, as indices into `names`; then -1.
    positions : ndarray of uint32, shape (n, most ops, 2)
        How far down and across its range a crop or a box falls, out of 2**32. The first also says
        how far along its range a random magnitude is, and together they seed an op's other draws.

    Examples
    --------
    >>> plan = fr.RandomSelectSubpolicy([[(abs, 1.0), (str, 0.0), (float, 1.0)]]).plan(5)
    >>> len(plan), plan.describe(0)
    (5, ['[0][0] abs', '[0][2] float'])
    """

    def __init__(self, names: tuple[str, ...], arrays: tuple[Array, Array, Array]) -> None:
        self._names, self._arrays = names, arrays

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    @property
    def subpolicy(self) -> Array:
        return frozen(self._arrays[0])

    @property
    def ops(self) -> Array:
        return frozen(self._arrays[1])

    @property
    def positions(self) -> Array:
        return frozen(self._arrays[2][..., None].view(np.uint32))

    def describe(self, row: SupportsIndex) -> list[str]:
        """Name the ops that run on one row.

        Parameters
        ----------
        row : int

        Returns
        -------
        list of str
            In the order that they run.

        Raises
        ------
        TypeError, IndexError
            If `row` is not one of the plan's.

        Examples
        --------
        >>> fr.vision.Posterize(4).plan().describe(0)
        ['Posterize(4)']
        """
        return [self._names[op] for op in self._arrays[1][checks.as_integer(row, "row")] if op >= 0]

    def _arrays_for(self, program: Program, rows: int) -> tuple[Array, Array]:
        """`ops` and `positions`, after checking that they suit a policy and so many `rows`."""
        if (names := program.names) != self._names:
            pairs = zip((*self._names, "no more ops"), (*names, "no more ops"), strict=False)
            theirs, ours = next(pair for pair in pairs if pair[0] != pair[1])
            raise ValueError(f"plan was drawn from another policy: it has {theirs!r} where this has {ours!r}")
        if rows != len(self):
            raise ValueError(f"plan has {len(self)} rows, not the {rows} needed; index it to choose some")
        ops, positions = np.array(self._arrays[1], np.int32, order="C"), np.array(self._arrays[2], np.uint64, order="C")
        if ops.shape != positions.shape or len(ops) != rows:
            raise ValueError("plan is damaged: its arrays differ in shape")
        program.check(ops)
        return ops, positions

    def __len__(self) -> int:
        return len(self._arrays[0])

    def __getitem__(self, rows: SupportsIndex | slice | Sequence[int] | Array) -> "Plan":
        index: Any = rows if isinstance(rows, slice) else as_array(rows, "rows", "biu")
        if not isinstance(index, slice):
            if index.ndim > 1 or isinstance(rows, tuple):
                raise IndexError("a plan has one axis, its rows")
            index = index.reshape(-1)
        subpolicy, ops, positions = (array[index].copy() for array in self._arrays)
        return Plan(self._names, (subpolicy, ops, positions))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Plan):
            return NotImplemented
        return self._names == other._names and all(map(np.array_equal, self._arrays, other._arrays))

    def __repr__(self) -> str:
        shown = [f"  {row}: {', '.join(self.describe(row)) or 'nothing'}" for row in range(min(len(self), 10))]
        return "\n".join([f"Plan of {len(self)} rows", *shown, *["  ..."] * (len(self) > 10)])

    def __getstate__(self) -> dict[str, Any]:
        # Bytes, so that the pickle names nothing inside NumPy.
        arrays = [array.astype(array.dtype.newbyteorder("<")).tobytes() for array in self._arrays]
        return {"version": VERSION, "names": self._names, "shape": self._arrays[1].shape, "arrays": arrays}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        check_version(state["version"], "this plan", VERSION)
        (rows, depth), (subpolicy, ops, positions) = state["shape"], state["arrays"]
        self._names = tuple(state["names"])
        self._arrays = (
            np.frombuffer(subpolicy, "<i4").astype(np.int32).reshape(rows),
            np.frombuffer(ops, "<i4").astype(np.int32).reshape(rows, depth),
            np.frombuffer(positions, "<u8").astype(np.uint64).reshape(rows, depth),
        )
        if rows * depth and not -1 <= self._arrays[1].min() <= self._arrays[1].max() < len(self._names):
            raise ValueError("this plan is damaged: it runs an op that it does not name")
