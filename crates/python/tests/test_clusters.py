import pandas as pd
import pytest

import bispec


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"seed": 3}, ["--seed", "3"]),
        ({"method": "hierarchical", "k": 3}, ["--method", "hierarchical", "-k", "3"]),
        ({"linkage": "single"}, ["--linkage", "single"]),
    ],
)
def test_the_result_is_the_commands(corpus, command, keywords, words):
    found = bispec.cluster(corpus, features="time", **keywords)
    assert found == command("cluster", corpus, "--features", "time", *words)


def test_the_list_and_the_report_are_saved(corpus, tmp_path):
    found = bispec.cluster(corpus, features="time")
    found.save(tmp_path / "clusters.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "clusters.csv"), found.to_frame())
    found.save(tmp_path / "clusters.html")
    strangest = found["anomalies"][0]
    title = f"Strange ({strangest['score']:.2f}): {strangest['recording']}"
    assert title in (tmp_path / "clusters.html").read_text(encoding="utf-8")

    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    with pytest.raises((OSError, ValueError), match=r"mine\.csv"):
        found.save(tmp_path / "mine.csv")
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"


def test_wrong_settings_are_refused(corpus):
    with pytest.raises(TypeError, match="no linkage"):
        bispec.cluster(corpus, method="kmeans", linkage="ward")
    with pytest.raises(ValueError, match="nearest"):
        bispec.cluster(corpus, linkage="nearest")
    with pytest.raises(ValueError, match="at least 1"):
        bispec.cluster(corpus, k=0)
