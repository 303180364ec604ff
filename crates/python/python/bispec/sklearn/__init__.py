"""A scikit-learn transformer from signals to features, and estimators for any recipe."""

from ._classifier import RecipeClassifier
from ._extractor import FeatureExtractor
from ._regressor import RecipeRegressor

__all__ = ["FeatureExtractor", "RecipeClassifier", "RecipeRegressor"]
