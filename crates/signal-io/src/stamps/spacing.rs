//! How a column of stamps or counts advances, going by its first rows.

use std::ops::Range;

use super::cadence::{Cadence, SHORTEST_RUN, Stamped, median};
use crate::moment::DAY;

/// A stamp that is out of order by this many seconds, and by ten periods, is garbled.
const WILD_SECONDS: f64 = 0.25;
/// Among uneven stamps, a loss shows only if it lasts this many seconds, this many periods,
/// and this many times as far as their floor usually wanders.
const LEAST_LOSS_SECONDS: f64 = 0.03;
const LEAST_LOSS_PERIODS: f64 = 8.0;
const WANDER_MARGIN: f64 = 6.0;
/// The floor is sought over this many bursts, at the least.
const BURSTS_SEEN: usize = 4;
/// A counter shows the losses that are shorter than this many seconds better than uneven stamps do.
const COUNTED_SECONDS: f64 = 0.5;
/// Uneven stamps come back to their floor within this many seconds.
const PATIENCE_SECONDS: f64 = 0.3;
/// The floor of uneven stamps is sought over this many rows, and that of exact ones over this many.
const UNEVEN_WINDOW: usize = 256;
const EXACT_WINDOW: usize = 8;

/// What is known of the stamps apart from their values.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scale {
    /// The length of their unit in seconds.
    pub(crate) unit: Option<f64>,
    /// The rate that the user gives, and the one that the file states.
    pub(crate) given_rate: Option<f64>,
    pub(crate) stated_rate: Option<f64>,
    /// Whether they are times of day with no date, which start again at midnight.
    pub(crate) is_daily: bool,
}

/// How a column advances. Apart from the `period`, lengths are in periods.
#[derive(Debug, Clone)]
pub(crate) struct Spacing {
    /// The step from one sample to the next, in the column's own unit.
    pub(super) period: f64,
    pub(super) unit: Option<f64>,
    /// Whether each reading is its sample's own, but for rounding.
    pub(crate) is_exact: bool,
    /// How far a reading usually strays.
    pub(super) jitter: f64,
    /// The shortest loss that can be told from that.
    pub(super) least_loss: f64,
    /// A reading that is this far out of order is garbled.
    pub(super) wild: f64,
    /// The rows that it takes to see that a jump lasts.
    pub(super) patience: usize,
    /// The rows over which the floor is sought.
    pub(super) window: usize,
    /// If rows come in bursts, a step longer than this, in the column's unit, is the wait between two.
    pub(super) least_wait: Option<f64>,
    /// The usual number of rows in a burst, or 0.
    pub(super) burst: f64,
    /// If the readings wrap around, the latenesses that can be told apart.
    pub(super) cycle: Option<Range<f64>>,
}

impl Spacing {
    fn exact(period: f64, jitter: f64, least_loss: f64) -> Self {
        Self {
            period,
            unit: None,
            is_exact: true,
            jitter,
            least_loss,
            wild: 10.0,
            patience: EXACT_WINDOW,
            window: EXACT_WINDOW,
            least_wait: None,
            burst: 0.0,
            cycle: None,
        }
    }

    /// Gives `None` unless the `counts` number the samples. One that numbers packets repeats itself.
    pub(super) fn of_counter(counts: &[f64]) -> Option<Self> {
        let steps = Vec::from_iter(counts.array_windows().map(|[a, b]| b - a));
        let step = median(steps.iter().copied()).filter(|&step| step == 1.0 || step == 2.0)?;
        let count_of = |wanted: f64| steps.iter().filter(|&&step| step == wanted).count();
        if 2 * count_of(step) <= steps.len() || 20 * count_of(0.0) > steps.len() {
            return None;
        }
        // A repeated row is a period early, and not nearly a whole cycle late.
        let cycle = cycle_of(counts, step).map(|cycle| -1.5..cycle / step - 1.5);
        Some(Self { cycle, ..Self::exact(step, 0.0, 0.75) })
    }

