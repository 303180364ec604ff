//! Planned transforms, kept so that the next recording need not plan them again.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::Float;

/// Only powers of two up to this length are kept, which bounds the memory that they take. A planner
/// builds on its earlier plans, and for these lengths that changes no rounding.
const LONGEST_KEPT: usize = 1 << 14;

thread_local! {
    static SINGLE: RefCell<RealFftPlanner<f32>> = RefCell::default();
    static DOUBLE: RefCell<RealFftPlanner<f64>> = RefCell::default();
}

pub(crate) fn forward<T: Float>(length: usize) -> Arc<dyn RealToComplex<T>> {
    with_planner(length, |planner| planner.plan_fft_forward(length))
}

pub(crate) fn inverse<T: Float>(length: usize) -> Arc<dyn ComplexToReal<T>> {
    with_planner(length, |planner| planner.plan_fft_inverse(length))
}

fn with_planner<T: Float, P>(length: usize, plan: impl Fn(&mut RealFftPlanner<T>) -> P) -> P {
    if !length.is_power_of_two() || length > LONGEST_KEPT {
        return plan(&mut RealFftPlanner::new());
    }
    let if_of_type = |planner: &mut dyn Any| planner.downcast_mut().map(&plan);
    SINGLE
        .with_borrow_mut(|planner| if_of_type(planner))
        .or_else(|| DOUBLE.with_borrow_mut(|planner| if_of_type(planner)))
        .unwrap_or_else(|| plan(&mut RealFftPlanner::new()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_plans_change_no_bit() {
        let spectrum = |plan: Arc<dyn RealToComplex<f32>>| {
            let mut samples = Vec::from_iter((0..plan.len()).map(|n| (n as f32).sqrt().sin()));
            let mut bins = plan.make_output_vec();
            plan.process(&mut samples, &mut bins).unwrap();
            bins
        };
        let rising = Vec::from_iter((1..=LONGEST_KEPT.ilog2()).map(|power| 1 << power));
        for order in [rising.iter().rev().copied().collect(), rising] {
            SINGLE.take();
            for length in order {
                let fresh = RealFftPlanner::new().plan_fft_forward(length);
                assert_eq!(spectrum(forward(length)), spectrum(fresh), "{length}");
            }
        }
    }
}
