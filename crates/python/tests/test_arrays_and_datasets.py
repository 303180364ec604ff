"""What the lists in a file of arrays say of it, and EEGLAB's datasets."""

import os
from pathlib import Path

import numpy as np
import pytest

import bispec

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def samples():
    return np.random.default_rng(0).normal(size=(64, 50))


def test_names_and_stamps_say_which_side_is_time(samples, tmp_path):
    np.savez(path := tmp_path / "a.npz", data=samples, ch_names=[f"E{n}" for n in range(64)])
    np.testing.assert_array_equal(bispec.read(path, 100).samples, samples)
    np.savez(path, data=samples, times=np.r_[0:20, 70:100] / 100)
    recording = bispec.read(path)
    assert recording.rate == 100
    np.testing.assert_allclose(recording.pieces, [(0, 0), (0.7, 0.2)])


def test_a_given_rate_comes_first_and_a_low_frequency_is_none(samples, tmp_path):
    np.savez(path := tmp_path / "a.npz", data=samples, fs=128)
    assert (bispec.read(path).rate, bispec.read(path, 250).rate) == (128, 250)
    np.savez(path, data=samples, freq=12)
    assert bispec.read(path, 250).rate == 250
    with pytest.raises(ValueError, match="stimulus"):
        bispec.read(path)


@pytest.mark.data
def test_eeglabs_sample_is_read_as_mne_reads_it(tmp_path):
    import mne

    mne.set_log_level("error")
    path = Path(os.environ["BISPEC_DATA"], "eeglab", "eeglab_data.set")
    ours, theirs = bispec.read(path), mne.io.read_raw_eeglab(path, preload=True)
    assert [channel.name for channel in ours.channels] == theirs.ch_names
    np.testing.assert_allclose(ours.samples, theirs.get_data(), rtol=1e-6)
    assert [note.text for note in ours.annotations] == list(theirs.annotations.description)
    onsets = [note.onset for note in ours.annotations]
    np.testing.assert_allclose(onsets, theirs.annotations.onset, atol=1e-6)

    epochs = mne.Epochs(theirs, tmin=-0.125, tmax=0.125, baseline=None, preload=True)
    epochs.export(tmp_path / "epochs.set")
    saved, held = (bispec.extract_table(x, features="time") for x in (tmp_path, epochs))
    assert saved.labels == held.labels
    np.testing.assert_allclose(saved.values, held.values, rtol=1e-3, atol=1e-9)
