import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bispec
from bispec.sklearn import FeatureExtractor

PATTERN = "{label}/{subject}_*"


def test_scores_and_findings_are_the_commands(corpus, command):
    words = [
        corpus,
        "--recipe",
        "paper-entire",
        "--pattern",
        PATTERN,
        "--cv",
        "kfold:3",
        "--seed",
        "4",
    ]
    options = {"pattern": PATTERN, "cv": "kfold:3", "seed": 4}
    assert bispec.evaluate(corpus, "paper-entire", **options) == command("evaluate", *words)
    findings = bispec.audit(corpus, "paper-entire", **options)
    assert findings == command("audit", *words)["findings"]
    assert "subject-overlap" in [finding["code"] for finding in findings]


def test_a_table_of_arrays_is_scored_with_subjects_held_out():
    labels, noise = np.arange(60) % 2, np.random.default_rng(0).normal(size=(60, 3))
    table = bispec.Table(noise + 9 * labels[:, None], labels, subjects=np.arange(60) // 10)
    result = bispec.evaluate(table, classifier="svm")
    assert (result["cv"], result["uar"], result["classes"]) == ("subjects:5", 1, ["0", "1"])
    assert (
        bispec.evaluate(table, test=bispec.Table(9 * labels[:, None] - noise, 1 - labels))["uar"]
        == 0
    )
    with pytest.raises(ValueError, match="labels"):
        bispec.evaluate(bispec.Table(noise, labels[1:]))


def test_the_stress_test_is_the_commands(corpus, command):
    ours = bispec.evaluate(corpus, pattern=PATTERN, stress=True, augment=1)
    assert ours == command("evaluate", corpus, "--pattern", PATTERN, "--stress", "--augment", "1")
    assert [row["kind"] for row in ours["stress"][:2]] == ["clean", "splice"]


def test_a_list_of_tables_is_several_corpora():
    rng, codes = np.random.default_rng(0), np.arange(40) % 2

    def table(*names):
        values = 9 * codes[:, None] + rng.normal(size=(40, 2))
        return bispec.Table(values, np.array(names)[codes], np.arange(40) // 8)

    tables = [table("anger", "joy"), table("Angry", "happy"), table("ANG", "joy")]
    result = bispec.evaluate(tables, map={"joy": "happy"})
    assert [(own["test"], own["uar"]) for own in result["tests"]] == [
        (f"table {index}", 1) for index in range(3)
    ]
    assert len(bispec.evaluate(tables[0], test=tables[1:], map={"joy": "happy"})["tests"]) == 2
    with pytest.raises(ValueError, match="map="):
        bispec.evaluate(tables[:2])


def test_models_pass_between_python_and_the_command(corpus, voices, command, tmp_path):
    command("train", corpus, "-o", tmp_path / "theirs.json")
    bispec.train(corpus, "speech").save(tmp_path / "ours.json")
    assert (tmp_path / "ours.json").read_bytes() == (tmp_path / "theirs.json").read_bytes()
    model = pickle.loads(pickle.dumps(bispec.load_model(tmp_path / "theirs.json")))
    predictions = model.predict(corpus)
    assert predictions == command("predict", tmp_path / "ours.json", corpus)
    x = voices[predictions[0]["id"]]
    assert (
        model.predict(np.c_[x, x] / 32768, rate=8000)[0]["probabilities"]
        == predictions[0]["probabilities"]
    )
    with pytest.raises(TypeError, match="32768"):
        model.predict(x, rate=8000)
    with pytest.raises(OSError, match="cannot be written"):
        model.save(tmp_path)


def test_saving_never_replaces_a_recording(corpus):
    with pytest.raises(ValueError, match="only an earlier model"):
        bispec.train(corpus, "paper-entire").save(corpus / "low/s1_1.wav")


def test_data_frames_are_read_by_name(tmp_path):
    rng = np.random.default_rng(0)
    frames = [
        pd.DataFrame(rng.normal(size=(500, 2)) * [[1, 9], [9, 1]][i % 2], columns=["C3", "C4"])
        for i in range(20)
    ]
    for i, frame in enumerate(frames):
        (tmp_path / "ab"[i % 2]).mkdir(exist_ok=True)
        frame.to_csv(tmp_path / "ab"[i % 2] / f"{i}.csv", index=False)
    model = bispec.train(tmp_path, features="time", rate=100)
    assert model.predict(frames[0][["C4", "C3"]], 100) == model.predict(frames[0].to_numpy(), 100)
    assert [
        row["label"] for row in model.predict([tmp_path / "a/0.csv", tmp_path / "b/1.csv"], 100)
    ] == ["a", "b"]

    frame = pd.DataFrame({"x": [1.5, 2, 3], "Subject": [1, None, 2]}).convert_dtypes()
    assert bispec.Table(frame[["x"]], [b"a", "nan", np.float32("nan")], frame.Subject).subjects == [
        "1",
        "",
        "2",
    ]
    with pytest.raises(ValueError, match="subjects="):
        bispec.Table(frame.fillna(3))


def test_an_edited_table_no_longer_claims_its_recipe(corpus):
    table = bispec.extract_table(corpus, "paper-entire")
    table.values[:, 0] *= 1000
    with pytest.raises(ValueError, match="cannot be measured alike"):
        bispec.train(table).predict(corpus)


def test_the_transformer_works_in_a_parallel_search(voices):
    X = [x[: 3000 + 7 * i] / 32768 for i, x in enumerate(voices.values())]
    y = [name.split("/")[0] for name in voices]
    steps = make_pipeline(FeatureExtractor(8000), StandardScaler(), LogisticRegression())
    grid = {"featureextractor__recipe": ["paper-entire", "speech"]}
    search = pickle.loads(pickle.dumps(GridSearchCV(steps, grid, cv=2, n_jobs=2).fit(X, y)))
    assert list(search.predict(X)) == y
    extractor = FeatureExtractor(8000, "paper-entire")
    assert extractor.get_feature_names_out()[0] == "amp"
    assert np.array_equal(extractor.transform(X)[5], bispec.extract(X[5], 8000, "paper-entire"))
    with pytest.raises(ValueError, match="one row each"):
        FeatureExtractor(8000, "emg").transform([X[0]])
    assert len(FeatureExtractor(8000, "emg").transform([X[0][:2000], X[1][:900]])) == 2


def test_dask_gives_the_commands_model_and_table(corpus, command, tmp_path):
    example = Path(__file__).parents[1] / "examples/dask_train.py"
    outputs = [tmp_path / "dask.json", "--table", tmp_path / "dask.csv"]
    call = [sys.executable, example, corpus, "speech", *outputs, "--shards", "5"]
    subprocess.run(call, check=True)
    command("train", corpus, "-o", tmp_path / "one.json")
    command("extract", corpus, "-o", tmp_path / "one.csv")
    assert json.loads((tmp_path / "dask.json").read_text())["recipe"]["augment"]["copies"] > 0
    for ending in ["json", "csv"]:
        assert (tmp_path / f"dask.{ending}").read_text() == (tmp_path / f"one.{ending}").read_text()


def test_long_speech_is_cut_into_utterances(corpus, voices):
    model = bispec.train(corpus)
    pause = np.zeros(88_000)
    talk = np.concatenate([pause, next(iter(voices.values())) / 32768, pause])
    with pytest.warns(UserWarning, match="each utterance|Unlike the training"):
        cut = model.predict(talk, rate=8000)
    assert [round(row["start"]) for row in cut] == [11]
    with pytest.warns(UserWarning, match="Unlike the training"):
        whole = model.predict(talk, rate=8000, utterances=False)
    assert "start" not in whole[0]


@pytest.mark.parametrize(
    "other", [{"per_subject": True}, {"episodes": True}, {"utterances": False}, {"timeline": True}]
)
def test_python_refuses_what_the_command_refuses(corpus, tmp_path, other):
    model = bispec.train(corpus, "paper-entire")
    with pytest.raises(ValueError, match="cannot go with"):
        model.predict(corpus, save_utterances=tmp_path / "clips", **other)
    assert not (tmp_path / "clips").exists()
