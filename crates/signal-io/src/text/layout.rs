//! What the first lines of a text say of its channels and their rate.

use std::sync::Arc;

use dsp_core::{ChannelInfo, ChannelRole, Header};

use super::lines::LineBlock;
use super::rows::Rows;
use super::shape::{Column, Shape};
use crate::format::{header_of, to_volts};
use crate::stamps::{Clocks, Fit, Scale};
use crate::{Error, MAX_CHANNELS};

/// A given rate that is further than this share from the file's own is noted.
const RATE_TOLERANCE: f64 = 0.01;
/// A device's stamps may be this share off the rate that it states.
const CLOCK_TOLERANCE: f64 = 0.1;

/// Where the rate comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RateSource {
    User,
    File,
    Stamps,
}

pub(super) struct TextLayout {
    pub(super) shape: Arc<Shape>,
    pub(super) rate: f64,
    pub(super) rate_source: RateSource,
    pub(super) clocks: Clocks,
    /// The rate that the first lines' stamps show.
    pub(super) opening_fit: Option<Fit>,
    subject: Option<String>,
    pub(super) notes: Vec<String>,
}

/// The rate that a file states above its rows, unless exact stamps plainly show another.
fn rate_of_file(
    shape: &Shape,
    fit: Option<Fit>,
    notes: &mut Vec<String>,
) -> Result<(f64, RateSource), Error> {
    let no_rate = if shape.time.is_some() { Error::NoTimeUnit } else { Error::NoRate };
    let stamped = fit.ok_or(no_rate).and_then(|fit| fit.nominal_rate(shape.stated.start.is_some()));
    let Some(stated) = shape.stated.rate else { return Ok((stamped?, RateSource::Stamps)) };
    if let (Ok(stamped), Some(fit)) = (stamped, fit)
        && fit.is_exact
        && fit.error(stated) > CLOCK_TOLERANCE
    {
        notes.push(format!("it states {stated} Hz, and its even time stamps show {stamped} Hz"));
        return Ok((stamped, RateSource::Stamps));
    }
    Ok((stated, RateSource::File))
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

        let columns = shape.clock_columns();
        let mut rows = Rows::new(shape.clone(), columns.clone());
        rows.forgiven = forgives.then(Vec::new);
        let mut values = Vec::new();
        if !columns.is_empty() || shape.subject.is_some() {
            rows.push(start, &mut values)?;
            rows.finish(&mut values)?;
        }
        let opening =
            Vec::from_iter(values.chunks(columns.len().max(1)).map(|row| shape.readings(row)));
        let scale = Scale {
            unit: shape.time_unit,
            given_rate: given,
            stated_rate: shape.stated.rate,
            is_daily: shape.is_daily,
        };
        let clocks = Clocks::new(&opening, scale);
        let opening_fit = clocks.fit(&opening);

        let mut notes = Vec::new();
        let own_rate = rate_of_file(&shape, opening_fit, &mut notes);
        let (rate, rate_source) = match given {
            Some(given) => {
                notes.clear();
                if let Ok((suggested, _)) = own_rate
                    && (suggested / given - 1.0).abs() > RATE_TOLERANCE
                {
                    notes.push(format!(
                        "it suggests {suggested} Hz itself, and the given {given} Hz is used"
                    ));
                }
                (given, RateSource::User)
            }
            None => own_rate?,
        };
        if !shape.set_aside.is_empty() {
            let names = shape.set_aside.join(", ");
            notes.push(format!("these columns are not taken as channels: {names}"));
        }
        Ok(Self { shape, rate, rate_source, clocks, opening_fit, subject: rows.subject, notes })
    }

    /// Whether the stamps tell times of day, and so are a computer's.
    pub(super) fn is_dated(&self) -> bool {
        self.shape.stated.start.is_some()
    }

    /// Whether the rate is in keeping with the `fit` to all the stamps. It fails if it is not, unless
    /// it is the user's.
    pub(super) fn agrees_with(&self, fit: Fit) -> Result<bool, Error> {
        let agrees = fit.error(self.rate) <= CLOCK_TOLERANCE + fit.doubt;
        if !agrees && fit.has_unit && self.rate_source != RateSource::User {
            return Err(Error::OtherPace { rate: self.rate, stamped: fit.rate });
        }
        Ok(agrees)
    }

    pub(super) fn header(&self) -> Header {
        let mut channels =
            Vec::from_iter(self.shape.channels.iter().map(|&position| self.describe(position).1));
        for spare in channels.iter_mut().skip(self.shape.stated.channel_count.unwrap_or(usize::MAX))
        {
            spare.role = ChannelRole::Spare;
        }
        Header {
            has_annotations: self.shape.label.is_some() || !self.shape.markers.is_empty(),
            may_have_gaps: !self.shape.clock_columns().is_empty(),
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
        let bracketed = heading
            .strip_suffix([')', ']', '）', '］'])
            .and_then(|h| h.rsplit_once(['(', '[', '（', '［']));
        let (name, unit) =
            bracketed.unwrap_or((heading, self.shape.stated.unit.as_deref().unwrap_or("")));
        let (factor, unit) = to_volts(unit);
        let info = ChannelInfo { unit, ..ChannelInfo::new(name.trim(), self.rate) };
        (Column { position, factor }, info)
    }
}
