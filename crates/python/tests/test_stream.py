import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import bispec
from bispec.sklearn import RecipeClassifier

RATE = 500


def arm(seed, gesture, seconds=4):
    """Frames by two channels, of which the gesture's is the stronger."""
    gains = [1, 0.3] if gesture == "left" else [0.3, 1]
    return np.random.default_rng(seed).normal(size=(seconds * RATE, 2)) * gains


@pytest.fixture(scope="module")
def model():
    y = ["left", "right"] * 6
    X = [arm(seed, gesture) for seed, gesture in enumerate(y)]
    classifier = RecipeClassifier("emg", RATE, channels=["inner", "outer"])
    return classifier.fit(X, y, groups=np.arange(12) // 2).model_


@pytest.mark.filterwarnings("ignore:Unlike")
def test_blocks_from_a_devices_callback_give_the_signals_decisions(model):
    signal = np.concatenate([arm(20, "left"), arm(21, "right")]).astype(np.float32)
    blocks = queue.Queue()

    def device():
        for start in range(0, len(signal), 48):
            blocks.put(signal[start : start + 48].copy())
        blocks.put(None)

    threading.Thread(target=device).start()
    stream = model.stream(RATE)
    decisions = []
    while (block := blocks.get()) is not None:
        decisions += stream.push(block)
    assert stream.delay == 0
    assert stream.finish() == []
    assert [row["label"] for row in decisions] == ["left"] * 16 + ["right"] * 16
    whole = model.predict(signal, RATE)
    assert np.allclose(bispec.Decisions(decisions).to_frame()["p.left"], whole.to_frame()["p.left"])
    with pytest.raises(ValueError, match="finished"):
        stream.push(signal)


def test_channels_are_matched_by_name_and_gaps_are_told(model):
    stream = model.stream(RATE, ["outer", "clock", "inner"])
    block = np.insert(arm(20, "left", 1)[:, ::-1], 1, 7, axis=1)
    assert set(stream.push(block).to_frame().label) == {"left"}
    stream.skip(2)
    with pytest.warns(UserWarning, match="t=1.000,3.000"):
        assert stream.push(block)[0]["start"] == 3
    with pytest.raises(ValueError, match="frames by 3 channels"):
        stream.push(block.T)
    with pytest.raises(ValueError, match="allow_upsample="):
        model.stream(100)


@pytest.mark.filterwarnings("ignore")
def test_the_size_of_the_blocks_changes_nothing(model):
    signal = arm(22, "left", 12)
    signal[900, 0] = np.nan
    signal[2000:2700, 1] = 0.5
    signal[4000:4300, 0] = 0.5

    def decisions(size, rate):
        stream = model.stream(rate)
        blocks = np.split(signal, range(size, len(signal), size))
        return [row for block in blocks for row in stream.push(block)] + stream.finish()

    for rate in [RATE, 512, 500.371]:
        whole = decisions(len(signal), rate)
        assert len(whole) > 35
        assert whole[-1]["end"] == pytest.approx(len(signal) / rate, abs=0.25)
        assert decisions(1, rate) == decisions(173, rate) == whole


@pytest.mark.filterwarnings("ignore")
def test_several_threads_can_push_without_deadlock(model):
    stream = model.stream(RATE)
    with ThreadPoolExecutor(3) as threads:
        pushed = threads.map(lambda seed: stream.push(arm(seed, "left", 1)), range(600))
        assert sum(map(len, pushed)) == 2400


def test_a_channel_that_sticks_is_named(model):
    stream = model.stream(RATE)
    block = arm(23, "left")
    block[RATE:, 1] = 3
    with pytest.warns(UserWarning, match="flat or railed at 2.0 s: outer; nothing is decided"):
        assert len(stream.push(block)) == 4


@pytest.mark.filterwarnings("ignore:Unlike")
def test_a_data_frames_columns_are_matched_by_name(model):
    frame = pd.DataFrame(arm(20, "left"), columns=["inner", "outer"])
    decisions = model.stream(RATE).push(frame[["outer", "inner"]])
    assert {own["label"] for own in decisions} == {"left"}
    with pytest.raises(ValueError, match="no column 'inner'"):
        model.stream(RATE).push(frame.rename(columns={"inner": "a"}))
