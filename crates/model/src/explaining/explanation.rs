//! What an explanation holds.

use serde::Serialize;

/// What moved one decision towards its class and away from another, compared with a usual row of that other.
///
/// Of a number, the two are `higher` and `lower`. The usual row is that of all the training rows, and effects are in the
/// number's unit.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The class that the effects favour. If the model abstained, it is the one that it would have chosen.
    pub class: String,
    /// The most probable of the other classes.
    pub against: String,
    /// Whether the effects on the classifier are exact, as those of a linear model or of trees are.
    pub exact: bool,
    /// The sum of all the features' effects, named here or not.
    pub total: f64,
    /// The features with the largest effects, in either direction.
    pub features: Vec<FeatureEffect>,
    /// The same for channels or modalities, if there are several.
    pub channels: Vec<Effect>,
}

/// What one feature or channel did to a decision.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The feature or channel.
    pub name: String,
    /// How far it moved the margin. It is positive if it favours the decision's class.
    pub effect: f64,
    /// Its size, as a share of the sizes of all the features' or all the channels' effects.
    pub share: f64,
}

/// What one feature did, and the value that did it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeatureEffect {
    /// The feature and its effect.
    #[serde(flatten)]
    pub effect: Effect,
    /// Its value, or the median over the decision's rows, unless it is missing.
    pub value: Option<f64>,
    /// Its median over the training rows of the decision's class.
    pub usual: f64,
    /// Its median over those of the class that the decision is set against.
    pub usual_against: f64,
}
