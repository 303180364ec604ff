"""What callers pass, in the forms that the compiled part takes."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]


def floats(x: ArrayLike) -> Floats:
    """Integers keep their values: nothing is rescaled."""
    if np.ma.is_masked(x):
        raise ValueError("the array has masked values; fill or remove them")
    array = np.asarray(x)
    # A data frame of nullable numbers converts to objects.
    if array.dtype.kind not in "fiu" and not (array.dtype == object and hasattr(x, "iloc")):
        raise TypeError(f"an array of real numbers is needed, not of {array.dtype}")
    return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED"])


def refuse_integer_audio(x: ArrayLike) -> None:
    if np.asarray(x).dtype.kind in "iu":
        raise TypeError(
            "this model takes audio as floats with full scale at ±1; divide 16-bit samples by 32768"
        )


def data_frame(data: object, **keywords: object) -> pd.DataFrame:
    """pandas is needed only here."""
    import pandas as pd

    return pd.DataFrame(data, **keywords)


def rows_of(X: Iterable[ArrayLike]) -> list[ArrayLike]:
    """Each row of X. A data frame would iterate over its columns' names."""
    return list(np.asarray(X) if hasattr(X, "iloc") else X)


def channels_of(x: ArrayLike, count: int | None = None) -> list[Floats]:
    """The channels lie along the side of length `count`, or else along the shorter side."""
    array = floats(x)
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"a signal is samples, or channels by samples, not of shape {array.shape}")
    array = np.atleast_2d(array)
    count = count if count in array.shape else min(array.shape)
    return list(array.T if hasattr(x, "columns") or len(array) != count else array)


def existing(path: Path) -> str:
    """Raise the usual OSError if there is nothing at `path`."""
    os.stat(path)
    return os.fspath(path)


def to_json(settings: Mapping[str, object]) -> str:
    """Leave out what is None, and accept paths and NumPy's numbers."""

    def plain(value: object) -> object:
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)  # type: ignore[call-overload]

    given = {key: value for key, value in settings.items() if value is not None}
    return json.dumps(given, default=plain, allow_nan=False)


def warn(messages: Iterable[str], depth: int = 0) -> None:
    """`depth` counts the calls between this one's caller and the public function."""
    for message in messages:
        warnings.warn(message, stacklevel=3 + depth)
