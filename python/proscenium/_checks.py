"""From whatever a caller gives to contiguous arrays. Each error names its argument."""

import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]
Shape: TypeAlias = tuple[int | None, ...]
Settings: TypeAlias = list[tuple[str, list[float]]]

#: The renderer's limit on a position, and far past any other number that makes sense.
GREATEST = 1e9

#: The words that stand for a setting's numbers, from 0 on.
CHOICES = {
    "alpha_mode": ("opaque", "mask", "blend", "add", "multiply"),
    "background": ("transparent", "environment"),
    "form": ("billboard", "streak", "ribbon", "mesh"),
    "lighting": ("direct", "bounced", "traced"),
    "tone_mapping": ("neutral", "aces", "agx", "none"),
    "transparency": ("per_pixel", "sorted"),
}


def as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold numbers, not {type(value).__name__} {value!r:.60}")
    return array


def check_shape(name: str, array: NDArray[Any], shapes: Sequence[Shape]) -> None:
    """`None` in a shape stands for any length."""
    for shape in shapes:
        if len(shape) == array.ndim and all(want in (None, own) for want, own in zip(shape, array.shape, strict=True)):
            return
    wanted = " or ".join(str(shape).replace("None", "n") if shape else "that of one number" for shape in shapes)
    raise ValueError(f"{name} has the shape {array.shape}, and must have {wanted}")


def floats(name: str, value: ArrayLike, *shapes: Shape) -> Floats:
    """Finite numbers in one of these shapes. It may be the caller's own array."""
    array = as_array(name, value)
    if array.shape == (0,) and shapes[-1][:1] in ((None,), (0,)):
        array = array.reshape(0, *(length or 0 for length in shapes[-1][1:]))
    check_shape(name, array, shapes)
    array = np.require(array, np.float64, ("C", "A"))
    if array.size and not -GREATEST <= array.min() <= array.max() <= GREATEST:
        raise ValueError(f"{name} holds NaN, infinity or a number past {GREATEST:.0e}")
    return array


