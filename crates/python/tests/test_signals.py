import multiprocessing
import os
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import bispec

NOISE = np.random.default_rng(0).exponential(size=(3, 2000))


def spectra(x):
    frames = np.lib.stride_tricks.sliding_window_view(x, 32)[::16]
    return np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * np.hamming(32))


@pytest.mark.parametrize("x", [NOISE[0], NOISE, NOISE.T])
def test_spectra_follow_their_definitions(x):
    X, Y, Z = (spectra(NOISE[i if x.ndim == 2 else 0]) for i in range(3))
    expected, divisor = np.zeros((17, 17), complex), np.ones((17, 17))
    for k, m in [(a, b) for a in range(1, 17) for b in range(1, 17 - a)]:
        pair = X[:, k] * Y[:, m]
        expected[k, m] = np.mean(pair * Z[:, k + m].conj())
        divisor[k, m] = np.sqrt(np.mean(abs(pair) ** 2) * np.mean(abs(Z[:, k + m]) ** 2))
    found = bispec.bispectrum(x, rate=1000, frame_seconds=0.032, precision="f64")
    np.testing.assert_allclose(found.values, expected, atol=1e-10)
    assert found.frames == len(X) and found.frequencies[-1] == 500
    np.testing.assert_allclose(
        bispec.bicoherence(x, 1000, frame_seconds=0.032).values, abs(expected) / divisor, atol=1e-5
    )


def test_any_array_gives_what_its_file_does(voices, corpus):
    table = bispec.extract_table(corpus / "low/s1_1.wav", "paper-entire")
    integers, recording = voices["low/s1_1.wav"], bispec.read(corpus / "low/s1_1.wav")
    x = integers / 32768
    assert recording.rate == 8000 and np.array_equal(recording.samples, x)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1)
    for form in [
        x,
        x.astype(">f4"),
        np.repeat(x, 3)[::3],
        x[::-1].copy()[::-1],
        list(x),
        x[:, None],
        np.c_[x, x],
        unaligned,
    ]:
        assert np.array_equal(
            bispec.extract(form, rate=8000, recipe="paper-entire"), table.values[0]
        )
    assert bispec.feature_names(8000, "paper-entire") == table.columns
    assert np.array_equal(
        bispec.extract(integers, np.int64(8000)), bispec.extract(x * 32768, 8000, "speech")
    )


def test_windows_and_channels_give_rows_and_names():
    rows = bispec.extract(NOISE, 1000, "emg", channels=["a", "b", "c"])
    names = bispec.feature_names(1000, "emg", channels=["a", "b", "c"])
    assert rows.shape == (8, len(names))
    assert rows[1, names.index("b.emg.mav")] == pytest.approx(NOISE[1, 250:500].mean())
    assert bispec.extract_table(NOISE, "emg", rate=1000).ids[1] == "signal 0#t=0.250,0.500"
    wide = bispec.extract(
        NOISE[0].reshape(50, 40), 100, features="time", channels=np.arange(50).astype(str)
    )
    assert wide[10] == pytest.approx(NOISE[0, 40:80].mean())


@pytest.mark.parametrize(
    ("x", "options", "error", "words"),
    [
        (np.zeros(4000), {}, ValueError, "silent"),
        ([np.nan] * 4000, {}, ValueError, "silent"),
        (np.arange(9), {}, ValueError, "too short"),
        ([], {}, ValueError, "shape"),
        (np.ones((2, 2, 2, 900)), {}, ValueError, "shape"),
        (NOISE[0] * 1j, {}, TypeError, "complex"),
        (np.ma.masked_greater(NOISE[0], 2), {}, ValueError, "masked"),
        (NOISE[0], {"rate": -1}, ValueError, "above 0"),
        (NOISE[0], {"rate": None}, TypeError, "rate="),
        (NOISE, {}, ValueError, "several clips"),
        (
            np.r_[NOISE[0], np.zeros(2000)],
            {"recipe": "emg", "features": "bispectrum"},
            ValueError,
            "extract_table",
        ),
        (NOISE[0], {"features": ["time"]}, TypeError, "features must be str"),
        (NOISE[0], {"recipe": "paper-entir"}, ValueError, "paper-entire"),
        (NOISE[0], {"resampel": 4000}, TypeError, "resample"),
    ],
)
def test_mistakes_are_ordinary_exceptions(x, options, error, words):
    with pytest.raises(error, match=words):
        bispec.extract(x, **{"rate": 8000, "recipe": "paper-entire", **options})


def test_files_that_cannot_be_read_are_named(tmp_path):
    with pytest.raises(FileNotFoundError):
        bispec.read(tmp_path / "a.wav")
    (tmp_path / "a.wav").touch()
    with pytest.raises(ValueError, match="a.wav: empty"):
        bispec.read(tmp_path / "a.wav")


def test_the_gil_is_released():
    x, settings = np.tile(NOISE[0], 500), '{"frame_seconds": 2}'
    worker = threading.Thread(target=bispec._native.higher_order, args=([x], 1000, settings, True))
    interval = sys.getswitchinterval()
    # With no forced switches, start() returns before the call does only if that lets go of the GIL.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert worker.is_alive()
    finally:
        sys.setswitchinterval(interval)
    worker.join()


@pytest.mark.skipif(os.name != "posix", reason="there is no fork")
def test_a_forked_process_can_work():
    before = bispec.extract(NOISE[0], 1000)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(bispec.extract, (NOISE[0], 1000)).get(60), before)


@pytest.mark.data
def test_real_biosignals_read():
    record = bispec.read(Path(os.environ["BISPEC_DATA"]) / "mitdb/114.hea", channels=["MLII"])
    assert record.samples.shape == (650_000,) and record.channels[0].unit == "V"
    assert sum(mark.text == "V" for mark in record.annotations) == 43
