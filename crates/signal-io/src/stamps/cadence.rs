//! Telling the waits between bursts from the pauses in a recording, among uneven stamps.
//!
//! A wait between bursts is time in which samples were taken, and a pause is not. Waits take most of
//! the time, and are either short or stand between rows that are bunched together.

/// Nobody records for less than this many seconds at a time, so such a run of rows arrived together.
pub(super) const SHORTEST_RUN: f64 = 0.2;
/// No link holds its rows back for longer than this many seconds, unless they are bunched.
const LONGEST_WAIT: f64 = 1.0;
/// A step this many times the usual one is a wait, and a wait this many times the usual one a pause.
const WAIT_STEPS: f64 = 10.0;
const PAUSE_WAITS: f64 = 2.5;
/// Fewer points than this tell the period less well than a known rate does.
const LEAST_POINTS: usize = 4;
const LEAST_SAMPLES: f64 = 1024.0;

/// A row's sample, and its stamp.
pub(super) type Stamped = (f64, f64);

/// Of two values in the middle it takes the lower, since the higher may be a gap.
pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sorted = Vec::from_iter(values.filter(|value| value.is_finite()));
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len().checked_sub(1)? / 2).copied()
}

pub(super) struct Cadence {
    /// If the rows come in bursts, a step longer than this is a wait.
    pub(super) least_wait: Option<f64>,
    /// For each run between pauses, the rows that tell the time: all, or the last of each burst.
    pub(super) runs: Vec<Vec<Stamped>>,
}

impl Cadence {
    /// `unit` is that of the stamps, in seconds.
    pub(super) fn new(stamped: &[Stamped], unit: f64, known_period: Option<f64>) -> Self {
        let steps = Vec::from_iter(stamped.array_windows().map(|[a, b]| b.1 - a.1));
        let mut least_wait = None;
        let mut longest = WAIT_STEPS * median(steps.iter().map(|step| step.abs())).unwrap_or(0.0);
        // Stamps that are cut to a tick step by one now and then within a burst, so there may be two levels.
        for _ in 0..2 {
            let Some(wait) = usual_wait(&steps, longest, unit, known_period) else { break };
            least_wait = Some(longest);
            longest = PAUSE_WAITS * wait;
        }
        let ends_burst =
            |[row, next]: &[Stamped; 2]| least_wait.is_none_or(|wait| next.1 - row.1 > wait);
        let telling_rows = |run: &[Stamped]| {
            Vec::from_iter(run.array_windows().filter(|pair| ends_burst(pair)).map(|[row, _]| *row))
        };
        let runs =
            stamped.chunk_by(|a, b| (b.1 - a.1).abs() <= longest).map(telling_rows).collect();
        Self { least_wait, runs }
    }

    /// The period over all the runs, unless they are too short to tell it better than the `known` one.
    pub(super) fn period(&self, known: Option<f64>) -> Option<f64> {
        let mut samples = 0.0;
        let mut time = 0.0;
        for run in &self.runs {
            if let [first, .., last] = run[..] {
                samples += last.0 - first.0;
                time += last.1 - first.1;
            }
        }
        let points: usize = self.runs.iter().map(Vec::len).sum();
        let measured = Some(time / samples).filter(|period| period.is_normal() && *period > 0.0);
        if points < LEAST_POINTS || samples < LEAST_SAMPLES {
            known.or(measured)
        } else {
            measured.or(known)
        }
    }

    /// The usual number of rows in a burst, or 0 if they do not come in bursts.
    pub(super) fn rows_in_burst(&self) -> usize {
        let sizes = self.runs.iter().flat_map(|run| run.array_windows().map(|[a, b]| b.0 - a.0));
        self.least_wait.and_then(|_| median(sizes)).unwrap_or(0.0).min(1e6) as usize
    }
}

/// The usual one of the steps above `least`, if those are waits between bursts.
fn usual_wait(steps: &[f64], least: f64, unit: f64, known_period: Option<f64>) -> Option<f64> {
    let waits = Vec::from_iter(steps.iter().copied().filter(|&step| step > least));
    let wait = median(waits.iter().copied())?;
    let short = Vec::from_iter(steps.iter().copied().filter(|step| step.abs() <= least));
    let busy_time: f64 = short.iter().sum();
    let spacing = busy_time / short.len() as f64;
    let run = busy_time / (waits.len() + 1) as f64;
    let is_bunched = match known_period {
        Some(period) => spacing < 0.75 * period,
        None => run * unit < SHORTEST_RUN || wait * unit < LONGEST_WAIT && waits.len() >= 3,
    };
    let waits_prevail = known_period.is_some() || wait * waits.len() as f64 > busy_time;
    (is_bunched && waits_prevail).then_some(wait)
}
