"""The ops that mix the images of a batch, and their labels."""

from typing import Any, SupportsIndex

from fastrand._core.checks import as_real
from fastrand._core.rng import RngLike
from fastrand._kernels.image import mix
from fastrand._policy.plan import Plan
from fastrand._policy.program import Builder
from fastrand._policy.seeds import Keys
from fastrand.vision._base import LONGEST, as_whole, exported
from fastrand.vision._runtime.holders import Layout
from fastrand.vision._runtime.step import ANY_ITEM, Mix, Step
from fastrand.vision._transform import Transform


class _Mixing(Transform):
    alpha: float
    num_classes: int | None
    _blends: bool

    def __init__(self, *, alpha: float = 1.0, num_classes: SupportsIndex | None = None, rng: RngLike = None) -> None:
        classes = None if num_classes is None else as_whole(num_classes, "num_classes", 1, LONGEST)
        self._configure(rng, alpha=as_real(alpha, "alpha", 1e-9, 1e9), num_classes=classes)

    def _emit(self, builder: Builder, path: str) -> None:
        step = Step(draws=mix.DRAWS, takes=ANY_ITEM, mix=Mix(self.alpha, self._blends, self.num_classes))
        builder.run(path, self._built_in_class().__name__, step)

    def __call__(  # type: ignore[override]
        self,
        images: Any,
        labels: Any = None,
        *,
        keys: Keys | None = None,
        plan: Plan | None = None,
        out: Any = None,
        layout: Layout = None,
    ) -> Any:
        """Mix a batch: the same as ``batch(images, labels=labels)``.

        Parameters
        ----------
        images, labels, keys, plan, out, layout
            As for `batch`. Images are uint8, float16 or float32.

        Returns
        -------
        images, labels
            A stack, and a row of probabilities for each image.

        Raises
        ------
        TypeError, ValueError
            As for `batch`; or if the labels are missing, or do not suit `num_classes`.

        Examples
        --------
        >>> fr.vision.MixUp(num_classes=3)(np.zeros((1, 4, 4, 3), np.float32), [2])[1].round(6)
        array([[0., 0., 1.]], dtype=float32)
        """
        return self.batch(images, labels=labels, keys=keys, plan=plan, out=out, layout=layout)


@exported
class MixUp(_Mixing):
    """Blend each image of a batch, and its label, with the one before (Zhang et al., 2018).

    Each image has its own draw. It must be the last op of a recipe.

    Parameters
    ----------
    alpha : float
        The share that an image keeps follows Beta(alpha, alpha).
    num_classes : int, optional
        Needed if the labels are class numbers.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> images, labels = fr.vision.MixUp(num_classes=10)(np.zeros((4, 8, 8, 3), np.float32), [3, 1, 4, 1])
    >>> labels.shape, labels.sum(axis=1).round(6).tolist()
    ((4, 10), [1.0, 1.0, 1.0, 1.0])
    """

    _blends = True


@exported
class CutMix(_Mixing):
    """Paste into each image of a batch a box of the one before, and mix labels by area (Yun et al., 2019).

    Each image has its own draw. It must be the last op of a recipe.

    Parameters
    ----------
    alpha : float
        The share that an image keeps follows Beta(alpha, alpha), before the box is clipped to it.
    num_classes : int, optional
        Needed if the labels are class numbers.
    rng : seed or generator, optional
        For when the op is called alone.

    Raises
    ------
    TypeError, ValueError
        For an argument of the wrong type or out of range.

    Examples
    --------
    >>> images = np.stack([np.zeros((8, 8, 3), np.float32), np.ones((8, 8, 3), np.float32)])
    >>> images, labels = fr.vision.CutMix(num_classes=2)(images, [0, 1])
    >>> np.allclose(images.mean(axis=(1, 2, 3)), labels[:, 1])
    True
    """

    _blends = False
