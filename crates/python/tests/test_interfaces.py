"""Epochs, flickering lights and live cues."""

import importlib.util
import itertools
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.io import savemat
from scipy.linalg import subspace_angles

import bispec

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RATE = 128
NAMES = ["C3", "Cz", "C4"]


def recipe_with(tmp_path, features):
    path = tmp_path / "recipe.toml"
    path.write_text(f'[signal]\nchannels = "separate"\n[[features]]\n{features}')
    return path


def in_band(x, low, high):
    hertz = np.fft.rfftfreq(x.shape[-1], 1 / RATE)
    return np.fft.irfft(np.fft.rfft(x) * ((low <= hertz) & (hertz < high)), x.shape[-1])


def test_a_bands_covariance_is_that_of_the_signal_in_the_band(tmp_path):
    x = np.random.default_rng(0).normal(size=(3, 301))
    recipe = recipe_with(tmp_path, 'kind = "covariance"\nbands = { a = [8, 13], b = [13, 30] }')
    expected = [np.cov(in_band(x, *band))[np.triu_indices(3)] for band in [(8, 13), (13, 30)]]
    np.testing.assert_allclose(np.ravel(bispec.extract(x, RATE, recipe)), np.ravel(expected))


def test_a_lights_score_is_the_weighted_canonical_correlation(tmp_path):
    time = np.arange(385) / RATE
    x = np.random.default_rng(0).normal(size=(4, 385))
    x[1] += np.sin(2 * np.pi * 13.7 * time)

    def score(hertz):
        waves = np.array(
            [f(2 * np.pi * hertz * k * time) for k in (1, 2, 3) for f in (np.sin, np.cos)]
        )
        waves -= waves.mean(axis=1, keepdims=True)
        angles = [subspace_angles(in_band(x, 8 * k - 2, 57.6).T, waves.T) for k in range(1, 6)]
        return np.log(np.cos(np.min(angles, axis=1)) ** 2 @ (np.arange(1, 6) ** -1.25 + 0.25))

    around = np.mean([score(13.7 + offset) for offset in (-1, -0.5, 0.5, 1)])
    found = bispec.extract(x, RATE, recipe_with(tmp_path, 'kind = "ssvep"\nfrequencies = [13.7]'))
    np.testing.assert_allclose(np.ravel(found), [score(13.7), score(13.7) - around, 1])


def test_epochs_are_cut_from_their_own_time_zero(tmp_path):
    epochs = np.random.default_rng(0).normal(size=(12, 3, 5 * RATE))
    common = {"sfreq": RATE, "y": np.arange(12) % 2}
    np.savez(tmp_path / "plain.npz", X=epochs[:, :, RATE:], **common)
    np.savez(tmp_path / "early.npz", X=epochs, tmin=-1.0, **common)
    savemat(
        tmp_path / "timed.mat", {"X": epochs, "times": 1000 * (np.arange(640) / RATE - 1), **common}
    )
    plain, early, timed = (
        bispec.extract_table(tmp_path / name, "imagery")
        for name in ["plain.npz", "early.npz", "timed.mat"]
    )
    assert list(plain.labels) == ["0", "1"] * 6
    np.testing.assert_allclose(early.values, timed.values)
    np.testing.assert_allclose(early.values, plain.values, atol=1e-3)

    recipe = tmp_path / "listed.toml"
    recipe.write_text(
        '[segments]\nkind = "events"\nbefore = 0\nlabels = { up = ["1"] }\n[[features]]\nkind = "time"'
    )
    assert list(bispec.extract_table(tmp_path / "plain.npz", recipe).labels) == ["up"] * 6

    np.savez(tmp_path / "short.npz", X=epochs[:, :, : RATE // 2], **common)
    with pytest.raises(ValueError, match="within the trial"):
        bispec.extract_table(tmp_path / "short.npz", "erp")


@pytest.fixture
def oddball(tmp_path):
    """A model, a signal with a column of markers, and the decisions on that as a file."""
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=(60 * RATE, 3)), np.zeros(60 * RATE)])
    for start in range(RATE, 57 * RATE, 70):
        rows[start, 3] = rng.integers(1, 3)
        rows[start + 30 : start + 45, 1] += 2 * rows[start, 3]
    path = tmp_path / "run.csv"
    np.savetxt(path, rows, delimiter=",", header="C3,Cz,C4,Marker", comments="")
    model = bispec.train(path, "erp", rate=RATE)
    return model, rows, summary(model.predict(path, RATE))


def summary(decisions):
    return [(row["time"], row["cue"], row["label"]) for row in decisions]


def test_a_trigger_channel_is_decided_on_as_soon_as_its_epoch_is_complete(oddball):
    model, rows, expected = oddball
    stream = model.stream(RATE, [*NAMES, "STI 014"])
    decisions = []
    for frame in rows:
        for decision in stream.push(frame):
            assert stream.seconds - decision["end"] <= stream.delay + 0.01
            decisions.append(decision)
    assert summary(decisions) == expected


def test_cues_may_come_early_or_late(oddball):
    model, rows, expected = oddball
    for lateness in (-3, 9):
        stream = model.stream(RATE)
        cues = [(time, text) for time, text, _ in expected]
        decisions = []
        for block in np.split(rows[:, :3], 120):
            decisions += stream.push(block)
            while cues and cues[0][0] + lateness <= stream.seconds:
                time, text = cues.pop(0)
                decisions += stream.cue(text, round(time * RATE) / RATE)
        for time, text in cues:
            decisions += stream.cue(text, round(time * RATE) / RATE)
        assert summary(decisions) == expected
    with pytest.warns(UserWarning, match="late"):
        assert not stream.cue(1, 20.0)


def test_the_example_follows_two_inlets(oddball):
    model, rows, expected = oddball
    path = Path(__file__).parents[1] / "examples/lsl_decisions.py"
    spec = importlib.util.spec_from_file_location("lsl_decisions", path)
    example = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(example)

    stamps = 5000 + np.arange(len(rows)) / RATE
    chunks = np.split(np.arange(len(rows)), 640)
    info = SimpleNamespace(nominal_srate=lambda: RATE, get_channel_labels=lambda: NAMES)
    signal = ((rows[chunk, :3].tolist(), stamps[chunk].tolist()) for chunk in chunks)
    marked = (chunk[rows[chunk, 3] > 0] for chunk in chunks)
    markers = ((rows[at, 3:].tolist(), stamps[at].tolist()) for at in marked)
    decisions = example.decisions(
        model,
        SimpleNamespace(info=lambda: info, pull_chunk=lambda timeout: next(signal)),
        SimpleNamespace(pull_chunk=lambda: next(markers)),
    )
    assert summary(itertools.islice(decisions, len(expected))) == expected


def test_many_lights_with_decimal_frequencies_are_classes(tmp_path):
    lights = np.tile(np.arange(8, 14, 0.25), 5)
    waves = np.sin(2 * np.pi * lights[:, None, None] * np.arange(4 * RATE) / RATE)
    # At this strength, the light with the highest score is the right one in 96% of trials.
    epochs = 0.3 * waves + np.random.default_rng(0).normal(size=(len(lights), 3, 4 * RATE))
    np.savez(tmp_path / "lights.npz", X=epochs, y=lights, sfreq=RATE)
    result = bispec.evaluate(tmp_path / "lights.npz", "ssvep")
    assert "8.25" in result["classes"] and result["uar"] > 0.85
