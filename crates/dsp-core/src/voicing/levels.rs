//! The first pass of voicing: how loud the speech is, and what is not speech.

use std::collections::{BTreeMap, VecDeque};

/// A frame this far above the frames on both sides is too brief to set the speech level.
const BRIEF_DB: f64 = 12.0;
/// A frame this far above the frames on both sides is a click.
const CLICK_DB: f64 = 20.0;
/// The background is steady when the 5th and 15th percentiles of level are this close.
const STEADY_DB: f64 = 2.0;
/// Resolution of the histogram of levels.
const STEP_DB: f64 = 0.1;

/// What one pass found. Levels are in decibels.
pub(super) struct FrameLevels {
    pub(super) loudest: f64,
    /// The loudest frame that is not a brief burst.
    pub(super) loudest_sustained: f64,
    /// The level of the background noise, if it is steady.
    pub(super) steady_background: Option<f64>,
    /// Frame numbers, ascending.
    pub(super) clicks: Vec<usize>,
}

/// Gathers [`FrameLevels`] frame by frame.
pub(super) struct Meter {
    levels: FrameLevels,
    /// The latest frames: one to judge, and `reach` on each side.
    recent: VecDeque<Option<f64>>,
    reach: usize,
    /// How many frames have been judged, which is the number of the next.
    judged: usize,
    /// How many frames have each level, in steps of [`STEP_DB`] from `origin`.
    histogram: BTreeMap<i64, usize>,
    /// The first finite level. Counting from it makes the histogram independent of scale.
    origin: Option<f64>,
}

impl Meter {
    /// `reach` is the number of hops between frames that share no samples.
    pub(super) fn new(reach: usize) -> Self {
        let silence = f64::NEG_INFINITY;
        Self {
            levels: FrameLevels {
                loudest: silence,
                loudest_sustained: silence,
                steady_background: None,
                clicks: Vec::new(),
            },
            recent: vec![None; reach].into(),
            reach,
            judged: 0,
            histogram: BTreeMap::new(),
            origin: None,
        }
    }

    pub(super) fn push(&mut self, level: f64) {
        self.levels.loudest = self.levels.loudest.max(level);
        if level.is_finite() {
            let origin = *self.origin.get_or_insert(level);
            let step = ((level - origin) / STEP_DB).round() as i64;
            *self.histogram.entry(step).or_default() += 1;
        }
        self.slide(Some(level));
    }

    pub(super) fn finish(mut self) -> FrameLevels {
        for _ in 0..self.reach {
            self.slide(None);
        }
        if let (Some(low), Some(high)) = (self.percentile(5), self.percentile(15)) {
            self.levels.steady_background = (high - low < STEADY_DB).then_some(high);
        }
        self.levels
    }

    /// Takes in a frame's level, or `None` past the end, and judges the frame `reach` before it.
    fn slide(&mut self, level: Option<f64>) {
        self.recent.push_back(level);
        if self.recent.len() <= 2 * self.reach {
            return;
        }
        if let Some(middle) = self.recent[self.reach] {
            let louder_side = [self.recent[0], level].into_iter().flatten().reduce(f64::max);
            let rise = middle - louder_side.unwrap_or(middle);
            if rise > CLICK_DB {
                self.levels.clicks.push(self.judged);
            } else if rise <= BRIEF_DB {
                self.levels.loudest_sustained = self.levels.loudest_sustained.max(middle);
            }
        }
        self.judged += 1;
        self.recent.pop_front();
    }

    fn percentile(&self, percent: usize) -> Option<f64> {
        let rank = self.histogram.values().sum::<usize>() * percent / 100;
        let mut seen = 0;
        for (&step, count) in &self.histogram {
            seen += count;
            if seen > rank {
                return Some(self.origin? + step as f64 * STEP_DB);
            }
        }
        None
    }
}
