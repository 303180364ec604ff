//! How a class is chosen from its probabilities, and when none is.

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::{Error, matrix};

/// The probability from which one class is chosen, even if another is more probable.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// The position of the positive class.
    pub class: usize,
    /// The least probability at which it is chosen. Below that it never is.
    pub at_least: f64,
}

/// The class that a row with these `probabilities` gets: the positive one if it reaches the
/// `threshold`, and otherwise the most probable of the rest. With no threshold, the most probable.
pub fn choose_class(probabilities: ArrayView1<'_, f64>, threshold: Option<Threshold>) -> usize {
    let Some(Threshold { class: positive, at_least }) = threshold else {
        return matrix::argmax(probabilities.iter().copied());
    };
    if probabilities.get(positive).is_some_and(|&probability| probability >= at_least) {
        return positive;
    }
    let of_the_rest = |(class, &probability)| if class == positive { -1.0 } else { probability };
    matrix::argmax(probabilities.iter().enumerate().map(of_the_rest))
}

/// Whether a row keeps its class under a model that abstains. It must be familiar, and its class must
/// have a `probability` of `least` or more.
pub fn is_answered(probability: f64, is_unfamiliar: bool, least: f64) -> bool {
    !is_unfamiliar && probability >= least
}

/// Fails unless `least` is a probability.
pub fn check_abstaining(least: f64) -> Result<(), Error> {
    Error::require(
        (0.0..=1.0).contains(&least),
        "the probability to abstain below",
        least,
        "from 0 to 1",
    )
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_threshold_overrules_the_most_probable_class_in_both_directions() {
        let probabilities = array![0.1, 0.6, 0.3];
        let under = |class, at_least| {
            choose_class(probabilities.view(), Some(Threshold { class, at_least }))
        };
        assert_eq!(choose_class(probabilities.view(), None), 1);
        assert_eq!(under(0, 0.1), 0);
        assert_eq!(under(0, 0.11), 1);
        assert_eq!(under(1, 0.7), 2);
    }
}
