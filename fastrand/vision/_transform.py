"""The base of every policy and built-in op."""

import functools
import inspect
from collections.abc import Iterable, Mapping
from multiprocessing.reduction import ForkingPickler
from typing import Any, Self, SupportsIndex, TypeGuard

import numpy as np
from numpy.typing import DTypeLike

from fastrand._core import checks
from fastrand._core.compile import Array
from fastrand._core.rng import RngLike
from fastrand._core.stored import check_version
from fastrand._policy import stored
from fastrand._policy.plan import Plan
from fastrand._policy.program import MOST_OPS, Builder, Op, Program, check_count
from fastrand._policy.seeds import Key, Keys, Seed, many_keys, one_key
from fastrand.vision._runtime.holders import Layout, check_layout
from fastrand.vision._runtime.runner import Runner, as_batch, bare
from fastrand.vision._runtime.samples import Batch
from fastrand.vision._runtime.step import Form, follow


class Transform:
    """What every policy and built-in op can do. Each is immutable, and its arguments are attributes.

    Examples
    --------
    >>> isinstance(fr.vision.Rotate(30), fr.vision.Transform), fr.vision.Rotate(30).degrees
    (True, 30.0)
    """

    _arguments: dict[str, Any]
    _seed: Seed
    _size: int  # The ops inside, counting a shared one once for each place it is in.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        ForkingPickler.register(cls, _reduce_for_process)

    def _configure(self, rng: RngLike, parts: Iterable[Op] = (), /, **arguments: Any) -> None:
        """Called by each constructor, with its arguments in plain form: they are all that is ever stored."""
        parts = list(parts)
        seed = Seed.of(rng, [part._seed for part in parts if _is_built_in(part)])
        size = max(sum(vars(part).get("_size", 1) if isinstance(part, Transform) else 1 for part in parts), 1)
        vars(self).update(arguments, _arguments=arguments, _seed=seed, _size=size)

    def _emit(self, builder: Builder, path: str) -> None:
        """Add this transform's choices and ops. `path` is its position in the outermost policy."""
        raise NotImplementedError

    @functools.cached_property
    def _runner(self) -> Runner:
        check_count(self._size)
        builder = Builder(Form(), follow)
        self._emit(builder, "")
        return Runner(Program(builder))

    @property
    def seed(self) -> int | None:
        """The seed that was given or derived, or None. Passing it as `rng` makes an equal policy."""
        return self._seed.number if self._seed.chosen else None

    @property
    def num_inputs(self) -> int | None:
        """The columns that it takes, not counting a mask; None if its ops disagree or do not say."""
        return 1

    @property
    def num_outputs(self) -> int | None:
        """The columns that it returns, not counting a mask; None if its ops disagree or do not say."""
        return 1

    def output_dtype(self, dtype: DTypeLike) -> np.dtype[Any] | None:
        """Say what dtype it makes of another.

        Parameters
        ----------
        dtype : dtype

        Returns
        -------
        dtype or None
            None if its ops disagree or do not say.

        Examples
        --------
        >>> fr.vision.Normalize(0, 1).output_dtype(np.uint8)
        dtype('float32')
        """
        return np.dtype(dtype)

    def _choices(self, rows: int, keys: Array | None, plan: Plan | None) -> tuple[Array, Array]:
        program = self._runner.program
        if plan is None:
            return program.draw(self._seed, rows, keys)[1:]
        if not isinstance(plan, Plan):
            raise TypeError(f"plan must come from policy.plan(), not be a {type(plan).__name__}")
        if keys is not None:
            raise ValueError("pass a plan or keys, not both: a plan already holds the choices")
        return plan._arrays_for(program, rows)

    def _apply(self, row: tuple[Any, ...], boxes: Any, key: Key | None, plan: Plan | None, layout: Layout) -> Any:
        runner, row = self._runner, row if boxes is None else (*row, boxes)
        plain = len(row) == 1 and type(row[0]) is np.ndarray and plan is None and layout is None
        if plain and (result := runner.shortcut.take(row[0], self._seed, key)) is not None:
            return result
        if runner.samples.mixer:
            raise TypeError("MixUp and CutMix work on a batch; call batch(images, labels=...)")
        ops, words = self._choices(1, None if key is None else one_key(key)[None], plan)
        columns = runner.row(row, boxes is not None, ops, words, check_layout(layout))
        if plain and columns:
            runner.shortcut.learn(row[0], columns[0])
        return bare(columns)

    def __call__(
        self,
        *row: Any,
        mask: Any = None,
        boxes: Any = None,
        key: Key | None = None,
        plan: Plan | None = None,
        layout: Layout = None,
    ) -> Any:
        """Draw the choices for one row, and run them.

        Parameters
        ----------
        *row
            The row's columns. For built-in ops: a uint8 image of 1 or 3 channels, and perhaps a mask.
        mask : optional
            A map of labels, or instance masks (N, H, W). It follows the ops that move pixels, with
            nearest interpolation.
        boxes : optional
            A last column: (N, 4) as x1, y1, x2, y2 in pixels, or torchvision's ``BoundingBoxes``.
        key : int or tuple of int, optional
            Makes the choices a pure function of the seed and this key.
        plan : Plan, optional
            Choices to replay, for one row.
        layout : {"HW", "HWC", "CHW"}, optional
            The image's axes. By default a tensor is CHW, and an array HWC.

        Returns
        -------
        One column bare, or several as a tuple. An image has the type and layout that it came in.

        Raises
        ------
        TypeError, ValueError
            For an unsupported dtype, shape or channel count, a bad key, or another policy's plan.

        Examples
        --------
        >>> fr.vision.Invert()(np.array([[0, 200]], np.uint8))
        array([[255,  55]], dtype=uint8)
        """
        return self._apply(row if mask is None else (*row, mask), boxes, key, plan, layout)

    def plan(self, n: SupportsIndex | None = None, *, keys: Keys | None = None) -> Plan:
        """Draw the choices for `n` rows, or for a row with each of `keys`, without running them.

        Parameters
        ----------
        n : int, optional
        keys : optional
            As for `batch`.

        Returns
        -------
        Plan
            Of one row, if neither argument is given.

        Raises
        ------
        TypeError, ValueError
            If `n` is not a count, a key is not made of integers, or the two disagree.

        Examples
        --------
        >>> policy = fr.vision.AutoAugment("cifar10", rng=0)
        >>> policy.plan(keys=range(100))[7] == policy.plan(keys=[7])
        True
        """
        table = None if keys is None else many_keys(keys)
        rows = checks.as_integer(n, "n", 0) if n is not None else 1 if table is None else len(table)
        if table is not None and len(table) != rows:
            raise ValueError(f"n={rows}, but there are {len(table)} keys")
        return Plan(self._runner.program.names, self._runner.program.draw(self._seed, rows, table))

    def batch(
        self,
        images: Any,
        *,
        masks: Any = None,
        boxes: Any = None,
        labels: Any = None,
        keys: Keys | None = None,
        plan: Plan | None = None,
        out: Any = None,
        layout: Layout = None,
    ) -> Any:
        """Run on many rows, each with its own draw. Built-in ops run in parallel, without the GIL.

        Parameters
        ----------
        images : array, tensor or list
            A stack (NHWC, or NCHW for a tensor), or a list of rows of any sizes and types.
        masks : array, tensor or list, optional
            One for each image.
        boxes : list, optional
            An (N, 4) array for each image.
        labels : array, tensor or list, optional
            Class numbers or rows of probabilities, for `MixUp` and `CutMix`. Other ops leave them alone.
        keys : optional
            One for each image: integers, tuples of them, or a tuple of columns such as ``(epoch, indices)``.
        plan : Plan, optional
            Choices to replay, with a row for each image.
        out : array or tensor, optional
            Takes the stacked images. It must not overlap the inputs.
        layout : {"HW", "HWC", "CHW"}, optional
            The axes of one image.

        Returns
        -------
        A stack for a stack and a list for a list, or `out`. `ToImage`, `MixUp` and `CutMix` stack a
        list. With other columns it is a tuple of those given: images, masks, boxes, labels.

        Raises
        ------
        TypeError, ValueError
            As for one call; or if the lengths disagree, or results to be stacked differ in shape.

        Examples
        --------
        >>> fr.vision.RandomCrop(28).batch(np.zeros((64, 32, 32, 3), np.uint8)).shape
        (64, 28, 28, 3)
        """
        batch = Batch(*map(as_batch, (images, masks, boxes, labels), Batch._fields))
        table, rows = None if keys is None else many_keys(keys), len(batch.images)
        for name, values in ("masks", batch.masks), ("boxes", batch.boxes), ("labels", batch.labels), ("keys", table):
            if values is not None and len(values) != rows:
                raise ValueError(f"{name} has {len(values)} rows, but images has {rows}")
        return self._runner.batch(batch, *self._choices(rows, table, plan), check_layout(layout), out)

    def to_json(self) -> str:
        """Return the ops, their arguments and any seed, as versioned JSON.

        Returns
        -------
        str

        Raises
        ------
        TypeError
            If an op is not built in, naming its position.
        ValueError
            If the policy has over 100,000 ops.

        Examples
        --------
        >>> print(fr.vision.Rotate(30).to_json(), end="")
        {"format": "fastrand.policy", "version": 1, "policy": {"op": "Rotate", "degrees": 30.0}}
        """
        check_count(self._size)
        return stored.to_json(self)

    @classmethod
    def from_json(cls, text: str | bytes, *, rng: RngLike = None) -> Self:
        """Return the policy that `to_json` describes.

        Parameters
        ----------
        text : str or bytes
        rng : seed or generator, optional
            Replaces the stored seed.

        Returns
        -------
        Transform

        Raises
        ------
        ValueError
            For any fault in the text, with its position; or if it describes another class.

        Examples
        --------
        >>> fr.vision.Rotate.from_json(fr.vision.Rotate(30, signed=True).to_json())
        Rotate(degrees=30.0, signed=True)
        """
        result = stored.from_json(text, rng)
        if not isinstance(result, cls):
            found = type(result).__name__
            raise ValueError(f"the JSON's op is {found}, not {cls.__name__}; fastrand.vision.from_json reads any op")
        return result

    def _built_in_class(self) -> Any:
        return next(cls for cls in type(self).__mro__ if cls in stored.CLASSES.values())

    def _given(self) -> dict[str, Any]:
        """The arguments that differ from their defaults."""
        parameters = inspect.signature(self._built_in_class()).parameters
        return {name: value for name, value in self._arguments.items() if value != parameters[name].default}

    def __repr__(self) -> str:
        if self._size > MOST_OPS:
            return f"<{type(self).__name__} of {self._size} ops>"
        arguments = self._given() | ({} if self.seed is None else {"rng": self.seed})
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_arguments", ()):
            raise AttributeError(f"{name} cannot be changed; make a new {type(self).__name__}")
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        own = {
            name: value for name, value in vars(self).items() if name not in self._arguments and not self._is_ours(name)
        }
        return {"version": stored.VERSION, "arguments": self._arguments, "attributes": own} | self._seed.state()

    def _is_ours(self, name: str) -> bool:
        """Whether an attribute is this package's, and not one that a user or a subclass added."""
        return name in ("_arguments", "_seed", "_size") or hasattr(self._built_in_class(), name)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        check_version(state["version"], f"this {type(self).__name__}", stored.VERSION)
        cls = self._built_in_class()
        # Any seed will do here. With none, seeded parts would be asked for one.
        cls.__init__(self, **state["arguments"], **({"rng": 0} if "rng" in cls.__init__.__annotations__ else {}))
        vars(self).update(state["attributes"], _seed=Seed.restored(state))


