"""Ops made of other ops."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core.checks import as_real
from fastrand._core.rng import RngLike
from fastrand._policy.program import Builder, Op, check_count
from fastrand.vision._base import exported
from fastrand.vision._subpolicy import as_items
from fastrand.vision._transform import Transform, check_op, dtype_after, emit, inputs_of, outputs_of


def _check_ops(ops: Iterable[Op], name: str) -> tuple[Op, ...]:
    checked = tuple(check_op(op, f"{name}[{i}]") for i, op in enumerate(as_items(ops, name, "callables")))
    if not checked:
        raise ValueError(f"{name} is empty; for no change, use Identity()")
    return checked


class _InOrder(Transform):
    def _ops(self) -> tuple[Op, ...]:
        raise NotImplementedError

    def _emit(self, builder: Builder, path: str) -> None:
        for i, op in enumerate(self._ops()):
            emit(op, builder, f"{path}[{i}]")

    @property
    def num_inputs(self) -> int | None:
        """The columns that the first op takes, if known."""
        return inputs_of(self._ops()[0])

    @property
    def num_outputs(self) -> int | None:
        """The columns that the last op returns, if known."""
        return outputs_of(self._ops()[-1])

    def output_dtype(self, dtype: DTypeLike) -> np.dtype[Any] | None:
        check_count(self._size)
        result: np.dtype[Any] | None = np.dtype(dtype)
        for op in self._ops():
            result = dtype_after(op, result)
        return result


@exported
class Compose(_InOrder):
    """Run `ops` in order. Built-in ops that follow one another share one pass over the image.

    Parameters
    ----------
    ops : list
        Built-in ops, policies, or any callables.
    rng : seed or generator, optional
        Seeds every choice inside. Without it, the seed comes from any seeded ops, or else from the
        operating system.

    Raises
    ------
    TypeError, ValueError
        If there are no ops, or one is not callable.

    Examples
    --------
    >>> v = fr.vision
    >>> recipe = v.Compose([v.RandomCrop(32, 4), v.AutoAugment("cifar10"), v.Normalize(0.5, 0.25)], rng=0)
    >>> recipe.batch(np.zeros((8, 32, 32, 3), np.uint8)).dtype
    dtype('float32')
    """

    ops: tuple[Op, ...]

    def __init__(self, ops: Iterable[Op], *, rng: RngLike = None) -> None:
        checked = _check_ops(ops, "ops")
        self._configure(rng, checked, ops=checked)

    def _ops(self) -> tuple[Op, ...]:
        return self.ops


@exported
class RandomApply(_InOrder):
    """Run all of `transforms` in order, with probability `p`, or else none.

    Parameters
    ----------
    transforms : list
        Built-in ops, policies, or any callables.
    p : float
    rng : seed or generator, optional
        As for `Compose`.

    Raises
    ------
    TypeError, ValueError
        If there are no ops, one is not callable, or `p` is not from 0 to 1.

    Examples
    --------
    >>> fr.vision.RandomApply([fr.vision.Invert()], p=1)(np.array([[0, 200]], np.uint8))
    array([[255,  55]], dtype=uint8)
    """

    transforms: tuple[Op, ...]
    p: float

    def __init__(self, transforms: Iterable[Op], p: float = 0.5, *, rng: RngLike = None) -> None:
        checked = _check_ops(transforms, "transforms")
        self._configure(rng, checked, transforms=checked, p=as_real(p, "p", 0, 1))

    def _ops(self) -> tuple[Op, ...]:
        return self.transforms

    def _emit(self, builder: Builder, path: str) -> None:
        with builder.coin(self.p):
            super()._emit(builder, path)