    /// Gives `None` if the stamps do not advance.
    pub(super) fn of_stamps(stamped: &[Stamped], scale: Scale, has_counter: bool) -> Option<Self> {
        let steps = Vec::from_iter(stamped.array_windows().map(|[a, b]| b.1 - a.1));
        let known_rate = scale.given_rate.or(scale.stated_rate);
        let mut spacing =
            match exact_spacing(&steps).filter(|exact| !exact.marks_arrivals(&steps, scale)) {
                Some(exact) => exact,
                None => uneven_spacing(stamped, scale)?,
            };
        spacing.unit = scale.unit.or_else(|| likely_unit(spacing.period, known_rate?));
        let rate = spacing.unit.map_or(known_rate.unwrap_or(spacing.period.recip()), |unit| {
            (spacing.period * unit).recip()
        });
        spacing.wild = spacing.wild.max(WILD_SECONDS * rate);
        if !spacing.is_exact {
            let least_seconds = if has_counter { COUNTED_SECONDS } else { LEAST_LOSS_SECONDS };
            spacing.least_loss = spacing.least_loss.max(least_seconds * rate);
            spacing.patience = spacing.patience.max((PATIENCE_SECONDS * rate).min(1e6) as usize);
        }
        spacing.cycle = scale.is_daily.then(|| -DAY / 2.0 * rate..DAY / 2.0 * rate);
        (spacing.period.is_normal() && rate.is_normal()).then_some(spacing)
    }

    /// The seconds in a period, in a recording of this `rate`.
    pub(super) fn seconds_each(&self, rate: f64) -> f64 {
        self.unit.map_or(rate.recip(), |unit| self.period * unit)
    }

    /// Whether stamps that look exact were made as a computer read one burst after another.
    fn marks_arrivals(&self, steps: &[f64], scale: Scale) -> bool {
        let unit = scale.unit.unwrap_or(1.0);
        let waits = Vec::from_iter(steps.iter().filter(|&&step| step > 2.0 * self.period));
        let busy_time = steps.len() as f64 * self.period;
        let waits_prevail = waits.iter().copied().sum::<f64>() > busy_time;
        let run = busy_time / (waits.len() + 1) as f64;
        let is_too_fast_for =
            |rate: f64| scale.unit.is_some() && 2.0 * rate * self.period * unit < 1.0;
        match (scale.given_rate, scale.stated_rate) {
            (Some(given), _) if scale.unit.is_some() => is_too_fast_for(given),
            (_, Some(stated)) if scale.unit.is_some() => waits_prevail && is_too_fast_for(stated),
            _ => waits_prevail && waits.len() >= 3 && run * unit < SHORTEST_RUN,
        }
    }
}

/// The length of a counter's cycle, if it mostly falls from one top to one bottom. With only a fall or
/// two to go by, it must be a power of two.
fn cycle_of(counts: &[f64], step: f64) -> Option<f64> {
    let drops =
        Vec::from_iter(counts.array_windows().map(|[a, b]| a - b).filter(|&drop| drop > 0.0));
    // A loss at the wrap only shortens the drop, so the usual one is above the middle.
    let usual = -median(drops.iter().map(|drop| -drop))?;
    let alike = drops.iter().filter(|&&drop| drop == usual).count();
    let cycle = usual + step;
    let is_binary = cycle.log2().fract() == 0.0;
    (2 * alike >= drops.len() && (alike >= 3 || is_binary)).then_some(cycle)
}

/// The usual unit in which a `period` gives about this `rate`.
fn likely_unit(period: f64, rate: f64) -> Option<f64> {
    [1.0, 1e-3, 1e-6].into_iter().find(|unit| (period * unit * rate - 1.0).abs() < 0.2)
}

