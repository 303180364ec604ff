//! What the first lines of a text say of its channels and their rate.

use std::sync::Arc;

use dsp_core::{ChannelInfo, Header, Signal};

use super::clock::Clock;
use super::lines::LineBlock;
use super::rows::Rows;
use super::shape::{Column, Shape};
use crate::format::{header_of, to_volts};
use crate::{Error, MAX_CHANNELS};

/// A stated rate that is further than this share from the stamps' is noted.
const RATE_TOLERANCE: f64 = 0.01;
/// A device's stamps may be this share off the rate that it states.
const CLOCK_TOLERANCE: f64 = 0.1;

pub(super) struct TextLayout {
    pub(super) shape: Arc<Shape>,
    pub(super) rate: f64,
    /// The time stamps of the first lines. It is empty if there is no time column.
    pub(super) stamps: Signal,
    subject: Option<String>,
    pub(super) notes: Vec<String>,
}

/// The rate that a file states above its rows, unless even stamps plainly show another.
fn rate_of_file(
    stated: Option<f64>,
    clock: Option<Clock<'_>>,
    notes: &mut Vec<String>,
) -> Result<f64, Error> {
    let Some(clock) = clock else { return stated.ok_or(Error::NoRate) };
    let Some(stated) = stated else { return clock.rate() };
    match clock.rate() {
        Ok(stamped) if (stamped / stated - 1.0).abs() > CLOCK_TOLERANCE && clock.is_even()? => {
            notes
                .push(format!("it states {stated} Hz, and its even time stamps show {stamped} Hz"));
            Ok(stamped)
        }
        _ => Ok(stated),
    }
}

impl TextLayout {
    /// The rate is the one `given`, or else any stated above the rows, or else that of the stamps.
    /// If `forgives` is true, garbled rows are passed over.
    pub(super) fn find(
        start: &LineBlock,
        given: Option<f64>,
        forgives: bool,
    ) -> Result<Self, Error> {
        let shape = Arc::new(Shape::find(&start.text)?);
        Error::limit("the number of channels", shape.channels.len() as u64, MAX_CHANNELS)?;

        let mut rows = Rows::new(shape.clone(), Vec::from_iter(shape.time_column()));
        rows.forgiven = forgives.then(Vec::new);
        let mut stamps = Vec::new();
        if shape.time.is_some() || shape.subject.is_some() {
            rows.push(start, &mut stamps)?;
            rows.finish(&mut stamps)?;
        }
        stamps.retain(|stamp| !stamp.is_nan());
        let mut notes = Vec::new();
        let stamps = Signal::new(stamps, 1.0)?;
        let clock =
            shape.time.is_some().then_some(Clock { stamps: &stamps, unit: shape.time_unit });
        let rate_of_file = rate_of_file(shape.stated.rate, clock, &mut notes);
        if let (Some(given), &Ok(suggested)) = (given, &rate_of_file)
            && (suggested / given - 1.0).abs() > RATE_TOLERANCE
        {
            notes.push(format!(
                "it suggests {suggested} Hz itself, and the given {given} Hz is used"
            ));
        }
        if !shape.set_aside.is_empty() {
            let names = shape.set_aside.join(", ");
            notes.push(format!("these columns are not taken as channels: {names}"));
        }
        let rate = match given {
            Some(given) => given,
            None => rate_of_file?,
        };
        Ok(Self { shape, rate, stamps, subject: rows.subject, notes })
    }

    pub(super) fn header(&self) -> Header {
        let channels = self.shape.channels.iter().map(|&position| self.describe(position).1);
        Header {
            has_annotations: self.shape.label.is_some(),
            may_have_gaps: self.shape.time.is_some(),
            subject: self.subject.clone(),
            ..header_of(channels)
        }
    }

    /// How to read the channels at these positions in the header.
    pub(super) fn columns(&self, wanted: &[usize]) -> Vec<Column> {
        wanted.iter().map(|&channel| self.describe(self.shape.channels[channel]).0).collect()
    }

    /// How to read a column, and what it is, from a name such as `Fp1 (uV)`.
    fn describe(&self, position: usize) -> (Column, ChannelInfo) {
        let heading = &self.shape.names[position];
        let bracketed = heading.strip_suffix([')', ']']).and_then(|h| h.rsplit_once(['(', '[']));
        let (name, unit) =
            bracketed.unwrap_or((heading, self.shape.stated.unit.as_deref().unwrap_or("")));
        let (factor, unit) = to_volts(unit);
        let info = ChannelInfo { unit, ..ChannelInfo::new(name.trim(), self.rate) };
        (Column { position, factor }, info)
    }
}
