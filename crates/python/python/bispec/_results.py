"""Results that are plain dictionaries and lists, and can also be tabled, shown and saved."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._convert import Path, data_frame, existing

if TYPE_CHECKING:
    import pandas as pd


def framed(page: str) -> str:
    """A frame keeps the report's styles out of the notebook."""
    style = "width:100%;height:40em;border:0"
    return f'<iframe sandbox srcdoc="{html.escape(page)}" style="{style}"></iframe>'


def ending(path: Path) -> str:
    return os.path.splitext(path)[1].lower()


def with_probability_columns(row: dict[str, Any]) -> dict[str, Any]:
    """`row` with a key `p.CLASS` for each of its probabilities."""
    others = {key: value for key, value in row.items() if key != "probabilities"}
    return others | {f"p.{name}": p for name, p in row.get("probabilities", {}).items()}


def score_rows(result: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each class of an evaluation, or for each of its scores of numbers."""
    if "per_class" in result:
        return list(result["per_class"])
    intervals = result.get("intervals", {})
    return [
        {"score": name, "value": result[name], **intervals.get(name, {}), "guessing_mean": guess}
        for name, guess in result["guessing_mean"].items()
    ]


def figures(report: Path, folder: Path) -> list[str]:
    """Save each plot of a saved report as SVG in `folder`, and return their paths."""
    return _native.save_figures(existing(report), os.fspath(folder))


class Findings(list[dict[str, str]]):
    """The audit's findings, each with a `code`, a `severity` and a `message`."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each finding."""
        return data_frame(list(self), columns=["code", "severity", "message"])

    def _repr_html_(self) -> str:
        item = "<li><b>{code}</b> ({severity}): {message}</li>"
        items = (item.format_map({k: html.escape(str(v)) for k, v in own.items()}) for own in self)
        return f"<ul>{''.join(items)}</ul>" if self else "<p>The audit found nothing.</p>"


class Evaluation(dict[str, Any]):
    """What `bispec evaluate --json` prints. A notebook shows it as the report.

    A copy or a pickle of it is a plain dictionary.
    """

    def __init__(self, native: _native.Evaluation, call: str) -> None:
        super().__init__(json.loads(native.json()))
        self._native = native
        self._call = call

    def to_frame(self) -> pd.DataFrame:
        """The scores of each class, or the five of numbers; and of each test corpus, if several."""
        frames = [score_rows(result) for result in self.get("tests", [self])]
        index = "class" if "class" in frames[0][0] else "score"
        if "tests" not in self:
            return data_frame(frames[0]).set_index(index)
        tests = zip(self["tests"], frames, strict=True)
        rows = [{"test": result["test"], **row} for result, frame in tests for row in frame]
        return data_frame(rows).set_index(["test", index])

    def held_out(self) -> pd.DataFrame:
        """Each row's label, its held-out prediction and probabilities, its subject and its fold."""
        header, rows = self._native.held_out()
        # Found from the end, since a class may be called "subject" too.
        end = len(header) - 1 - header[::-1].index("subject")
        start = 3 if header[2] == "predicted" else 1
        typed = [
            [
                *row[:start],
                *(float(cell or "nan") for cell in row[start:end]),
                row[end],
                int(row[end + 1]),
                *(abstained == "true" for abstained in row[end + 2 :]),
            ]
            for row in rows
        ]
        return data_frame(typed, columns=header)

    def save(self, path: Path) -> None:
        """Write the report, as a page of HTML that needs no network."""
        if ending(path) != ".html":
            raise ValueError(f"{path}: the name must end in .html")
        _native.save_report(self._native.html(self._call), os.fspath(path))

    def _repr_html_(self) -> str:
        return framed(self._native.html(self._call))

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (list(self.items()),)


class Decisions(list[dict[str, Any]]):
    """Each decision, as `bispec predict --json` prints it."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each decision, with a column `p.CLASS` for each probability."""
        rows = [{**row, "unfamiliar": row.get("unfamiliar", False)} for row in self]
        return data_frame([with_probability_columns(row) for row in rows])


class Predictions(Decisions):
    """The decisions on some recordings. A notebook shows them over time.

    A copy or a pickle of it is a plain list.
    """

    def __init__(self, native: _native.Predictions, rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self._native = native

    def save(self, path: Path) -> None:
        """Write .csv, .tsv (BIDS), .edf, .atr (WFDB), .TextGrid, or a report as .html."""
        if ending(path) == ".html":
            _native.save_report(self._native.html(), os.fspath(path))
        else:
            self._native.save(os.fspath(path))

    def _repr_html_(self) -> str:
        return framed(self._native.html())

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return list, (list(self),)
