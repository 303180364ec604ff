//! Runs of early beats, which start and stop at once where a sinus rhythm changes gradually.

use std::ops::Range;

use crate::Intervals;

// These are differences between the logarithms of intervals.
/// A run starts with an interval this much shorter than the one before, and stays so.
const ONSET: f64 = 0.12;
/// It ends at an interval this much longer than the one before.
const OFFSET: f64 = 0.2;
/// A pause only makes up for an early beat if the interval before it was this much shorter than the one after.
const COMPENSATION: f64 = 0.1;
/// A pause this near to twice the next interval is a beat that was dropped or missed.
const DOUBLING_TOLERANCE: f64 = 0.05;
/// A beat has the usual shape if its core correlates this well with the template's.
const USUAL_LIKENESS: f64 = 0.8;

/// What is kept of a beat's shape.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BeatShape {
    /// The correlation of its core with that of its recording's template.
    pub likeness: f64,
    /// The correlation between this beat and the one before, over the samples ahead of the core,
    /// where a P wave would be.
    pub atrial_repetition: f64,
}

/// The shapes of a recording's beats, and the runs of early beats among them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Runs {
    shapes: Vec<BeatShape>,
    runs: Vec<Range<usize>>,
}

impl Runs {
    /// Takes one shape for each beat.
    pub fn new(intervals: &Intervals, shapes: Vec<BeatShape>) -> Self {
        let interval = |beat: usize| intervals.ending_at(beat, 0);
        let is_usual = |beat: usize| shapes[beat].likeness > USUAL_LIKENESS;
        let starts_run = |beat: usize| {
            let shortening = interval(beat - 1) - interval(beat);
            shortening > ONSET
                && is_usual(beat - 1)
                && is_usual(beat - 2)
                && interval(beat - 2) >= interval(beat) - COMPENSATION
                && (shortening - 2f64.ln()).abs() > DOUBLING_TOLERANCE
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        for beat in 2..shapes.len() {
            let goes_on = |run: &Range<usize>| {
                run.end == beat
                    && interval(beat) < interval(run.start - 1) - ONSET
                    && interval(beat) < interval(beat - 1) + OFFSET
            };
            if let Some(run) = runs.last_mut()
                && goes_on(run)
            {
                run.end += 1;
            } else if starts_run(beat) {
                runs.push(beat..beat + 1);
            }
        }
        Self { shapes, runs }
    }

    /// The beats of the run that `beat` is in, if it is in one. A run may be a single beat.
    pub fn around(&self, beat: usize) -> Option<Range<usize>> {
        let run = self.runs.get(self.runs.partition_point(|run| run.end <= beat))?;
        run.contains(&beat).then(|| run.clone())
    }

    /// Each beat's shape.
    pub fn shapes(&self) -> &[BeatShape] {
        &self.shapes
    }
}
