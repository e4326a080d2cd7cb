"""RandomSelectSubpolicy."""

from collections.abc import Iterable, Mapping, Set
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.checks import as_real
from fastrand._core.rng import RngLike
from fastrand._policy.program import Builder, Op, check_count
from fastrand._policy.stored import public
from fastrand.vision._transform import Transform, check_op, dtype_after, emit, inputs_of, outputs_of

T = TypeVar("T")
Subpolicies: TypeAlias = tuple[tuple[tuple[Op, float], ...], ...]


def as_items(value: Any, path: str, what: str) -> tuple[Any, ...]:
    """The items of a list that has an order."""
    if isinstance(value, str | bytes | Mapping | Set) or not np.iterable(value):
        raise TypeError(f"{path} must be a list of {what}, not {value!r}")
    return tuple(value)


def _check_entry(entry: Any, path: str) -> tuple[Op, float]:
    if not isinstance(entry, list | tuple) or len(entry) != 2:
        raise ValueError(f"{path} must be a pair (op, probability), not {entry!r}")
    return check_op(entry[0], f"the op at {path}"), as_real(entry[1], f"the probability at {path}", 0, 1)


def _check_policy(policy: Any) -> Subpolicies:
    checked = []
    for i, subpolicy in enumerate(as_items(policy, "policy", "sub-policies")):
        if not (entries := as_items(subpolicy, f"policy[{i}]", "(op, probability) pairs")):
            raise ValueError(f"policy[{i}] is empty; a sub-policy needs at least one (op, probability)")
        checked.append(tuple(_check_entry(entry, f"policy[{i}][{j}]") for j, entry in enumerate(entries)))
    if not checked:
        raise ValueError("policy is empty; it needs at least one sub-policy")
    return tuple(checked)


def _agreed(facts: Iterable[T | None]) -> T | None:
    distinct = set(facts)
    return distinct.pop() if len(distinct) == 1 else None


@public("fastrand")
class RandomSelectSubpolicy(Transform):
    """For each row, pick one sub-policy uniformly, then run each of its ops with its own probability.

    Parameters
    ----------
    policy : list of lists of (op, probability)
        An op is any callable, an op of `fastrand.vision` or another policy. It gets the previous
        op's outputs as its arguments, and returns one column, or a tuple of them.
    rng : seed or generator, optional
        Gives the policy its seed, once. Without it, the seed comes from any seeded ops inside, or
        else from the operating system.

    Raises
    ------
    ValueError
        For an empty policy or sub-policy, an entry that is not a pair, or a probability outside
        [0, 1]. The message gives the position.
    TypeError
        For an op that is not callable.

    Examples
    --------
    >>> policy = fr.RandomSelectSubpolicy([[(np.flip, 1.0)], [(np.negative, 0.5), (np.cumsum, 1.0)]], rng=0)
    >>> row = np.array([1, 2, 3])
    >>> sorted({tuple(policy(row).tolist()) for _ in range(100)})
    [(-1, -3, -6), (1, 3, 6), (3, 2, 1)]
    >>> np.array_equal(policy(row, key=(4, 17)), policy(row, key=(4, 17)))
    True
    """

    policy: Subpolicies

    def __init__(self, policy: Iterable[Iterable[tuple[Op, float]]], *, rng: RngLike = None) -> None:
        checked = _check_policy(policy)
        self._configure(rng, (op for entries in checked for op, _ in entries), policy=checked)

    def _ops(self) -> list[Op]:
        check_count(self._size)
        return [op for entries in self.policy for op, _ in entries]

    def _emit(self, builder: Builder, path: str) -> None:
        for i in builder.pick(len(self.policy), reported=True):
            for j, (op, probability) in enumerate(self.policy[i]):
                with builder.coin(probability):
                    emit(op, builder, f"{path}[{i}][{j}]")

    @property
    def num_inputs(self) -> int | None:
        """The count of input columns on which all ops agree, else None."""
        return _agreed(map(inputs_of, self._ops()))

    @property
    def num_outputs(self) -> int | None:
        """The count of output columns on which all ops agree, else None."""
        return _agreed(map(outputs_of, self._ops()))

    def output_dtype(self, dtype: DTypeLike) -> np.dtype[Any] | None:
        return _agreed(dtype_after(op, dtype) for op in self._ops())
