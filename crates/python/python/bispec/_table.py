"""Feature tables."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, data_frame, floats, warn

if TYPE_CHECKING:
    import pandas as pd


class Table:
    """Features with a name for each row and column. An unknown label or subject is ""."""

    def __init__(
        self,
        values: ArrayLike,
        labels: Iterable[object] | None = None,
        subjects: Iterable[object] | None = None,
        *,
        ids: Iterable[object] | None = None,
        columns: Iterable[object] | None = None,
    ) -> None:
        self.values: Floats = floats(values)
        if self.values.ndim != 2:
            raise ValueError(f"a table is rows by columns, not of shape {self.values.shape}")
        rows, width = self.values.shape
        self.labels: list[str] = _names(labels, [""] * rows)
        self.subjects: list[str] = _names(subjects, [""] * rows)
        self.ids: list[str] = _names(ids, range(rows))
        self.columns: list[str] = _names(
            getattr(values, "columns", None) if columns is None else columns,
            (f"x{i}" for i in range(width)),
        )
        if named := [
            name for name in self.columns if name.lower().replace("_", " ") in _native.ROLES
        ]:
            raise ValueError(f"{named} cannot be features; pass them as labels= and subjects=")
        # How bispec extracted it, under a checksum, so that it never describes edited values.
        self._origin: dict[bytes, Any] = {}

    def __repr__(self) -> str:
        return f"<Table of {len(self.ids)} rows and {len(self.columns)} features>"

    def to_frame(self) -> pd.DataFrame:
        """The features, indexed by `id`, `label` and `subject`."""
        keys = data_frame({"id": self.ids, "label": self.labels, "subject": self.subjects})
        index = keys.set_index(list(keys)).index
        return data_frame(self.values, index=index, columns=self.columns)

    def save(self, path: Path) -> None:
        """Write .csv, .arff or .npy, as `bispec extract` does."""
        _native.save_table(self._pack(), os.fspath(path))

    def _is_segmented(self) -> bool:
        return any(
            leading_plan(origin["extraction"])["segments"] for origin in self._origin.values()
        )

    def _checksum(self) -> bytes:
        return hashlib.sha256(repr(self.columns).encode() + self.values.tobytes()).digest()

    def _pack(self) -> tuple[str, int, Floats]:
        names = {
            key: _names(getattr(self, key), ()) for key in ("columns", "ids", "labels", "subjects")
        }
        values = floats(self.values)
        return (
            json.dumps([names, self._origin.get(self._checksum())]),
            values.shape[1],
            values.ravel(),
        )


def leading_plan(extraction: dict[str, Any]) -> dict[str, Any]:
    """How the only modality of a saved extraction is measured, or the one that gives the times."""
    if "lead" in extraction:
        return dict(extraction["modalities"][extraction["lead"]])
    return extraction


def _name(value: object) -> str:
    if type(value) is str:
        return value
    if isinstance(value, list | tuple | np.ndarray):
        raise TypeError(f"each label, subject or id must be one name or number, not {value!r}")
    text = value.decode() if isinstance(value, bytes) else str(value)
    # None, NaN and pandas' NA all say that it is missing.
    return "" if not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT") else text


def _names(given: Iterable[object] | None, default: Iterable[object]) -> list[str]:
    return [_name(value) for value in (default if given is None else given)]


def extracted(source: _native.Input, *, every_window: bool = False) -> Table:
    """The table of `source`. Rows that will have no ids need `every_window`, to keep their places."""
    text, values = source.extract(every_window)
    names, origin, notes = json.loads(text)
    warn((note["message"] for note in notes), depth=1)
    table = Table(values.reshape(-1, len(names["columns"])), **names)
    table._origin = {table._checksum(): origin}
    return table
