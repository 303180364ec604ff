//! Planned transforms, kept so that the next recording need not plan them again.

use std::cell::RefCell;
use std::sync::Arc;
use std::thread::LocalKey;

use realfft::{ComplexToReal, FftNum, RealFftPlanner};

/// Only powers of two up to this length are kept, which bounds the memory that they take. A planner
/// builds on its earlier plans, and for these lengths that changes no rounding.
const LONGEST_KEPT: usize = 1 << 16;

thread_local! {
    pub(crate) static SINGLE: RefCell<RealFftPlanner<f32>> = RefCell::default();
    pub(crate) static DOUBLE: RefCell<RealFftPlanner<f64>> = RefCell::default();
}

/// Plans a transform of this `length`, with the `kept` planner if it is one that is kept.
pub(crate) fn with_planner<T: FftNum, P>(
    kept: &'static LocalKey<RefCell<RealFftPlanner<T>>>,
    length: usize,
    plan: impl FnOnce(&mut RealFftPlanner<T>) -> P,
) -> P {
    if length.is_power_of_two() && length <= LONGEST_KEPT {
        kept.with_borrow_mut(plan)
    } else {
        plan(&mut RealFftPlanner::new())
    }
}

/// Plans the transform from a spectrum to a real signal of this `length`.
pub(crate) fn inverse(length: usize) -> Arc<dyn ComplexToReal<f64>> {
    with_planner(&DOUBLE, length, |planner| planner.plan_fft_inverse(length))
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::Float;

    #[test]
    fn earlier_plans_change_no_bit() {
        let rising = Vec::from_iter((1..=LONGEST_KEPT.ilog2()).map(|power| 1 << power));
        for order in [rising.iter().rev().copied().collect(), rising] {
            SINGLE.take();
            DOUBLE.take();
            for length in order {
                check_forward::<f32>(length);
                check_forward::<f64>(length);
                let fresh = RealFftPlanner::new().plan_fft_inverse(length);
                let [kept, fresh] = [inverse(length), fresh].map(|plan| {
                    let mut bins = Vec::from_iter((0..=length / 2).map(|bin| wave(bin).into()));
                    let mut samples = plan.make_output_vec();
                    plan.process(&mut bins, &mut samples).unwrap();
                    samples
                });
                assert!(kept == fresh, "{length}");
            }
        }
    }

    fn wave(n: usize) -> f64 {
        (n as f64).sqrt().sin()
    }

    fn check_forward<T: Float>(length: usize) {
        let fresh = RealFftPlanner::new().plan_fft_forward(length);
        let [kept, fresh] = [T::plan_fft(length), fresh].map(|plan| {
            let mut samples = Vec::from_iter((0..length).map(wave).map(T::nearest));
            let mut bins = plan.make_output_vec();
            plan.process(&mut samples, &mut bins).unwrap();
            bins
        });
        assert!(kept == fresh, "{length}");
    }
}
