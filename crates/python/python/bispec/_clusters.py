"""Groups, outliers and anomalies, found without labels."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._convert import Path, data_frame, warn
from ._input import Data, open_data
from ._options import Measuring, checked
from ._results import ending, framed

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack


class Clustering(Measuring, total=False):
    channels: Iterable[str] | None
    reduce: str | None
    normalise: Literal["none", "per-speaker"] | None
    seed: int


class Clusters(dict[str, Any]):
    """What `bispec cluster --json` prints. A notebook shows it as the report.

    A copy or a pickle of it is a plain dictionary.
    """

    def __init__(self, native: _native.Clusters, found: dict[str, Any], call: str) -> None:
        super().__init__(found)
        self._native = native
        self._call = call

    def to_frame(self) -> pd.DataFrame:
        """Each row's `id`, `cluster`, `outlier_factor` and `anomaly`."""
        rows = zip(
            self["ids"],
            self["assignments"],
            self["outlier_scores"],
            self["anomaly_scores"],
            strict=True,
        )
        return data_frame(list(rows), columns=["id", "cluster", "outlier_factor", "anomaly"])

    def save(self, path: Path) -> None:
        """Write each row's cluster and scores as .csv, or the report as .html."""
        if ending(path) == ".html":
            _native.save_report(self._native.html(self._call), os.fspath(path))
        elif ending(path) == ".csv":
            self._native.save(os.fspath(path))
        else:
            raise ValueError(f"{path}: the name must end in .csv or .html")

    def _repr_html_(self) -> str:
        return framed(self._native.html(self._call))

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (list(self.items()),)


def cluster(
    data: Data,
    recipe: Path | None = None,
    *,
    k: int | None = None,
    method: Literal["kmeans", "hierarchical"] | None = None,
    linkage: str | None = None,
    **options: Unpack[Clustering],
) -> Clusters:
    """Each row's cluster, outlier factor and anomaly score. `anomalies` lists the strangest rows.

    With no `k`, the number from 2 to 10 with the highest silhouette is taken. The method is k-means,
    unless a `linkage` is given.
    """
    if method not in (None, "kmeans", "hierarchical"):
        raise ValueError(f"method must be 'kmeans' or 'hierarchical', not {method!r}")
    if method == "kmeans" and linkage is not None:
        raise TypeError("k-means has no linkage")
    if k is not None and k < 1:
        raise ValueError(f"k must be at least 1, not {k}")
    if method == "hierarchical" and linkage is None:
        linkage = "ward"
    settings = checked(options, Clustering, recipe=recipe)
    native = _native.Clusters(open_data(data, settings), linkage, k)
    found, notes = json.loads(native.json())
    warn(note["message"] for note in notes)
    arguments = {**settings, "k": k, "linkage": linkage}
    given = "".join(f", {key}={value!r}" for key, value in arguments.items() if value is not None)
    return Clusters(native, found, f"bispec.cluster(data{given})")
