"""MNE's Raw and Epochs, which are known by their attributes so that MNE need not be installed."""

import re
from typing import Any

import numpy as np

from ._convert import Floats, floats

# MNE's codes for the units of channels.
UNITS = {107: "V", 112: "T", 201: "T/m"}
# This many pairs of epochs show whether those that should overlap really do.
COMPARED_PAIRS = 20


def is_mne(x: object) -> bool:
    return all(hasattr(x, name) for name in ("get_data", "ch_names", "info"))


def signal_of(x: Any) -> tuple[list[tuple[str, Floats]], dict[str, Any]]:  # noqa: ANN401
    """The channels, and all else that is known. Rust applies the rules that it has for files."""
    kinds = dict(zip(x.ch_names, x.get_channel_types(), strict=True))
    facts: dict[str, Any] = {
        "rate": float(x.info["sfreq"]),
        "units": [UNITS.get(int(channel["unit"]), "") for channel in x.info["chs"]],
        "types": [
            "bad" if name in x.info["bads"] and kind != "stim" else kind
            for name, kind in kinds.items()
        ],
        "his_id": (x.info["subject_info"] or {}).get("his_id"),
    }
    every_channel = np.arange(len(x.ch_names))
    if hasattr(x, "event_id"):
        epochs = x.get_data(picks=every_channel)
        samples = np.hstack(list(epochs))
        # Only now have the bad epochs been dropped from the events.
        names = {code: name for name, code in x.event_id.items()}
        facts["labels"] = [names[code] for code in x.events[:, 2]]
        facts["onsets"] = onsets_of(x, epochs)
        facts["cue"] = -float(x.tmin)
    elif hasattr(x, "first_time"):
        samples = x.get_data(picks=every_channel, verbose="error")
        facts["annotations"] = [
            (note["onset"] - x.first_time, note["duration"], marked(note["description"]))
            for note in x.annotations
        ]
        if (date := x.info["meas_date"]) is not None:
            facts["start"] = date.timestamp() + x.first_time
    else:
        raise TypeError(f"MNE's Raw or Epochs is needed, not {type(x).__name__}")
    return [(name, floats(row)) for name, row in zip(x.ch_names, samples, strict=True)], facts


def marked(description: str) -> str:
    """MNE rejects whatever starts with `bad`, in any case. In a file, `badminton` is a class."""
    word = re.split(r"[^a-z]", description.lower())[0]
    is_run_on = word.startswith(("bad", "edge")) and word not in ("bad", "edge")
    return f"BAD {description}" if is_run_on else description


def onsets_of(x: Any, epochs: Floats) -> list[float]:  # noqa: ANN401
    """When each epoch began, or nothing if its events are only made up, as an array's often are."""
    # Events count the samples of the recording, which resampled epochs no longer have.
    event_rate = float(np.ravel(getattr(x, "_raw_sfreq", None) or x.info["sfreq"])[0])
    onsets = x.events[:, 0] / event_rate + x.tmin
    onsets -= min(onsets.min(), 0)
    shifts = np.round(np.diff(onsets) * x.info["sfreq"]).astype(int)
    length = epochs.shape[2]
    signals = [index for index, kind in enumerate(x.get_channel_types()) if kind != "stim"]
    overlapping = np.flatnonzero((shifts > 0) & (shifts < length - 8))[:COMPARED_PAIRS]
    likenesses = [
        likeness(epochs[at, signals, shifts[at] :], epochs[at + 1, signals, : length - shifts[at]])
        for at in overlapping
    ]
    are_made_up = bool(likenesses) and np.median(likenesses) < 0.3
    return [] if are_made_up else onsets.tolist()


def likeness(a: Floats, b: Floats) -> float:
    """The correlation of two stretches of the same channels, whatever their baselines."""
    a, b = (part - part.mean(axis=1, keepdims=True) for part in (a, b))
    scale = np.sqrt(np.sum(a * a) * np.sum(b * b))
    return float(np.sum(a * b) / scale) if scale > 0 else 0.0
