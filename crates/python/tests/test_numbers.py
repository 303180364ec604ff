"""Labels that are numbers, against scikit-learn's and SciPy's scores."""

import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn import metrics
from sklearn.feature_selection import f_regression

import bispec
from bispec.sklearn import RecipeClassifier, RecipeRegressor


def study(seed, people=30):
    rng = np.random.default_rng(seed)
    subjects = np.repeat(np.arange(people), 10) + 1000 * seed
    X = rng.normal(size=(len(subjects), 4))
    y = 50 + 3 * X[:, 0] - 2 * X[:, 1] + np.repeat(rng.normal(size=people), 10)
    return X, y + rng.normal(size=len(y)), subjects


def test_the_scores_are_those_of_the_held_out_predictions():
    result = bispec.evaluate(bispec.Table(*study(0)))
    rows = result.held_out()
    truth, value = rows.label, rows.value
    covariance = np.cov(truth, value, bias=True)
    ccc = 2 * covariance[0, 1] / (covariance.trace() + (truth.mean() - value.mean()) ** 2)
    expected = {
        "ccc": ccc,
        "pearson": pearsonr(truth, value)[0],
        "mae": metrics.mean_absolute_error(truth, value),
        "rmse": metrics.root_mean_squared_error(truth, value),
        "r2": metrics.r2_score(truth, value),
    }
    assert result.to_frame().value.to_dict() == pytest.approx(expected)
    assert result["coverage"]["value"] == pytest.approx(truth.between(rows.low, rows.high).mean())
    guesses = [truth[rows.fold != fold].mean() for fold in rows.fold]
    assert result["guessing_mean"]["r2"] == pytest.approx(metrics.r2_score(truth, guesses))

    means = rows.groupby("subject")[["label", "value"]].transform("mean")
    within = pearsonr(truth - means.label, value - means.value)[0]
    assert result["people"]["within"]["pearson"] == pytest.approx(within)
    assert result["people"]["between"]["pearson"] == pytest.approx(means.label.corr(means.value))
    assert result["beats_mean"] and "uar" not in result


def test_a_few_levels_get_weighted_kappa():
    X, y, subjects = study(1)
    levels = np.clip(np.round((y - 50) / 3), -2, 2).astype(int)
    result = bispec.evaluate(bispec.Table(X, levels, subjects), task="numbers")
    rows = result.held_out()
    nearest = np.clip(np.round(rows.value), -2, 2)
    kappa = metrics.cohen_kappa_score(rows.label, nearest, weights="quadratic")
    assert result["weighted_kappa"] == pytest.approx(kappa)


def test_many_whole_numbers_need_a_task():
    X, y, subjects = study(2)
    with pytest.raises(ValueError, match='task="numbers"'):
        bispec.evaluate(bispec.Table(X, y.round(), subjects))
    codes = np.arange(len(X)) % 12
    assert len(RecipeClassifier().fit(X, codes, subjects).classes_) == 12


def test_anova_keeps_the_column_that_f_regression_does():
    X, y, subjects = study(3)
    model = bispec.train(bispec.Table(X, y, subjects), reduce="anova:keep=1")
    features = model.predict(bispec.Table(X[:1]), explain=True)[0]["explanation"]["features"]
    assert [feature["name"] for feature in features] == [f"x{f_regression(X, y)[0].argmax()}"]


@pytest.mark.filterwarnings("ignore:Unlike the training")
def test_the_regressors_intervals_hold_new_peoples_labels():
    model = RecipeRegressor().fit(*study(4))
    X, y, _ = study(5, people=100)
    low, high = model.predict_interval(X).T
    assert 0.82 < np.mean((low <= y) & (y <= high)) < 0.97
    assert model.score(X, y) > 0.8 and model.model_.task == "numbers"
