"""The keyword arguments, which are the command's options."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from ._convert import Path, existing

# Each person's file, or their files.
NamedFiles: TypeAlias = Mapping[str, Path | Iterable[Path]]


class Resampling(TypedDict, total=False):
    resample: float | None
    allow_upsample: bool


class OfArrays(Resampling, total=False):
    features: str | None


class Reading(Resampling, total=False):
    target: str | None
    bins: int | str | None
    task: Literal["classes", "numbers"] | None
    pattern: str | None
    classes: str | Iterable[str | int] | None
    skip_bad: bool
    cache: Path | None
    subjects: Iterable[str | int] | None
    sessions: Iterable[str | int] | None


class Speaking(TypedDict, total=False):
    turns: Path | None
    voice: NamedFiles | None


class Listening(Reading, Speaking, total=False):
    pass


class Measuring(Reading, OfArrays, total=False):
    rate: float | None


class Extracting(Measuring, Speaking, total=False):
    utterances: bool
    shard: str | None
    augment: int | None


class Learning(Measuring, total=False):
    channels: Iterable[str] | None
    reduce: str | None
    classifier: str | None
    normalise: Literal["none", "per-speaker"] | None
    augment: int | None
    map: Mapping[str, str] | None
    seed: int


class Screening(Learning, total=False):
    positive: str | int | None
    sensitivity: float | None
    specificity: float | None


# Any other option is a string.
KINDS: dict[str, tuple[type, ...]] = {
    "abstain": (numbers.Real,),
    "adapt": (numbers.Integral,),
    "adapt_labels": (bool, np.bool_),
    "allow_upsample": (bool, np.bool_),
    "augment": (numbers.Integral,),
    "average": (numbers.Integral,),
    "bins": (numbers.Integral, str),
    "cache": (str, os.PathLike),
    "channels": (Iterable,),
    "classes": (Iterable,),
    "importance": (bool, np.bool_),
    "map": (Mapping,),
    "permutations": (numbers.Integral,),
    "positive": (str, numbers.Integral),
    "rate": (numbers.Real,),
    "recipe": (str, os.PathLike),
    "resample": (numbers.Real,),
    "seed": (numbers.Integral,),
    "sensitivity": (numbers.Real,),
    "sessions": (Iterable,),
    "skip_bad": (bool, np.bool_),
    "specificity": (numbers.Real,),
    "stress": (bool, np.bool_),
    "subjects": (Iterable,),
    "trust_features": (bool, np.bool_),
    "turns": (str, os.PathLike),
    "utterances": (bool, np.bool_),
    "voice": (Mapping,),
}


def named_files(files: NamedFiles) -> list[dict[str, str]]:
    """Each file with its person's name."""
    listed = []
    for name, given in files.items():
        paths = [given] if isinstance(given, str | os.PathLike) else given
        listed += [{"name": str(name), "path": existing(path)} for path in paths]
    return listed


def checked(options: Mapping[str, object], allowed: type, **named: object) -> dict[str, object]:
    """`options`, whose keys must be those of `allowed`, together with the `named` arguments."""
    if unknown := options.keys() - allowed.__annotations__:
        choices = ", ".join(sorted(allowed.__annotations__))
        raise TypeError(
            f"unknown option {min(unknown)!r}; besides those in the signature, the choices are {choices}"
        )
    settings = {key: value for key, value in {**options, **named}.items() if value is not None}
    for key, value in settings.items():
        kinds = KINDS.get(key, (str,))
        if not isinstance(value, kinds):
            raise TypeError(f"{key} must be {kinds[0].__name__}, not {value!r}")
        if (
            key in ("rate", "resample")
            and isinstance(value, numbers.Real)
            and not 0 < float(value) < np.inf
        ):
            raise ValueError(f"{key} must be above 0 Hz, not {value}")
    if isinstance(classes := settings.get("classes"), Iterable):
        settings["classes"] = (
            classes.split(",") if isinstance(classes, str) else [*map(str, classes)]
        )
    if isinstance(renamings := settings.get("map"), Mapping):
        settings["map"] = [f"{old}={new}" for old, new in renamings.items()]
    if isinstance(voices := settings.get("voice"), Mapping):
        settings["voice"] = named_files(voices)
    for key in settings.keys() & {"bins", "positive"}:
        settings[key] = str(settings[key])
    return settings
