"""Scoring, auditing and training. Keyword arguments are the command's options."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from . import _native
from ._convert import Path, warn
from ._input import Data, open_data, without_names
from ._learning import Model, load_model
from ._options import Learning, Screening, checked
from ._results import Evaluation, Findings, ending

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate(
    data: Data | Model,
    recipe: Data | None = None,
    *,
    cv: str | None = None,
    test: Data | None = None,
    by: str | None = None,
    episodes: str | Iterable[str] = (),
    permutations: int | None = None,
    stress: bool = False,
    importance: bool = False,
    adapt: bool | int = False,
    adapt_labels: bool = False,
    baseline: str | None = None,
    abstain: float | None = None,
    average: int | None = None,
    **options: Unpack[Screening],
) -> Evaluation:
    """What `bispec evaluate --json` prints. Read its `findings` before you report its `uar`.

    `target` names the labels' column, and `task` says whether they are "classes" or "numbers".
    Numbers are scored by `ccc`, `pearson`, `mae`, `rmse` and `r2`.

    A list of paths or tables is several corpora, unless they are shards. Each is then left out in
    turn, or as `test`, is tested in turn, and their results are listed under `tests`. Tables of
    the same rows are ranked instead.

    `adapt` adapts to each held-out person on some of their recordings, and scores the rest. It is
    True, or the number of those recordings. With `adapt_labels`, their labels are used too.
    With `baseline`, they are all of that class, and three by default.

    `episodes` names the classes whose windows are also merged into episodes and scored as those.
    `importance` adds which features and channels matter most.

    `positive` with `sensitivity` or `specificity` chooses a threshold within each fold. `abstain`
    also scores only the rows that are familiar, and at least that sure.

    `evaluate(model, data)` scores a trained model as it is, and notices what it was trained on.
    """
    if cv is not None and test is not None:
        raise TypeError("pass cv or test, not both")
    if adapt_labels and not adapt:
        raise TypeError("adapt_labels needs adapt")
    if baseline is not None and (adapt_labels or not adapt):
        raise TypeError("baseline needs adapt, and cannot go with adapt_labels")
    if permutations is not None and permutations < 1:
        raise ValueError(f"permutations must be at least 1, not {permutations}")
    if adapt < 1 and not isinstance(adapt, bool | np.bool_):
        raise ValueError(f"adapt must be True or a number of recordings, not {adapt}")
    model = None
    models_target = None
    if isinstance(data, str | os.PathLike) and ending(data) == ".json":
        data = load_model(data)
    if isinstance(data, Model):
        if recipe is None:
            raise TypeError("pass the labelled data to score it on, after the model")
        if changes := options.keys() & {"features", "reduce", "classifier", "normalise", "augment"}:
            raise TypeError(f"a trained model has its own recipe; leave out {min(changes)}")
        models_target = data.target
        model, data, recipe = data._native, recipe, None
    settings = checked(
        options,
        Screening,
        recipe=recipe,
        abstain=abstain,
        average=average,
        cv=cv,
        by=by,
        permutations=permutations,
        stress=stress,
        importance=importance,
    )
    settings["episodes"] = episodes.split(",") if isinstance(episodes, str) else [*episodes]
    if adapt:
        count = 0 if isinstance(adapt, bool | np.bool_) else adapt
        settings |= checked({}, Learning, adapt=count, adapt_labels=adapt_labels, baseline=baseline)
    other = None if test is None else open_data(test, without_names(settings))
    given = "".join(f", {key}={value!r}" for key, value in settings.items() if value)
    arguments = "data" if model is None else "model, data"
    call = f"bispec.evaluate({arguments}{'' if test is None else ', test=test'}{given})"
    settings |= checked({}, Learning, models_target=models_target)
    return Evaluation(_native.Evaluation(open_data(data, settings), other, model), call)


def audit(
    data: Data, recipe: Path | None = None, *, cv: str | None = None, **options: Unpack[Learning]
) -> Findings:
    """The ways in which a score on `data` would mislead, as `code`, `severity` and `message`."""
    settings = checked(options, Learning, recipe=recipe, cv=cv)
    return Findings(json.loads(open_data(data, settings).audit()))


def train(
    data: Data,
    recipe: Path | None = None,
    *,
    trust_features: bool = False,
    **options: Unpack[Screening],
) -> Model:
    """Fit a recipe on all of `data`. For its score, call `evaluate` with the same arguments.

    A table is refused if a feature looks like its label in another form, unless `trust_features`.
    `positive` with `sensitivity` or `specificity` gives the model a threshold for that class.
    """
    settings = checked(options, Screening, recipe=recipe, trust_features=trust_features)
    model, notes = _native.Model.train(open_data(data, settings))
    warn(note["message"] for note in json.loads(notes))
    return Model(model)