def singles(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[np.float32]:
    """The same as a copy, in single precision."""
    return floats(name, value, *shapes).astype(np.float32)


def vertices(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[np.float32]:
    """The same for points, with a warning if rounding moves them by more than a thousandth of their extent."""
    exact = floats(name, value, *shapes)
    rounded = exact.astype(np.float32)
    # Nearer than this, a step of single precision is under 0.1 mm.
    if np.abs(exact).max(initial=0) > 1000:
        error = np.abs(rounded - exact).max()
        if error > np.ptp(exact.reshape(-1, 3), axis=0).max() / 1000:
            advice = "subtract a point that is near them, and give that as the object's position"
            warnings.warn(f"{name} are rounded by up to {error:.2g} m: {advice}", RuntimeWarning, stacklevel=4)
    return rounded


def each(name: str, value: ArrayLike, shape: tuple[int, ...], count: int | None) -> Floats:
    """One row of this shape for all, or one for each of `count`. The result has the axis of the rows."""
    array = floats(name, value, shape, (count, *shape))
    return array[np.newaxis] if array.shape == shape else array


def number(name: str, value: float) -> float:
    return float(floats(name, value, ()))


def positive(name: str, value: float) -> float:
    """It may be infinite."""
    array = as_array(name, value)
    check_shape(name, array, [()])
    if not array > 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(array)


def whole(name: str, value: int, least: int, most: int) -> int:
    try:
        value = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return value


def indices(name: str, value: ArrayLike, count: int | None) -> Floats:
    array = each(name, value, (), count)
    if np.any((array < 0) | (array % 1 != 0)):
        raise ValueError(f"{name} must hold whole numbers from 0 on")
    return array


def partitions(name: str, env: ArrayLike | None, count: int | None) -> Floats:
    """The renderer's partition for each environment. Its 0 is what all share."""
    return np.zeros(1) if env is None else indices(name, env, count) + 1


def picture_size(size: Sequence[int]) -> tuple[int, int]:
    check_shape("size", as_array("size", size), [(2,)])
    return whole("size", size[0], 1, 1 << 16), whole("size", size[1], 1, 1 << 16)


def direction(name: str, value: ArrayLike, count: int | None = 1) -> Floats:
    """Rows of unit length."""
    vectors = each(name, value, (3,), count)
    return normalized(name, vectors)


def normalized(name: str, vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not np.all(lengths > 0):
        raise ValueError(f"{name} is zero")
    return np.asarray(vectors / lengths)


def colors(name: str, value: ArrayLike, count: int | None) -> Floats:
    """Rows of linear RGBA."""
    given = as_array(name, value)
    array = np.atleast_2d(floats(name, given, (3,), (4,), (count, 4), (count, 3)))
    rgba = np.ones((len(array), 4))
    rgba[:, : array.shape[1]] = array / 255 if given.dtype == np.uint8 else array
    if given.dtype == np.uint8:
        rgb = rgba[:, :3]
        rgba[:, :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    if np.any((rgba < 0) | (rgba > 1.001)):
        raise ValueError(f"{name} must be from 0 to 1, or else sRGB in an array of uint8")
    return rgba


def rotations(name: str, value: ArrayLike, count: int | None) -> Floats:
    """Rows of unit quaternions, from quaternions or matrices."""
    array = floats(name, value, (4,), (3, 3), (count, 4), (count, 3, 3))
    if array.shape[-1] == 4:
        return normalized(name, array.reshape(-1, 4))
    quaternions = _native.quaternions(array)
    if quaternions is None:
        raise ValueError(f"{name} must only turn, and this matrix scales, shears or mirrors")
    return quaternions.reshape(-1, 4)


def poses(name: str, value: ArrayLike, count: int | None) -> tuple[Floats, Floats]:
    """The positions and the quaternions of rigid 4 × 4 matrices."""
    matrices = each(name, value, (4, 4), count)
    if np.any(np.abs(matrices[:, 3] - (0, 0, 0, 1)) > 1e-5):
        raise ValueError(f"the last row of {name} must be (0, 0, 0, 1): is it transposed?")
    return np.ascontiguousarray(matrices[:, :3, 3]), rotations(name, matrices[:, :3, :3], None)


def pose_matrices(positions: Floats, quaternions: Floats) -> Floats:
    x, y, z, w = quaternions.T
    matrices = np.zeros((len(positions), 4, 4))
    matrices[:, 0, :3] = np.stack([1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)], axis=1)
    matrices[:, 1, :3] = np.stack([2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)], axis=1)
    matrices[:, 2, :3] = np.stack([2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)], axis=1)
    matrices[:, :3, 3], matrices[:, 3, 3] = positions, 1
    return matrices


def choice(name: str, word: str, words: Sequence[str]) -> int:
    if word not in words:
        raise ValueError(f"{name} must be one of {', '.join(words)}, not {word!r}")
    return words.index(word)


def settings(values: Mapping[str, Any]) -> Settings:
    """For the renderer's settings by name, which checks the rest."""

    def numbers(name: str, value: Any) -> list[float]:
        if isinstance(value, str) and name in CHOICES:
            return [choice(name, value, CHOICES[name])]
        return [float(one) for one in as_array(name, value).flat]

    return [(name, numbers(name, value)) for name, value in values.items()]


def instance(name: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        wanted = " or a ".join(kind.__name__ for kind in kinds)
        raise TypeError(f"{name} must be a {wanted}, not {type(value).__name__}")


class Snapshot(np.ndarray[Any, Any]):
    """A copy of a property's value. `thing.position += step` works, and `thing.position[0] = 1` is an error."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(out, Snapshot) for out in options.get("out", ())):
            del options["out"]
        plain = (np.asarray(one) if isinstance(one, Snapshot) else one for one in inputs)
        return getattr(ufunc, method)(*plain, **options)

    def copy(self, order: Any = "C") -> Any:
        return np.array(self, order=order)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def snapshot(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view(Snapshot)
    view.flags.writeable = False
    return view
