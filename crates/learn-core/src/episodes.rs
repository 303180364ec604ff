//! Stretches of time that have one class.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A saved table has its times to the millisecond.
const SLACK: f64 = 0.002;

/// A stretch of one recording that has one class throughout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    /// When it starts and ends, in seconds from the recording's start.
    pub span: Range<f64>,
    /// The episode's class.
    pub class: String,
}

impl Episode {
    /// The episodes that the `windows` of one recording make, in time order. Windows of one class that
    /// touch are joined. Where two overlap, each gets half of the time that they share.
    pub fn merged<'a>(windows: impl IntoIterator<Item = (Range<f64>, &'a str)>) -> Vec<Self> {
        Self::with_members(windows).into_iter().map(|(episode, _)| episode).collect()
    }

    /// Gives the episodes of [`merged`](Self::merged), each with the positions of its windows.
    pub fn with_members<'a>(
        windows: impl IntoIterator<Item = (Range<f64>, &'a str)>,
    ) -> Vec<(Self, Vec<usize>)> {
        let mut windows = Vec::from_iter(windows.into_iter().enumerate());
        windows.sort_by(|(_, a), (_, b)| a.0.start.total_cmp(&b.0.start));
        let mut episodes: Vec<(Self, Vec<usize>)> = Vec::new();
        for (position, (mut span, class)) in windows {
            if let Some((last, members)) = episodes.last_mut()
                && span.start <= last.span.end + SLACK
            {
                if last.class == class {
                    last.span.end = last.span.end.max(span.end);
                    members.push(position);
                    continue;
                }
                span.start = span.start.midpoint(last.span.end).max(last.span.start).min(span.end);
                last.span.end = span.start;
            }
            episodes.push((Self { span, class: class.into() }, vec![position]));
        }
        episodes
    }

    /// The episode's length in seconds.
    pub fn seconds(&self) -> f64 {
        self.span.end - self.span.start
    }
}
