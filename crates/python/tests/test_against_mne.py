"""Random recordings that MNE and MNE-BIDS write read back as they do in MNE, and so do our results."""

import datetime

import numpy as np
import pytest

import bispec

pytestmark = [pytest.mark.data, pytest.mark.filterwarnings("ignore")]
ENDINGS = {"EDF": ".edf", "BDF": ".bdf", "BrainVision": ".vhdr", "EEGLAB": ".set"}
EEG = ["Fz", "C3", "Cz", "C4", "Pz"]
CUES = '[segments]\nkind = "events"\nbefore = 0\nafter = 1\n[[features]]\nkind = "time"\n'


def random_raw(seed, with_trigger):
    """Two runs end to end, with cues, a bad span, a bad channel and a start within a second."""
    import mne

    rng = np.random.default_rng(seed)
    rate = int(rng.choice([100, 128, 250, 500]))
    names, kinds = [*EEG, "VEOG", "Resp"], ["eeg"] * len(EEG) + ["eog", "misc"]
    if with_trigger:
        names, kinds = [*names, "Trigger"], [*kinds, "stim"]
    runs = []
    for seconds in rng.integers(20, 30, size=2):
        samples = rng.normal(size=(len(names), seconds * rate)) * 2e-5
        samples[names.index("Resp")] *= 1e4
        cues = np.arange(rate, (seconds - 3) * rate, 2 * rate) + rng.integers(rate // 2)
        codes = rng.integers(1, 3, size=len(cues))
        if with_trigger:
            samples[-1] = 0
            for offset in range(3):
                samples[-1, cues + offset] = codes
        raw = mne.io.RawArray(samples, mne.create_info(names, rate, kinds))
        if not with_trigger:
            raw.annotations.append(cues / rate, 0, np.array(["left", "right"])[codes - 1])
            # This one's window would span the join.
            raw.annotations.append(seconds - 0.5 if not runs else 0.25, 0, "left")
        raw.annotations.append(rng.integers(4, 12) + 0.5, 2, "BAD_movement")
        runs.append(raw)
    raw = mne.concatenate_raws(runs)
    microseconds = int(rng.integers(1, 1000)) * 1000
    raw.set_meas_date(datetime.datetime(2021, 3, 4, 23, 59, 50, microseconds, datetime.UTC))
    raw.info["bads"] = [str(rng.choice(EEG))]
    return raw


def written(raw, form, is_bids, folder):
    """The path of the recording as it is saved, and what MNE reads from that."""
    import mne
    import mne_bids

    if not is_bids:
        path = folder / f"recording{ENDINGS[form]}"
        raw.export(path)
        return path, mne.io.read_raw(path, preload=True)
    place = mne_bids.BIDSPath(subject="01", task="a", datatype="eeg", root=folder / "bids")
    # With no `events`, MNE-BIDS lists the annotations alone.
    place = mne_bids.write_raw_bids(raw, place, format=form, allow_preload=True)
    return place.fpath, mne_bids.read_raw_bids(place).load_data()


def cues_of(theirs, original, with_trigger):
    """The time and label of each epoch of a second that MNE keeps."""
    import mne

    texts = [text.removeprefix("Comment/") for text in theirs.annotations.description]
    notes = theirs.annotations
    theirs = theirs.copy().set_annotations(
        mne.Annotations(notes.onset, notes.duration, texts, notes.orig_time)
    )
    rate = theirs.info["sfreq"]
    if with_trigger:
        # MNE misreads the codes in its own BDF, so they are taken from before the export.
        events, names = mne.find_events(original), {"1": 1, "2": 2}
    else:
        events, names = mne.events_from_annotations(theirs, {"left": 1, "right": 2})
    kept = mne.Epochs(theirs, events, names, 0, 1 - 1 / rate, None, preload=True).events
    label = {code: name for name, code in names.items()}
    return kept[:, 0] / rate, [label[code] for code in kept[:, 2]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("with_trigger", [False, True])
@pytest.mark.parametrize("is_bids", [False, True])
@pytest.mark.parametrize("form", ENDINGS)
def test_samples_channels_and_times_are_mnes(form, is_bids, with_trigger, seed, tmp_path, command):
    import mne
    import mne_bids

    mne.set_log_level("error")
    raw = random_raw(seed, with_trigger)
    path, theirs = written(raw, form, is_bids, tmp_path)
    rate = theirs.info["sfreq"]

    ours = bispec.read(path)
    assert [channel.name for channel in ours.channels] == theirs.ch_names
    assert ours.rate == rate
    signals = [theirs.ch_names.index(name) for name in [*EEG, "VEOG"]]
    np.testing.assert_allclose(ours.samples[signals], theirs.get_data()[signals], atol=1e-12)

    (recipe := tmp_path / "cues.toml").write_text(CUES)
    times, labels = cues_of(theirs, raw, with_trigger)
    for data in [path, theirs] if form == "EDF" or not with_trigger else [path]:
        table = bispec.extract_table(data, recipe)
        starts = [float(row.split("#t=")[1].split(",")[0]) for row in table.ids]
        np.testing.assert_allclose(starts, times, atol=0.6 / rate)
        assert [label.removeprefix("Comment/") for label in table.labels] == labels
        if is_bids:
            measured = {column.split(".")[0] for column in table.columns}
            assert measured == set(EEG) - set(raw.info["bads"])

    bispec.train(path, recipe).save(model := tmp_path / "model.json")
    command("predict", model, path, "-o", events := tmp_path / "predicted.tsv")
    command("predict", model, path, "-o", notes := tmp_path / "predicted.edf")
    read_back = mne_bids.events_file_to_annotation_kwargs(events)["onset"]
    np.testing.assert_allclose(read_back, times, atol=0.6 / rate)
    read_back = mne.read_annotations(notes)
    are_classes = read_back.description != "unfamiliar input"
    np.testing.assert_allclose(read_back.onset[are_classes], times, atol=0.6 / rate)


@pytest.mark.parametrize("seed", range(3))
def test_wfdb_records_and_our_annotations_read_as_in_wfdb(seed, tmp_path, command):
    import wfdb

    rng = np.random.default_rng(seed)
    rate = int(rng.choice([128, 250, 360]))
    samples = rng.normal(size=(40 * rate, 3))
    samples[5 * rate : 6 * rate] = np.nan
    units, form = ["mV", "uV", "mmHg"], ["16", "212", "24"][seed]
    start = datetime.datetime(2021, 3, 4, 23, 59, 50, 250_000)
    folder = {"write_dir": str(tmp_path)}
    wfdb.wrsamp(
        "r", rate, units, ["I", "II", "BP"], samples, fmt=[form] * 3, base_datetime=start, **folder
    )
    cues = np.arange(8 * rate, 38 * rate, 2 * rate) + rng.integers(rate)
    wfdb.wrann("r", "atr", cues, list(rng.choice(["N", "V"], len(cues))), **folder)

    ours = bispec.read(path := tmp_path / "r.hea")
    theirs = wfdb.rdrecord(str(tmp_path / "r")).p_signal * [1e-3, 1e-6, 1]
    np.testing.assert_allclose(ours.samples, theirs.T, rtol=1e-9)
    np.testing.assert_allclose([note.onset for note in ours.annotations], cues / rate)

    (recipe := tmp_path / "cues.toml").write_text(CUES)
    bispec.train(path, recipe).save(model := tmp_path / "model.json")
    command("predict", model, path, "-o", tmp_path / "predicted.atr")
    read_back = wfdb.rdann(str(tmp_path / "predicted"), "atr")
    assert read_back.fs == rate
    marks = zip(read_back.sample, read_back.symbol, read_back.aux_note, strict=True)
    assert [at for at, symbol, note in marks if symbol != '"' and note != "(?"] == list(cues)
