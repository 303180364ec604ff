/// The longest category name that is drawn in full.
const MAX_NAME: usize = 28;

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
        let (min, max) = match (min, max) {
            _ if !(max - min).is_finite() => (0.0, 1.0),
            _ if max - min <= 1e-12 * min.abs() => {
                (min - 0.5 * min.abs().max(1.0), min + 0.5 * min.abs().max(1.0))
            }
            range => range,
        };
        let rough = (max - min) / 7.0;
        let power = rough.log10().floor() as i32;
        let steps = [(1.0, power), (2.0, power), (5.0, power), (1.0, power + 1)].into_iter();
        let mut steps = steps.map(|(digit, power)| (digit * 10f64.powi(power), power));
        let (step, power) = steps.find(|&(step, _)| step >= rough).unwrap_or((rough, power));
        let tick = |index: i64| {
            let value = index as f64 * step;
            let text = match power {
                _ if index == 0 => "0".into(),
                -4..=5 => format!("{value:.*}", (-power).max(0) as usize),
                _ => format!("{value:.1e}"),
            };
            (value, text)
        };
        let indices = (min / step - 1e-9).ceil() as i64..=(max / step + 1e-9).floor() as i64;
        Self {
            label: label.into(),
            min,
            max,
            ticks: indices.map(tick).collect(),
            categorical: false,
        }
    }

    /// Numbers that cover `values`, with a little room on each side.
    pub fn covering(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let widen = |(min, max): (f64, f64), value: f64| (min.min(value), max.max(value));
        let (min, max) = values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        Self::linear(label, min - 0.04 * (max - min), max + 0.04 * (max - min))
    }

    /// Whole numbers from `first` to `last`.
    pub fn counting(label: impl Into<String>, first: usize, last: usize) -> Self {
        let step = (last.saturating_sub(first) + 1).div_ceil(15);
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
        let ticks: Vec<_> = names
            .into_iter()
            .enumerate()
            .map(|(i, name)| (i as f64, shorten(name.as_ref())))
            .collect();
        let max = ticks.len().max(1) as f64 - 0.5;
        Self { label: String::new(), min: -0.5, max, ticks, categorical: true }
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

/// Keeps the end of a long name, where paths and column names differ.
pub(super) fn shorten(name: &str) -> String {
    match name.chars().count().checked_sub(MAX_NAME) {
        Some(excess @ 1..) => format!("…{}", name.chars().skip(excess + 1).collect::<String>()),
        _ => name.into(),
    }
}
