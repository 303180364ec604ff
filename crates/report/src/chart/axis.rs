/// The longest category name that is drawn in full.
const MAX_NAME: usize = 28;
/// The most steps between ticks on a linear axis.
const MAX_STEPS: f64 = 7.0;
/// The most ticks on an axis of whole numbers.
const MAX_COUNTING_TICKS: usize = 15;
/// A tick this many steps beyond an end is there only by rounding, and is still drawn.
const ROUNDING: f64 = 1e-9;
/// The room left on each side of the data, as a share of its range.
const PADDING: f64 = 0.04;

/// One axis of a [`Chart`](crate::Chart).
#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) label: String,
    pub(super) min: f64,
    pub(super) max: f64,
    pub(super) ticks: Vec<(f64, String)>,
    pub(super) categorical: bool,
}

impl Axis {
    /// Numbers from `min` to `max`, with round ticks.
    pub fn linear(label: impl Into<String>, min: f64, max: f64) -> Self {
        let (min, max) = drawable_range(min, max);
        let (step, exponent) = round_step((max - min) / MAX_STEPS);
        let tick = |index: i64| {
            let value = index as f64 * step;
            let text = if index == 0 {
                "0".into()
            } else if (-4..=5).contains(&exponent) {
                let decimals = (-exponent).max(0) as usize;
                format!("{value:.decimals$}")
            } else {
                format!("{value:.1e}")
            };
            (value, text)
        };
        let first = (min / step - ROUNDING).ceil() as i64;
        let last = (max / step + ROUNDING).floor() as i64;
        let ticks = (first..=last).map(tick).collect();
        Self { label: label.into(), min, max, ticks, categorical: false }
    }

    /// Numbers that cover `values`, with a little room on each side.
    pub fn covering(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let mut min = f64::INFINITY;
        let mut max = f64::NEG_INFINITY;
        for value in values {
            min = min.min(value);
            max = max.max(value);
        }
        let padding = PADDING * (max - min);
        Self::linear(label, min - padding, max + padding)
    }

    /// Whole numbers from `first` to `last`.
    pub(crate) fn counting(label: impl Into<String>, first: usize, last: usize) -> Self {
        let step = (last.saturating_sub(first) + 1).div_ceil(MAX_COUNTING_TICKS);
        let ticks = (first..=last).step_by(step).map(|n| (n as f64, n.to_string())).collect();
        Self {
            label: label.into(),
            min: first as f64 - 0.5,
            max: last as f64 + 0.5,
            ticks,
            categorical: false,
        }
    }

    /// Names at the positions 0, 1, 2 and so on.
    pub fn categories(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::of_names(names, MAX_NAME)
    }

    /// The same, with room for names such as features', whose start and end both matter.
    pub(crate) fn long_categories(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::of_names(names, 2 * MAX_NAME)
    }

    fn of_names(names: impl IntoIterator<Item = impl AsRef<str>>, longest: usize) -> Self {
        let mut ticks = Vec::new();
        for (position, name) in names.into_iter().enumerate() {
            ticks.push((position as f64, end_of(name.as_ref(), longest)));
        }
        let max = ticks.len().max(1) as f64 - 0.5;
        Self { label: String::new(), min: -0.5, max, ticks, categorical: true }
    }

    pub(crate) fn labelled(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Where `value` lies along the axis, from 0 to 1.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        let fraction = (value - self.min) / (self.max - self.min);
        if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) }
    }

    /// Characters in the longest tick.
    pub(super) fn longest_tick(&self) -> f64 {
        self.ticks.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0) as f64
    }
}

/// The range as it is, or a substitute if it is not finite or has no width.
fn drawable_range(min: f64, max: f64) -> (f64, f64) {
    let width = max - min;
    if !width.is_finite() {
        return (0.0, 1.0);
    }
    if width <= 1e-12 * min.abs() {
        let half_width = 0.5 * min.abs().max(1.0);
        return (min - half_width, min + half_width);
    }
    (min, max)
}

/// The smallest step of 1, 2 or 5 times a power of ten that is at least `least`, and the exponent
/// of that power.
fn round_step(least: f64) -> (f64, i32) {
    let exponent = least.log10().floor() as i32;
    let candidates = [(1.0, exponent), (2.0, exponent), (5.0, exponent), (1.0, exponent + 1)];
    for (digit, exponent) in candidates {
        let step = digit * 10f64.powi(exponent);
        if step >= least {
            return (step, exponent);
        }
    }
    (least, exponent)
}

/// Keeps the end of a long name, where paths and column names differ.
pub(super) fn shorten(name: &str) -> String {
    end_of(name, MAX_NAME)
}

fn end_of(name: &str, longest: usize) -> String {
    let length = name.chars().count();
    if length <= longest {
        return name.into();
    }
    let end: String = name.chars().skip(length - longest + 1).collect();
    format!("…{end}")
}
