import pickle

import numpy as np
import pytest

import bispec
from bispec.sklearn import RecipeClassifier

RECIPE = """
[modalities.left]
features = [{ kind = "contour" }]
[modalities.right]
features = [{ kind = "contour" }]
"""


def test_a_fused_model_saves_reloads_and_predicts(tmp_path):
    rng = np.random.default_rng(0)
    rows = ["left,right,label,subject"]
    for clip in range(64):
        for name, level in [("l", clip % 2), ("r", clip // 2 % 2)]:
            signal = np.c_[np.arange(40) / 10, rng.normal(3 * level, 1, 40)]
            path = tmp_path / f"{name}{clip}.csv"
            np.savetxt(path, signal, delimiter=",", header="time (s),x", comments="")
        rows.append(f"l{clip}.csv,r{clip}.csv,c{clip % 4},s{clip // 16}")
    (manifest := tmp_path / "all.csv").write_text("\n".join(rows))
    (recipe := tmp_path / "two.toml").write_text(RECIPE)

    result = bispec.evaluate(manifest, recipe)
    assert result["uar"] > 0.9
    assert max(own["uar"] for own in result["modalities"]) < 0.7
    bispec.train(manifest, recipe).save(tmp_path / "model.json")
    model = bispec.load_model(tmp_path / "model.json")
    files = {"left": tmp_path / "l7.csv", "right": tmp_path / "r7.csv"}
    assert model.predict(files)[0]["label"] == "c3"
    with pytest.warns(UserWarning, match="`left` is lacking"):
        assert model.predict({"right": files["right"]})[0]["lacking"] == ["left"]

    X = [{"left": tmp_path / f"l{n}.csv", "right": tmp_path / f"r{n}.csv"} for n in range(64)]
    classifier = RecipeClassifier(recipe).fit(X, np.arange(64) % 4, groups=np.arange(64) // 16)
    assert classifier.predict([files]) == [3]
    for alone in [{"right": files["right"]}, {**files, "left": None}]:
        with pytest.warns(UserWarning, match="`left` is lacking"):
            assert classifier.predict([alone])[0] in (2, 3)
    with pytest.raises(ValueError, match="no modality 'video'"):
        classifier.predict([{**files, "video": files["left"]}])


def people(path, numbers, classes):
    lines = ["id,label,subject,x"]
    for person in numbers:
        noise = np.random.default_rng(person).normal(0, 0.3, 40)
        for row in range(40):
            label = row % classes
            x = 2 * label + 3 * np.sin(person) + noise[row]
            lines.append(f"p{person}r{row},c{label},p{person},{x}")
    path.write_text("\n".join(lines))
    return path


def test_a_model_adapts_unless_classes_are_missing(tmp_path):
    known = people(tmp_path / "all.csv", range(10), 2)
    result = bispec.evaluate(known, adapt=True)
    assert result["uar"] > 0.95
    assert result["adaptation"]["unadapted_uar"] < 0.8
    assert bispec.evaluate(known, adapt=4, adapt_labels=True)["n"] == 360

    model = bispec.train(known)
    new = people(tmp_path / "new.csv", [13], 2)
    personal = pickle.loads(pickle.dumps(model.adapt(new, labels=False)))
    assert personal.adapted
    labels = np.array([row["label"] for row in personal.predict(new)])
    assert np.mean(labels == ["c0", "c1"] * 20) > 0.95
    with pytest.warns(UserWarning, match="span the classes"):
        assert not model.adapt(people(tmp_path / "one.csv", [13], 1)).adapted
