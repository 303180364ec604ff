import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import bispec


def test_an_evaluation_is_a_dictionary_a_frame_and_a_report(corpus, tmp_path):
    result = bispec.evaluate(corpus, "paper-entire")
    assert pickle.loads(pickle.dumps(result)) == json.loads(json.dumps(result)) == result
    assert result.to_frame().recall.mean() == pytest.approx(result["uar"])
    rows = result.held_out()
    assert (rows.label == rows.predicted).mean() == pytest.approx(result["accuracy"])
    assert np.allclose(rows[["high", "low"]].sum(axis=1), 1)
    assert "&lt;svg" in result._repr_html_()
    result.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "bispec.evaluate(" in page and "--" not in page.partition("</style>")[2]
    (tmp_path / "mine.html").write_text("notes")
    with pytest.raises(ValueError, match="already exists"):
        result.save(tmp_path / "mine.html")


def test_tables_findings_and_couplings_become_frames(corpus):
    table = bispec.extract_table(corpus, "paper-entire")
    frame = table.to_frame()
    assert frame.index.names == ["id", "label", "subject"]
    assert np.array_equal(frame.values, table.values)
    findings = bispec.audit(table)
    assert list(findings.to_frame().code) == [own["code"] for own in findings]
    epochs = np.random.default_rng(0).normal(size=(10, 2, 100))
    found = bispec.pac(epochs, 100, [(1, 0)], (4, 6), (44, 45), surrogates=19)
    last = found.to_frame().iloc[-1]
    assert last.tolist() == [1, 0, 6, 44, found.values[0, 2, 0], found.p_values[0, 2, 0]]
    assert list(bispec.delay(epochs, 100).to_frame()) == ["seed", "target", "delay", "value"]


@pytest.mark.filterwarnings("ignore:Unlike")
def test_predictions_are_saved_as_the_command_saves_them(corpus, command, tmp_path):
    model = bispec.train(corpus, "paper-entire")
    model.save(tmp_path / "model.json")
    clip = corpus / "low/s0_0.wav"
    predictions = model.predict(clip, window=0.2)
    assert list(predictions.to_frame().start) == [0, 0.1, 0.2, 0.3]
    for ending in ["csv", "tsv", "edf", "atr", "TextGrid"]:
        predictions.save(tmp_path / f"ours.{ending}")
        theirs = tmp_path / f"theirs.{ending}"
        command("predict", tmp_path / "model.json", clip, "--window", "0.2", "-o", theirs)
        assert (tmp_path / f"ours.{ending}").read_bytes() == theirs.read_bytes()
    assert "Decisions" in predictions._repr_html_()
    with pytest.raises(ValueError, match="one whole recording"):
        model.predict(corpus).save(tmp_path / "all.edf")


def test_a_long_call_shows_progress_and_stops_on_ctrl_c(monkeypatch, capsys):
    monkeypatch.setenv("BISPEC_PROGRESS", "1")
    monkeypatch.setattr("bispec._progress.QUIET_SECONDS", 0)
    rng = np.random.default_rng(0)
    table = bispec.Table(
        rng.normal(size=(3000, 50)), rng.integers(0, 5, 3000), np.arange(3000) % 10
    )

    def interrupt():
        time.sleep(1)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background job starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        # This would take days.
        bispec.evaluate(table, classifier="boosting:rounds=10000", permutations=1000)
    assert "bispec: working" in capsys.readouterr().err
    assert bispec.evaluate(table, classifier="lda")["n"] == 3000


@pytest.mark.encoder
def test_shards_share_the_encoders_first_download(tmp_path):
    script = (
        "import bispec, numpy as np;"
        "features = 'whisper:model=openai/whisper-tiny,layers=[1]';"
        "print(len(bispec.extract(np.sin(np.arange(16000) / 9), 16000, features=features)))"
    )

    def start(**variables):
        inherited = {key: own for key, own in os.environ.items() if not key.endswith("HUB_CACHE")}
        environment = {**inherited, "HF_HOME": str(tmp_path), **variables}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", script], env=environment, text=True, **pipes)

    assert "HF_HUB_OFFLINE is set" in start(HF_HUB_OFFLINE="1").communicate()[1]
    assert not list(tmp_path.rglob("*.safetensors"))
    outputs = [shard.communicate() for shard in [start(), start(), start()]]
    assert [printed for printed, _ in outputs] == ["384\n"] * 3
    assert sum("151 of 151 MB" in progress for _, progress in outputs) == 1
    assert len(list(tmp_path.rglob("*.safetensors"))) == 1
    assert start(HF_HUB_OFFLINE="true").communicate()[0] == "384\n"
