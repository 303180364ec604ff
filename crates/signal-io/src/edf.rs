//! EDF, EDF+ and their 24-bit forms, BDF and BDF+.

use std::io::{BufReader, Read};
use std::str::FromStr;

use dsp_core::Annotation;

use crate::biosignal::{Contents, Format, check_size, distinct, to_volts};
use crate::{ChannelInfo, Error, Header, Input, MAX_CHANNELS, Piece};

const MAX_RECORD_BYTES: u64 = 256 << 20;
/// The widths of a signal's fields: label, transducer, unit, physical and digital range,
/// prefiltering, samples in a record, and a reserved one.
const FIELDS: [usize; 10] = [16, 80, 8, 8, 8, 8, 8, 80, 8, 32];

struct Signal {
    info: ChannelInfo,
    /// Where it stands in a record.
    bytes: std::ops::Range<usize>,
    /// Physical = gain × digital + offset.
    scale: (f64, f64),
}

pub(crate) struct Edf {
    input: BufReader<Box<dyn Input>>,
    width: usize,
    records: u64,
    record_bytes: usize,
    record_seconds: f64,
    discontinuous: bool,
    signals: Vec<Signal>,
    annotation_bytes: Vec<std::ops::Range<usize>>,
    notes: Vec<String>,
    /// Seconds since midnight.
    pub(crate) start_time: Option<f64>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches([' ', '\0']).into()
}

fn number<T: FromStr>(bytes: &[u8], what: &str) -> Result<T, Error> {
    let text = text(bytes);
    text.replace(',', ".")
        .parse()
        .map_err(|_| Error::malformed(format!("its header gives `{text}` as {what}")))
}

impl Edf {
    pub(crate) fn open(input: Box<dyn Input>, length: u64) -> Result<Self, Error> {
        let (mut input, mut head) = (BufReader::new(input), [0; 256]);
        input.read_exact(&mut head)?;
        let count: usize = number(&head[252..], "the number of signals")?;
        Error::limit("the number of channels", count as u64, MAX_CHANNELS)?;
        let mut table = vec![0; 256 * count];
        input.read_exact(&mut table)?;
        let record_seconds: f64 = number(&head[244..252], "a record's duration")?;
        let clock: Vec<f64> =
            head[176..184].chunks(3).filter_map(|part| number(&part[..2], "").ok()).collect();
        let mut edf = Self {
            input,
            width: if head[0] == 0xFF { 3 } else { 2 },
            records: 0,
            record_bytes: 0,
            record_seconds,
            discontinuous: &head[195..197] == b"+D",
            signals: Vec::new(),
            annotation_bytes: Vec::new(),
            notes: Vec::new(),
            start_time: (clock.len() == 3)
                .then(|| clock.iter().fold(0.0, |sum, part| 60.0 * sum + part)),
        };
        for index in 0..count {
            edf.add_signal(|field| {
                &table[FIELDS[..field].iter().sum::<usize>() * count + index * FIELDS[field]..]
                    [..FIELDS[field]]
            })?;
        }
        let held = length
            .saturating_sub(256 * (count as u64 + 1))
            .checked_div(edf.record_bytes as u64)
            .ok_or(Error::Empty)?;
        edf.records = match number::<i64>(&head[236..244], "the number of records")? {
            -1 => held,
            claimed if claimed as u64 <= held => claimed as u64,
            _ => return Err(Error::CutOff),
        };
        Ok(edf)
    }

