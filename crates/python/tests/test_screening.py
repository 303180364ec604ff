"""Thresholds, abstaining, explanations and the scoring of a trained model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, recall_score

import bispec


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def patients(first, count):
    rng = np.random.default_rng(first)
    ill = np.arange(10 * count) % 5 == 0
    frame = pd.DataFrame(rng.standard_normal((len(ill), 5)), columns=["marker", *"abcd"])
    frame["marker"] += 2 * ill
    frame["label"] = np.where(ill, "ill", "well")
    frame["subject"] = [f"p{first + row // 10}" for row in range(len(ill))]
    frame.to_csv(f"from{first}.csv", index=False)
    return f"from{first}.csv"


def test_a_threshold_is_chosen_saved_and_validated(tmp_path):
    model = bispec.train(patients(0, 80), positive="ill", sensitivity=0.95)
    model.save(tmp_path / "m.json")
    assert bispec.load_model(tmp_path / "m.json").operating_point == model.operating_point

    result = bispec.evaluate(tmp_path / "m.json", patients(100, 80), abstain=0.7)
    rows = result.held_out()
    sensitivity = recall_score(rows.label, rows.predicted, pos_label="ill")
    assert result["operating_point"]["sensitivity"]["value"] == pytest.approx(sensitivity)
    assert sensitivity > 0.88
    precision = average_precision_score(rows.label == "ill", rows.ill)
    assert result["per_class"][0]["average_precision"] == pytest.approx(precision)
    assert result["trustworthy"] and result["abstention"]["answered"]["value"] < 0.9
    assert 1 - rows.abstained.mean() == pytest.approx(result["abstention"]["answered"]["value"])
    assert not bispec.evaluate(model, patients(0, 80))["trustworthy"]


@pytest.mark.filterwarnings("ignore:Unlike the training")
def test_decisions_abstain_and_explain():
    model = bispec.train(patients(0, 40))
    decisions = model.predict(patients(50, 5), abstain=0.8, explain=True)
    assert {None, "well"} <= {row["label"] for row in decisions}
    first = [row["explanation"]["features"][0]["name"] for row in decisions if row["label"]]
    assert set(first) == {"marker"}


def test_mistaken_requests_are_refused():
    with pytest.raises(ValueError, match="positive class"):
        bispec.train(patients(0, 10), sensitivity=0.9)
    with pytest.raises(ValueError, match="from 0 to 1"):
        bispec.evaluate(patients(0, 10), abstain=80)
    with pytest.raises(TypeError, match="its own recipe"):
        bispec.evaluate(bispec.train(patients(0, 10)), patients(20, 10), classifier="knn")


def test_a_reports_plots_are_saved(tmp_path):
    bispec.evaluate(patients(0, 10)).save(tmp_path / "r.html")
    written = bispec.figures(tmp_path / "r.html", tmp_path / "plots")
    assert sorted(written) == sorted(map(str, (tmp_path / "plots").glob("*.svg")))
    assert any("precision-against-recall" in path for path in written)