/// The power of ten that nearly all `steps` are multiples of, or 0 if that is far below the `usual` one.
fn resolution(steps: &[f64], usual: f64) -> f64 {
    let coarsest = (1.001 * usual).log10().floor() as i32;
    let divides_all = |tick: &f64| {
        let is_off = |step: &&f64| (*step / tick - (*step / tick).round()).abs() > 0.01;
        steps.iter().filter(is_off).count() <= steps.len() / 100
    };
    (0..3).map(|finer| 10f64.powi(coarsest - finer)).find(divides_all).unwrap_or(0.0)
}

/// Stamps are exact if nearly every step is one period, or else clearly a loss.
fn exact_spacing(steps: &[f64]) -> Option<Spacing> {
    let usual = median(steps.iter().copied()).filter(|usual| usual.is_normal() && *usual > 0.0)?;
    let tick = resolution(steps, usual);
    let rounding = (tick + 0.02 * usual).min(0.6 * usual);
    let singles =
        Vec::from_iter(steps.iter().copied().filter(|step| (step - usual).abs() <= rounding));
    let period = singles.iter().sum::<f64>() / singles.len() as f64;
    // Rounding alone can lengthen a step by a tick.
    let least_loss = f64::max(0.75, 1.5 * tick / period);
    let longer_than = |periods: f64| steps.iter().filter(|&&step| step > periods * period).count();
    // Where a period is one tick, a step of two shows that the stamps waver. Short jumps are then
    // jitter too.
    let wavers = least_loss > 1.0 && longer_than(1.6) > longer_than(1.0 + least_loss);
    let losses = longer_than(1.0 + if wavers { LEAST_LOSS_PERIODS } else { least_loss });
    // A garbled stamp or a restart is one step back.
    let allowed = (steps.len() / 20).min(2).max(steps.len() / 500);
    let jitter = singles.iter().map(|step| (step - period).abs()).fold(0.0, f64::max) / period;
    (steps.len() - singles.len() - losses <= allowed)
        .then(|| Spacing::exact(period, jitter, least_loss))
}

fn uneven_spacing(stamped: &[Stamped], scale: Scale) -> Option<Spacing> {
    let known = scale.given_rate.or(scale.stated_rate).zip(scale.unit);
    let known_period = known.map(|(rate, unit)| (rate * unit).recip());
    let cadence = Cadence::new(stamped, scale.unit.unwrap_or(1.0), known_period);
    let period = cadence.period(known_period)?;
    let burst = cadence.rows_in_burst();
    let window = UNEVEN_WINDOW.max(BURSTS_SEEN * burst);

    // The first lines of a pipe may hold less than a burst, which then shows as a wandering floor.
    let span = window.min(stamped.len().div_ceil(4)).max(1) as f64;
    let mut wanders = Vec::new();
    let mut spreads = Vec::new();
    for run in &cadence.runs {
        let mut floors = Vec::new();
        for rows in run.chunk_by(|a, b| (a.0 / span).floor() == (b.0 / span).floor()) {
            let lateness = || rows.iter().map(|(sample, stamp)| stamp / period - sample);
            let floor = lateness().fold(f64::INFINITY, f64::min);
            floors.push(floor);
            spreads.push(lateness().fold(floor, f64::max) - floor);
        }
        wanders.extend(floors.array_windows().map(|[a, b]| (b - a).abs()));
    }
    let wander = median(wanders.into_iter()).unwrap_or(0.0);
    let jitter = median(spreads.into_iter()).unwrap_or(0.0);
    // Among bursts, only the last row of each can show the floor, so there are few to go by.
    let unsure = if cadence.least_wait.is_some() { jitter } else { 0.0 };
    let least_loss = LEAST_LOSS_PERIODS.max(WANDER_MARGIN * wander.max(unsure));
    Some(Spacing {
        is_exact: false,
        window,
        patience: EXACT_WINDOW.max(BURSTS_SEEN * burst),
        least_wait: cadence.least_wait,
        burst: burst as f64,
        ..Spacing::exact(period, jitter.max(wander), least_loss)
    })
}
