//! The `.hea` file: a line for the record, then one for each signal.

use std::str::FromStr;

use crate::biosignal::to_volts;
use crate::{ChannelInfo, Error, MAX_CHANNELS};

pub(super) struct Record {
    /// Frames a second.
    pub(super) rate: f64,
    pub(super) frames: Option<usize>,
    pub(super) signals: Vec<Signal>,
}

pub(super) struct Signal {
    pub(super) info: ChannelInfo,
    pub(super) file: String,
    pub(super) format: u16,
    pub(super) per_frame: usize,
    /// Frames that precede its sample 0.
    pub(super) skew: usize,
    /// Bytes that precede the file's samples.
    pub(super) offset: usize,
    /// The physical size of one step.
    pub(super) step: f64,
    pub(super) baseline: f64,
    pub(super) initial: i32,
    pub(super) checksum: Option<i64>,
}

fn number<T: FromStr>(text: &str) -> Result<T, Error> {
    text.parse()
        .map_err(|_| Error::malformed(format!("its header has `{text}` where a number belongs")))
}

/// Splits off what follows `mark`.
fn suffix(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

pub(super) fn parse(text: &str) -> Result<Record, Error> {
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let fields: Vec<&str> = lines.next().ok_or(Error::Empty)?.split_whitespace().collect();
    if fields[0].contains('/') {
        return Err(Error::Unreadable(
            "a multi-segment WFDB record is not supported; give its segments".into(),
        ));
    }
    let count: usize = number(fields.get(1).unwrap_or(&""))?;
    Error::limit("the number of channels", count as u64, MAX_CHANNELS)?;
    let rate: f64 = fields.get(2).map_or(Ok(250.0), |field| number(suffix(field, '/').0))?;
    if !(rate > 0.0 && rate < 1e9) {
        return Err(Error::malformed(format!("its header states {rate} Hz")));
    }
    let frames = fields.get(3).map(|field| number(field)).transpose()?.filter(|&frames| frames > 0);
    let signals = (0..count)
        .map(|_| signal(lines.next().ok_or(Error::CutOff)?, rate))
        .collect::<Result<_, _>>()?;
    Ok(Record { rate, frames, signals })
}

/// `file format[xN][:skew][+offset] gain[(baseline)][/unit] bits zero initial checksum block name`.
fn signal(line: &str, rate: f64) -> Result<Signal, Error> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let (format, offset) = suffix(fields.get(1).unwrap_or(&""), '+');
    let (format, skew) = suffix(format, ':');
    let (format, per_frame) = suffix(format, 'x');
    let (gain, unit) = suffix(fields.get(2).unwrap_or(&"0"), '/');
    let (gain, baseline) = suffix(gain.trim_end_matches(')'), '(');
    let zero: i32 = number(fields.get(4).unwrap_or(&"0"))?;
    let per_frame: usize = number::<u16>(per_frame.unwrap_or("1"))?.max(1).into();
    let (factor, unit) = to_volts(unit.unwrap_or("mV"));
    let name = fields.get(8..).unwrap_or_default().join(" ");
    Ok(Signal {
        info: ChannelInfo { name, rate: rate * per_frame as f64, unit },
        file: fields[0].into(),
        format: number(format)?,
        per_frame,
        skew: number(skew.unwrap_or("0"))?,
        offset: number(offset.unwrap_or("0"))?,
        // A gain of zero means that it is uncalibrated, and 200 is then assumed.
        step: factor / Some(number(gain)?).filter(|&gain: &f64| gain != 0.0).unwrap_or(200.0),
        baseline: baseline.map_or(Ok(zero.into()), number)?,
        initial: fields.get(5).map_or(Ok(zero), |field| number(field))?,
        checksum: fields.get(6).map(|field| number(field)).transpose()?,
    })
}
