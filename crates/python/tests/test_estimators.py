import shutil

import numpy as np
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.utils import estimator_checks

from bispec.sklearn import FeatureExtractor, RecipeClassifier, RecipeRegressor


def checks_with_no_signal(estimator):
    """These give rows that are constant or two samples long, which cannot be measured."""
    names = ["check_estimators_dtypes", "check_fit_idempotent"]
    return dict.fromkeys(names, "no signal") if isinstance(estimator, FeatureExtractor) else {}


@pytest.mark.filterwarnings("ignore")
@estimator_checks.parametrize_with_checks(
    [RecipeClassifier(), RecipeRegressor(), FeatureExtractor(100, features="time")],
    expected_failed_checks=checks_with_no_signal,
)
def test_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:Unlike")
@pytest.mark.parametrize("kind", ["signals", "paths"])
def test_groups_reach_the_classifier_in_cross_validation(kind, voices, corpus, command, tmp_path):
    y = [int(name.startswith("high")) for name in voices]
    groups = [name.split("/")[1][:2] for name in voices]
    if kind == "paths":
        X, rate = [corpus / name for name in voices], None
    else:
        X, rate = [x / 32768 for x in voices.values()], 8000
    classifier = RecipeClassifier("paper-entire", rate, classifier="lda")
    with sklearn.config_context(enable_metadata_routing=True):
        asking = classifier.set_fit_request(groups=True)
        params = {"groups": groups}
        folds = cross_validate(asking, X, y, cv=GroupKFold(2), params=params, return_estimator=True)
    assert min(folds["test_score"]) == 1
    classifier = folds["estimator"][0]
    classifier.model_.save(tmp_path / "model.json")
    assert command("info", tmp_path / "model.json")["trained_on"]["subjects"] == 2
    assert list(classifier.predict([X[-1], X[0], X[-1]])) == [0, 1, 0]


@pytest.mark.filterwarnings("ignore")
def test_paths_and_labels_are_taken_as_they_are(voices, corpus, tmp_path):
    # A manifest would rewrite a backslash, as in Windows's paths, and take `NA` for no label.
    folder = tmp_path / "back\\slash"
    folder.mkdir(parents=True)
    X = [shutil.copy(corpus / name, folder / name.replace("/", ",")) for name in voices]
    y = ["NA" if name.startswith("high") else "EU" for name in voices]
    assert list(RecipeClassifier("paper-entire").fit(X, y).predict(X)) == y


@pytest.mark.filterwarnings("ignore:Unlike")
def test_the_classifier_takes_a_table_as_train_does():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 3
    X = rng.normal(size=(60, 4)) + 5 * y[:, None]
    X[3, 0] = np.nan
    fitted = RecipeClassifier(reduce="impute", classifier="forest").fit(
        X, y, groups=np.arange(60) // 6
    )
    assert fitted.model_.classes == ["0", "1", "2"]
    assert fitted.score(X, y) == 1