def _reduce_for_process(transform: Transform) -> Any:
    """How `multiprocessing` sends a transform: as `pickle` does, but each copy gets a stream of its own."""
    reduced = transform.__reduce_ex__(2)
    if isinstance(reduced, str) or len(reduced) < 3 or reduced[2] is None:  # A subclass has its own way.
        return reduced
    return *reduced[:2], (reduced[2], transform._seed.send()), None, None, _arrive


def _arrive(transform: Transform, sent: tuple[Any, tuple[int, ...]]) -> None:
    transform.__setstate__(sent[0])
    transform._seed.become(sent[1])


def _is_built_in(op: Op) -> TypeGuard[Transform]:
    """A subclass with its own `__call__` is a callable like any other."""
    return isinstance(op, Transform) and type(op).__call__.__module__.startswith("fastrand.")


def emit(op: Op, builder: Builder, path: str) -> None:
    """Add any op. A nested policy is drawn by the outer one."""
    if _is_built_in(op):
        op._emit(builder, path)
    else:
        inner = op.func if isinstance(op, functools.partial) else op
        builder.run(path, getattr(inner, "__name__", type(inner).__name__), op)


def check_op(op: Any, path: str) -> Op:
    if isinstance(op, type) and issubclass(op, Transform):
        raise TypeError(f"{path} is the class {op.__name__}; write {op.__name__}(...) to make the op")
    if not callable(op):
        raise TypeError(f"{path} must be callable, not {op!r}")
    checked: Op = op
    return checked


def inputs_of(op: Op) -> int | None:
    """The columns that an op takes: what it declares, or else what its signature fixes."""
    if hasattr(op, "num_inputs"):
        declared: int | None = op.num_inputs
        return declared
    try:
        parameters = inspect.signature(op).parameters.values()
    except (TypeError, ValueError):  # Some functions written in C have no signature.
        return None
    if any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters):
        return None
    return sum(p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters) or None


def outputs_of(op: Op) -> int | None:
    return getattr(op, "num_outputs", None)


def dtype_after(op: Op, dtype: DTypeLike | None) -> np.dtype[Any] | None:
    result = op.output_dtype(np.dtype(dtype)) if dtype is not None and hasattr(op, "output_dtype") else None
    return None if result is None else np.dtype(result)
