//! Labels that are a measurement over time, such as a grip's force or a rater's dial.

use std::collections::BTreeSet;

use dsp_core::Annotation;
use learn_core::MAX_GRADES;

use crate::Windows;

impl Windows {
    /// Whether `annotations` trace a measurement, so that a window's label is their mean. They are then many different
    /// numbers, which change too often to be codes for classes.
    pub(crate) fn are_a_trace(&self, annotations: &[Annotation]) -> bool {
        let lasting = || annotations.iter().filter(|annotation| annotation.duration > 0.0);
        let names = BTreeSet::from_iter(
            lasting().filter_map(|annotation| self.labels.class(&annotation.text)),
        );
        let Ok(numbers) = names.iter().map(|name| name.parse()).collect::<Result<Vec<f64>, _>>()
        else {
            return false;
        };
        let usual_seconds = quantile::linear(lasting().map(|annotation| annotation.duration), 0.5);
        let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
        let longest = if has_fractions { self.seconds } else { self.seconds / 2.0 };
        numbers.len() > MAX_GRADES && usual_seconds < longest
    }
}
