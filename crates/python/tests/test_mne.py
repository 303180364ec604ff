"""MNE's objects give what the files that they came from do."""

import os
from pathlib import Path

import numpy as np
import pytest

import bispec

pytestmark = [pytest.mark.data, pytest.mark.filterwarnings("ignore::UserWarning")]
WINDOWS = '[segments]\nkind = "windows"\nseconds = 4\n[[features]]\nkind = "time"\n'


@pytest.fixture
def path():
    return min(Path(os.environ["BISPEC_DATA"], "imagery").glob("*.edf"))


@pytest.fixture
def raw(path):
    import mne

    return mne.io.read_raw(path, preload=True, verbose="error")


def test_raw_gives_what_its_file_does(path, raw, tmp_path):
    (recipe := tmp_path / "windows.toml").write_text(WINDOWS)
    ours, theirs = (bispec.extract_table(x, recipe, channels=["C3", "C4"]) for x in (path, raw))
    assert ours.labels == theirs.labels and set(ours.labels) == {"T0", "T1", "T2"}
    np.testing.assert_allclose(theirs.values, ours.values, rtol=1e-6, atol=1e-12)

    raw.annotations.append(5, 1, "BAD_movement")
    raw.info["bads"] = ["C4.."]
    fewer = bispec.extract_table(raw.pick(["C3..", "C4.."]).crop(tmin=2), recipe)
    assert len(fewer.columns) == len(ours.columns) / 2 and len(fewer.ids) < len(ours.ids) - 1


def test_epochs_are_labelled_rows(raw):
    import mne

    events, names = mne.events_from_annotations(raw, verbose="error")
    epochs = mne.Epochs(raw, events, names, 0, 2, None, picks=["C3..", "C4.."], verbose="error")
    table = bispec.extract_table(epochs, features="time")
    assert table.labels == [f"T{code - 1}" for code in epochs.events[:, 2]]
    alone = bispec.extract(epochs.get_data()[3], 160, features="time")
    np.testing.assert_allclose(table.values[3], alone)
    np.testing.assert_allclose(
        bispec.extract(epochs.get_data(), 160, features="time"), table.values
    )
    assert len(bispec.train(epochs, features="time").predict(epochs)) == len(epochs)


@pytest.mark.parametrize("his_id", ["X", "0", "same"])
def test_people_who_share_a_placeholder_are_still_held_out(his_id):
    import mne

    rng = np.random.default_rng(0)
    people = []
    for person in range(8):
        info = mne.create_info(2, 100, "eeg")
        info["subject_info"] = {"his_id": his_id}
        x = rng.normal(size=(20, 2, 200)) * rng.uniform(1e-5, 5e-5, size=(2, 1))
        events = np.column_stack([np.arange(20), np.zeros(20, int), np.full(20, person % 2)])
        names = {"ab"[person % 2]: person % 2}
        people.append(mne.EpochsArray(x, info, events, event_id=names, verbose="error"))
    result = bispec.evaluate(people, features="time", classifier="knn")
    assert result["intervals"]["count"] == 8 and result["intervals"]["uar"]["low"] < 0.5
    assert result["cv"] == ("groups:file" if his_id == "same" else "subjects:5")


def people(his_ids):
    """Runs of two classes in turn, with a stim channel that marks each second of them."""
    import mne

    rng = np.random.default_rng(0)
    raws = []
    for his_id in his_ids:
        samples = rng.normal(size=(3, 3000)) * 1e-5
        samples[2] = 0
        samples[2, 100:2900:100] = np.arange(28) // 2 % 2 + 1
        info = mne.create_info(["C3", "C4", "STI"], 100, ["eeg", "eeg", "stim"])
        info["subject_info"] = {"his_id": his_id}
        raws.append(mne.io.RawArray(samples, info, verbose="error"))
    return raws


def test_a_raw_keeps_its_subject_unless_the_call_names_them(tmp_path):
    (recipe := tmp_path / "cues.toml").write_text(
        '[segments]\nkind = "events"\n[[features]]\nkind = "time"\n'
    )
    raws = people(["ann", "ann", "bo"])
    assert bispec.extract_table(raws, recipe).subjects == ["ann"] * 56 + ["bo"] * 28
    named = bispec.extract_table(raws, recipe, subjects=[1, 2, 2])
    assert named.subjects == ["1"] * 28 + ["2"] * 56
    result = bispec.evaluate(raws, recipe, subjects="ann", sessions=["a", "b", "b"], cv="sessions")
    assert result["intervals"]["count"] == 2
    with pytest.raises(ValueError, match="2 names, and there are 3"):
        bispec.evaluate(raws, recipe, subjects=["a", "b"])


def test_overlapping_epochs_keep_their_times_and_leak_nothing():
    import mne

    rng = np.random.default_rng(0)
    raw = mne.io.RawArray(rng.normal(size=(4, 40_000)), mne.create_info(4, 100, "eeg"), verbose=0)
    # Four epochs of each stretch share most of their samples, and its random class.
    starts = np.add.outer(np.arange(100, 39_000, 500), [0, 10, 20, 30]).ravel()
    codes = np.repeat(rng.integers(1, 3, len(starts) // 4), 4)
    events = np.column_stack([starts, np.zeros_like(starts), codes])
    epochs = mne.Epochs(raw, events, None, 0, 3, None, verbose="error")
    assert bispec.extract_table(epochs, features="time").ids[1].endswith("#t=1.100,4.110")
    for cv in [None, "kfold:5", "loo"]:
        assert bispec.evaluate(epochs, features="time", classifier="knn", cv=cv)["uar"] < 0.65


def test_a_model_does_not_predict_from_a_bad_channel_unasked(tmp_path):
    (recipe := tmp_path / "cues.toml").write_text(
        '[segments]\nkind = "events"\n[[features]]\nkind = "time"\n'
    )
    *training, new = people(["ann", "bo", "cy"])
    model = bispec.train(training, recipe)
    new.info["bads"] = ["C4"]
    with pytest.raises(ValueError, match="marks as bad: C4"):
        model.predict(new)
    assert len(model.predict(new, channels=["C3", "C4"])) == 28


def test_epochs_give_what_their_cues_do(raw, path):
    import mne

    epochs = mne.Epochs(raw, event_id=["T1", "T2"], tmin=-1, tmax=4, baseline=None, verbose="error")
    cut = bispec.extract_table([epochs], "imagery")
    whole = bispec.extract_table(path, "imagery", classes=["T1", "T2"])
    assert list(cut.labels) == list(whole.labels)
    np.testing.assert_allclose(cut.values, whole.values, atol=1e-3 * whole.values.max())
