//! The `.hea` file: a line for the record, then one for each signal.

use std::str::FromStr;

use crate::format::to_volts;
use crate::moment::day_of;
use crate::{ChannelInfo, Error, MAX_CHANNELS, Moment};

/// Frames a second, where the header gives no rate.
const DEFAULT_RATE: f64 = 250.0;
const MAX_RATE: f64 = 1e9;
/// Steps to a physical unit, where the gain is missing or zero, which means uncalibrated.
const DEFAULT_GAIN: f64 = 200.0;

pub(super) struct Record {
    /// Frames a second.
    pub(super) rate: f64,
    pub(super) frames: Option<usize>,
    pub(super) start: Option<Moment>,
    pub(super) signals: Vec<WfdbSignal>,
}

pub(super) struct WfdbSignal {
    pub(super) info: ChannelInfo,
    pub(super) file: String,
    pub(super) format: u16,
    /// Its samples in each frame.
    pub(super) per_frame: usize,
    /// Frames that precede its sample 0.
    pub(super) skew: usize,
    /// Bytes that precede the file's samples.
    pub(super) offset: usize,
    /// The physical size of one step.
    pub(super) step: f64,
    /// The stored value that stands for physical zero.
    pub(super) baseline: f64,
    /// The stored value of its first sample.
    pub(super) initial: i32,
    pub(super) checksum: Option<i64>,
}

fn number<T: FromStr>(text: &str) -> Result<T, Error> {
    text.parse()
        .map_err(|_| Error::malformed(format!("its header has `{text}` where a number belongs")))
}

/// The number in a field that may be left out.
fn optional_number<T: FromStr>(text: Option<&str>) -> Result<Option<T>, Error> {
    text.map(number).transpose()
}

/// The text before `mark`, and the text after it if it is there.
fn split_suffix(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

pub(super) fn parse(text: &str) -> Result<Record, Error> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let fields: Vec<&str> = lines.next().ok_or(Error::Empty)?.split_whitespace().collect();
    // `name[/segments] signals rate[/counter] frames time date`
    let field = |index: usize| fields.get(index).copied();
    if fields[0].contains('/') {
        return Err(Error::MultiSegment);
    }
    let count: usize = number(field(1).unwrap_or(""))?;
    Error::limit("the number of channels", count as u64, MAX_CHANNELS)?;
    let rate_text = field(2).map(|text| split_suffix(text, '/').0);
    let rate = optional_number(rate_text)?.unwrap_or(DEFAULT_RATE);
    if !(rate > 0.0 && rate < MAX_RATE) {
        return Err(Error::malformed(format!("its header states {rate} Hz")));
    }
    let frames = optional_number(field(3))?.filter(|&frames| frames > 0);
    let mut signals = Vec::new();
    for _ in 0..count {
        let line = lines.next().ok_or(Error::CutOff)?;
        signals.push(parse_signal(line, rate)?);
    }
    let start =
        field(4).and_then(Moment::parse).map(|time| Moment { day: field(5).and_then(day), ..time });
    Ok(Record { rate, frames, start, signals })
}

/// Reads `dd/mm/yyyy`.
fn day(text: &str) -> Option<i64> {
    let mut parts = text.rsplit('/');
    day_of(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?)
}

/// `file format[xN][:skew][+offset] gain[(baseline)][/unit] bits zero initial checksum block name`.
fn parse_signal(line: &str, rate: f64) -> Result<WfdbSignal, Error> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let field = |index: usize| fields.get(index).copied();
    let (format, offset) = split_suffix(field(1).unwrap_or(""), '+');
    let (format, skew) = split_suffix(format, ':');
    let (format, per_frame) = split_suffix(format, 'x');
    let (gain, unit) = split_suffix(field(2).unwrap_or("0"), '/');
    let (gain, baseline) = split_suffix(gain.trim_end_matches(')'), '(');
    let (unit_factor, unit) = to_volts(unit.unwrap_or("mV"));
    let name = fields.get(8..).unwrap_or_default().join(" ");

    let adc_zero: i32 = optional_number(field(4))?.unwrap_or(0);
    let per_frame: u16 = optional_number(per_frame)?.unwrap_or(1);
    let per_frame = usize::from(per_frame.max(1));
    Ok(WfdbSignal {
        info: ChannelInfo { unit, ..ChannelInfo::new(name, rate * per_frame as f64) },
        file: fields[0].into(),
        format: number(format)?,
        per_frame,
        skew: optional_number(skew)?.unwrap_or(0),
        offset: optional_number(offset)?.unwrap_or(0),
        step: unit_factor / parse_gain(gain)?,
        baseline: optional_number(baseline)?.unwrap_or(adc_zero.into()),
        initial: optional_number(field(5))?.unwrap_or(adc_zero),
        checksum: optional_number(field(6))?,
    })
}

fn parse_gain(text: &str) -> Result<f64, Error> {
    let gain: f64 = number(text)?;
    Ok(if gain == 0.0 { DEFAULT_GAIN } else { gain })
}
