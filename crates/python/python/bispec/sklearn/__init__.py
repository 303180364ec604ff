"""A scikit-learn transformer from signals to features, and a classifier for any recipe."""

from ._classifier import RecipeClassifier
from ._extractor import FeatureExtractor

__all__ = ["FeatureExtractor", "RecipeClassifier"]
