//! Times of day in a table of annotations, brought onto a recording's timeline.

use dsp_core::Annotation;

use super::Target;
use crate::moment::{DAY, HOUR};
use crate::{Error, Moment};

/// An event may lie this many seconds outside its recording, and still be taken to fit it.
const MARGIN: f64 = 60.0;

/// Follows a column of clock times through midnight.
pub(super) struct RunningClock {
    /// The last time that was read, and how long after the recording's start that is.
    moment: Moment,
    seconds: f64,
    /// The first time, unless the times turned out to count from the recording's start.
    pub(super) first_moment: Option<Moment>,
}

impl RunningClock {
    /// A time such as `00:10:00` may be a time of day, or the time since the start.
    pub(super) fn starting_at(moment: Moment, target: Target<'_>) -> Result<Self, Error> {
        let length = target.clock.elapsed_at(target.seconds);
        let elapsed = moment.total_seconds();
        let by_clock = target.clock.start.map(|start| moment.after(start, length));
        let is_near = by_clock.is_some_and(|seconds| (-HOUR..length).contains(&seconds));
        if elapsed < target.seconds && (!is_near || elapsed == 0.0) && moment.utc_offset.is_none() {
            return Ok(Self { moment, seconds: elapsed, first_moment: None });
        }
        let seconds = by_clock.ok_or(Error::NoStartTime)?;
        Ok(Self { moment, seconds, first_moment: Some(moment) })
    }

    /// From 23:59:30, a bare 00:00:00 is 30 s later, and not a day earlier. Rows may be out of order.
    pub(super) fn advance_to(&mut self, moment: Moment) -> f64 {
        let step = moment.instant() - self.moment.instant();
        let has_passed_midnight = moment.day.is_none() && step < -DAY / 2.0;
        let is_before_midnight =
            moment.day.is_none() && step > DAY / 2.0 && self.seconds + step > DAY;
        if has_passed_midnight {
            self.seconds += step + DAY;
        } else if is_before_midnight {
            self.seconds += step - DAY;
        } else {
            self.seconds += step;
        }
        self.moment = moment;
        self.seconds
    }
}

/// Takes `annotations` whose times are by the wall clock, and of which the first was at `first_moment`.
pub(super) fn onto_timeline(
    mut annotations: Vec<Annotation>,
    first_moment: Moment,
    target: Target<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Annotation>, Error> {
    let mut shift = 0.0;
    if target.clock.start.is_some_and(|start| start.may_be_hours_off(first_moment)) {
        shift = zone_shift(&annotations, target.clock.elapsed_at(target.seconds))?;
    }
    if shift != 0.0 {
        let hours = shift / HOUR;
        notes.push(format!(
            "its annotations fit it only in another time zone, so they are moved by {hours} h"
        ));
    }
    for annotation in &mut annotations {
        annotation.onset += shift;
        target.clock.convert(annotation);
    }
    Ok(annotations)
}

/// The difference between time zones that puts the most `annotations` within a recording of this
/// `length`. It fails if several do. Zones that are half an hour off count only if no other fits.
fn zone_shift(annotations: &[Annotation], length: f64) -> Result<f64, Error> {
    let fitting = |shift: f64| {
        let fits =
            |annotation: &&Annotation| (-MARGIN..length).contains(&(annotation.onset + shift));
        annotations.iter().filter(fits).count()
    };
    let shifts = Vec::from_iter((-28..=28).map(|halves| f64::from(halves) * HOUR / 2.0));
    let most = shifts.iter().map(|&shift| fitting(shift)).max().unwrap_or(0);
    let mut best = Vec::from_iter(shifts.into_iter().filter(|&shift| fitting(shift) == most));
    if best.iter().any(|shift| shift % HOUR == 0.0) {
        best.retain(|shift| shift % HOUR == 0.0);
    }
    match best[..] {
        _ if most == 0 => Ok(0.0),
        [only] => Ok(only),
        _ => Err(Error::UnknownZone),
    }
}
