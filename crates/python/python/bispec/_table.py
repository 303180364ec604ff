"""Feature tables."""

import hashlib
import json
import math
import os
from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, floats, warn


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
        # How bispec extracted it, under a checksum, so that it never describes edited values.
        self._origin: dict[bytes, Any] = {}

    def __repr__(self) -> str:
        return f"<Table of {len(self.ids)} rows and {len(self.columns)} features>"

    def save(self, path: Path) -> None:
        """Write .csv, .arff or .npy, as `bispec extract` does."""
        _native.save_table(self._pack(), os.fspath(path))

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


def _names(given: Iterable[object] | None, default: Iterable[object]) -> list[str]:
    # NaN is how pandas says that a name is missing.
    return [
        "" if name is None or isinstance(name, float) and math.isnan(name) else str(name)
        for name in (default if given is None else given)
    ]


def extracted(source: _native.Input) -> tuple[Table, bool]:
    """The table of `source`, and whether its recipe cuts recordings into segments."""
    text, values = source.extract()
    names, origin, notes = json.loads(text)
    warn((note["message"] for note in notes), depth=1)
    table = Table(values.reshape(-1, len(names["columns"])), **names)
    table._origin = {table._checksum(): origin}
    return table, origin is not None and origin["extraction"]["segments"] is not None
