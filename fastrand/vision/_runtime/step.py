"""The one record of a built-in op, and the rules for what may follow what."""

from typing import Literal, NamedTuple

from fastrand._kernels.image.steps import FLOAT, SKIP, Routine
from fastrand._policy.program import Op

ANY_ITEM = 1 + 2 + 4


class Mix(NamedTuple):
    alpha: float
    blends: bool  # Or else it pastes a box.
    num_classes: int | None


class Step(NamedTuple):
    """A built-in op with every argument settled. `_kernels.image.steps` explains most of the fields."""

    kind: int = SKIP
    routine: Routine | None = None
    numbers: tuple[float, ...] = ()
    draws: int = 0  # The most uniform numbers that it takes, besides any for noise.
    place: Routine | None = None  # Only ops that move pixels have one, and a routine for masks.
    mask_routine: Routine | None = None
    finish: Routine | None = None
    weights: int = 0
    fill: tuple[int, ...] = (0, 0, 0)
    mask_fill: int = 0
    channels: int | None = None  # The only count that it suits.
    takes: int = 1
    pixel: int = 0  # The channels of its result, if it sets them.
    itemsize: int = 0
    # What two kinds of op ask of the runtime, which do nothing in the pass over an image.
    collate: Literal["torch", "numpy"] | None = None
    mix: Mix | None = None


class Form(NamedTuple):
    """What is known of an image on its way through a policy."""

    pixel: int = 0  # 0 for as many channels as it came with.
    floats: bool = False
    mixed: bool = False


def follow(form: Form, op: Step | Op, name: str) -> Form:
    """What an op makes of an image."""
    if isinstance(op, Step) and op.kind == SKIP and not op.mix:
        return form
    if form.mixed:
        raise ValueError(
            f"{name} can follow MixUp or CutMix, which must come last; to use both, let RandomSelectSubpolicy pick one"
        )
    if not isinstance(op, Step):
        return Form()
    if form.floats and op.takes == 1:
        raise ValueError(f"{name} needs uint8, but can follow Normalize; put Normalize last")
    return Form(op.pixel or form.pixel, form.floats or op.kind == FLOAT, op.mix is not None)
