"""`clean` takes blinks out of arrays, files and MNE's objects, as the command does."""

import os
import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import bispec

RATE = 128
NAMES = ["Fp1", "Fp2", "Cz", "Oz"]


def mixture() -> tuple[np.ndarray, np.ndarray]:
    """A minute of three sources in four channels, and the blinks in each."""
    rng, t = np.random.default_rng(0), np.arange(60 * RATE) / RATE
    brain = rng.uniform(-1, 1, (4, 3)) @ rng.uniform(-20, 20, (3, t.size))
    return brain, np.outer([1, 0.9, 0.3, 0.05], 200 * np.exp(-(((t % 3.7 - 1) / 0.1) ** 2)))


def test_an_array_loses_its_blinks(tmp_path: Path, command: Callable[..., dict]) -> None:
    brain, blinks = mixture()
    output, report = tmp_path / "clean.edf", tmp_path / "clean.html"
    cleaned = bispec.clean(brain + blinks, RATE, channels=NAMES, output=output, report=report)
    samples = cleaned.to_recording().samples
    assert np.var(samples[0] - brain[0]) < 0.01 * np.var(blinks[0])
    np.testing.assert_allclose(bispec.read(output).samples, samples, atol=0.01)
    assert "Removed: it holds blinks" in report.read_text(encoding="utf-8")
    assert pickle.loads(pickle.dumps(cleaned)) == cleaned

    by_command = command("clean", output, "-o", tmp_path / "again.edf")
    assert by_command.pop("output") and by_command == bispec.clean(output)
    assert by_command["ica"][0]["removed"] == []
    with pytest.raises((OSError, ValueError), match="is an input"):
        bispec.clean(output, output=output)
    with pytest.raises(ValueError, match=r"must end in \.edf"):
        cleaned.save(tmp_path / "clean.csv")


def test_a_recipe_without_ica_warns() -> None:
    with pytest.warns(UserWarning, match="has no step `ica`"):
        bispec.clean(sum(mixture()), RATE, recipe="eeg")


@pytest.mark.data
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_mne_gets_its_types_back(tmp_path: Path) -> None:
    import mne

    raw = mne.io.read_raw(Path(os.environ["BISPEC_DATA"], "eeglab/eeglab_data.set"), preload=True)
    raw.rename_channels({"EOG1": "below", "EOG2": "beside"})
    raw.set_channel_types({"below": "eog", "beside": "eog"})
    cleaned = bispec.clean(raw, output=tmp_path / "clean.edf")
    assert cleaned["ica"][0]["guides"] == ["FPz", "EOG below", "EOG beside"]
    read = mne.io.read_raw_edf(tmp_path / "clean.edf", infer_types=True)
    assert (read.ch_names, read.get_channel_types()) == (raw.ch_names, raw.get_channel_types())