    fn add_signal<'a>(&mut self, field: impl Fn(usize) -> &'a [u8]) -> Result<(), Error> {
        let (name, samples) = (text(field(0)), number::<u32>(field(8), "a number of samples")?);
        let end = self.record_bytes as u64 + u64::from(samples) * self.width as u64;
        Error::limit("a record's size in bytes", end, MAX_RECORD_BYTES)?;
        let bytes = std::mem::replace(&mut self.record_bytes, end as usize)..end as usize;
        if name == "EDF Annotations" || name == "BDF Annotations" {
            self.annotation_bytes.push(bytes);
            return Ok(());
        }
        let range = |index: usize| number::<f64>(field(index), "a limit of a signal's range");
        let (least, gain) = (range(3)?, (range(4)? - range(3)?) / (range(6)? - range(5)?));
        if !gain.is_normal() || samples == 0 {
            self.notes
                .push(format!("the channel `{name}` has no range or no samples, and is left out"));
            return Ok(());
        }
        let (rate, (factor, unit)) =
            (f64::from(samples) / self.record_seconds, to_volts(&text(field(2))));
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(Error::malformed("its records have no duration"));
        }
        let scale = (gain * factor, (least - gain * range(5)?) * factor);
        // Rounding undoes the error of dividing by a duration such as 0.1.
        self.signals.push(Signal {
            info: ChannelInfo { name, rate: (rate * 1e9).round() / 1e9, unit },
            bytes,
            scale,
        });
        Ok(())
    }
}

impl Format for Edf {
    fn header(&self) -> Header {
        Header {
            channels: distinct(self.signals.iter().map(|signal| signal.info.clone()).collect()),
            is_audio: false,
        }
    }

    fn read(mut self: Box<Self>, wanted: &[usize]) -> Result<Contents, Error> {
        check_size(
            wanted
                .iter()
                .map(|&i| (self.signals[i].bytes.len() / self.width) as u64 * self.records),
        )?;
        let mut contents = Contents {
            samples: vec![Vec::new(); wanted.len()],
            notes: self.notes,
            ..Default::default()
        };
        let (mut record, mut origin, mut due) =
            (vec![0; if self.records > 0 { self.record_bytes } else { 0 }], None, 0.0);
        for index in 0..self.records {
            self.input.read_exact(&mut record)?;
            for (Signal { bytes, scale: (gain, offset), .. }, samples) in
                wanted.iter().map(|&i| &self.signals[i]).zip(&mut contents.samples)
            {
                let digital = |b: &[u8]| {
                    i32::from_le_bytes([
                        0,
                        if b.len() == 3 { b[0] } else { 0 },
                        b[b.len() - 2],
                        b[b.len() - 1],
                    ]) >> (32 - 8 * b.len())
                };
                samples.extend(
                    record[bytes.clone()]
                        .chunks_exact(self.width)
                        .map(|b| gain * f64::from(digital(b)) + offset),
                );
            }
            let lists = self
                .annotation_bytes
                .iter()
                .flat_map(|bytes| record[bytes.clone()].split(|&byte| byte == 0));
            for (position, list) in lists.filter(|list| !list.is_empty()).enumerate() {
                let onset = read_list(list, &mut contents.annotations)?;
                // A record's first list tells when that record starts.
                if position == 0 {
                    let start = onset - *origin.get_or_insert(onset);
                    if self.discontinuous && (start - due).abs() > 1e-6 {
                        contents
                            .pieces
                            .push(Piece { start, offset: index as f64 * self.record_seconds });
                    }
                    due = start + self.record_seconds;
                }
            }
        }
        // With no signals, the first list may be an annotation, and times stay as they are.
        let origin = origin.filter(|_| !self.signals.is_empty()).unwrap_or(0.0);
        contents.annotations.iter_mut().for_each(|annotation| annotation.onset -= origin);
        Ok(contents)
    }
}

/// Reads `onset[␕duration]␔text␔text␔…`, and gives the onset.
fn read_list(list: &[u8], annotations: &mut Vec<Annotation>) -> Result<f64, Error> {
    let mut parts = list.split(|&byte| byte == 20);
    let mut times = parts.next().unwrap_or_default().split(|&byte| byte == 21);
    let mut time = || match times.next().map(text).unwrap_or_default() {
        blank if blank.is_empty() => Ok(0.0),
        time => time
            .parse()
            .ok()
            .filter(|t: &f64| t.is_finite())
            .ok_or_else(|| Error::malformed("an annotation's time is not a number")),
    };
    let (onset, duration) = (time()?, time()?);
    annotations.extend(parts.map(text).filter(|text| !text.is_empty()).map(|text| Annotation {
        onset,
        duration,
        text,
    }));
    Ok(onset)
}
