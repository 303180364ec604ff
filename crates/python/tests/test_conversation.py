import wave

import numpy as np
import pytest

import bispec

RATE = 8000

# The call's buzzes lack the training clips' noise and offset.
pytestmark = pytest.mark.filterwarnings("ignore:.*training")


def channel(buzzes):
    x = np.zeros(12 * RATE)
    t = np.arange(RATE // 2) / RATE
    for second, pitch in buzzes:
        x[second * RATE :][: t.size] = 0.25 * (t * pitch % 1 - 0.5)
    return x


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    """Two channels with crosstalk, as an array and as a file."""
    first, second = channel([(1, 113), (5, 113), (9, 243)]), channel([(3, 243), (7, 243)])
    frames = np.round(32768 * np.column_stack([first + 0.1 * second, second + 0.1 * first]))
    path = tmp_path_factory.mktemp("call") / "call.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(frames.astype("<i2").tobytes())
    return frames.T / 32768, path


@pytest.fixture(scope="module")
def speech_model(corpus):
    return bispec.train(corpus, "speech")


def test_a_conversation_is_the_commands(call, speech_model, command, tmp_path):
    _, path = call
    speech_model.save(tmp_path / "model.json")
    found = bispec.conversation(path, model=speech_model)
    assert found == command("conversation", path, "--model", tmp_path / "model.json")
    assert list(found.to_frame()["speaker"]) == ["ch1", "ch2", "ch1", "ch2", "ch1"]
    assert "p.high" in found.to_frame()
    found.save(tmp_path / "page.html", audio=True)
    assert "<audio" in (tmp_path / "page.html").read_text()


def test_an_array_has_a_speaker_on_each_channel(call):
    samples, path = call
    of_array = bispec.conversation(samples, RATE, channels=["agent", "caller"])["summaries"]
    of_file = bispec.conversation(path, channels=["agent=ch1", "caller=ch2"])["summaries"]
    assert [summary["speaker"] for summary in of_array] == ["agent", "caller"]
    for key in ["seconds", "turns", "pitch", "arousal"]:
        assert of_array[0][key] == pytest.approx(of_file[0][key], rel=1e-4)


def test_turns_reach_predictions_and_tables(call, speech_model, tmp_path):
    _, path = call
    turns = tmp_path / "turns.csv"
    turns.write_text("start,end,speaker\n0,2,Ann\n2,4,Ben\n4,6,Ann\n6,8,Ben\n8,10,Ann\n")
    names = ["Ann", "Ben", "Ann", "Ben", "Ann"]
    assert [row["speaker"] for row in speech_model.predict(path, turns=turns)] == names
    assert list(bispec.extract_table(path, turns=turns).subjects) == names
    with pytest.raises(ValueError, match="too little"):
        bispec.conversation(path, voice={"Ann": short(tmp_path)})


def short(folder):
    path = folder / "short.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((32768 * channel([(1, 113)])).astype("<i2").tobytes())
    return path


def test_a_baseline_adapts_and_is_scored(corpus, speech_model):
    assert speech_model.adapt(corpus / "low" / "s0_0.wav", baseline="low").adapted
    scored = bispec.evaluate(corpus, "speech", adapt=2, baseline="low", cv="loso")
    assert scored["adaptation"]["baseline"] == "low"
    assert scored["adaptation"]["rows_adapted_on"] == 8


def test_contours_follow_the_pitch(call):
    samples, _ = call
    contours = bispec.contours(samples[0], RATE)
    assert contours["time"][925] == pytest.approx(9.25)
    assert contours["pitch_hz"][925] == pytest.approx(243, abs=1)
    assert np.isnan(contours["pitch_hz"][1100])
