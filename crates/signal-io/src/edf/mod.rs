//! EDF, EDF+ and their 24-bit forms, BDF and BDF+.

mod annotations;
mod records;
pub(crate) mod write;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use annotations::Timing;
use dsp_core::{BlockSource, ChannelInfo, ChannelRole, Header, Patient};

use crate::format::{Contents, Format, header_of, pick, to_volts};
use crate::moment::day_of;
use crate::scratch::seekable;
use crate::{Bytes, Error, MAX_CHANNELS, Moment, WallClock};

const MAX_RECORD_BYTES: u64 = 256 << 20;
/// The header has this many bytes for the file, and as many again for each signal.
const HEADER_BYTES: usize = 256;
/// How a recording that bispec has cleaned begins: its version, and an unknown patient.
const CLEANED_START: &str = "0       X X X X Cleaned_by_bispec";

/// The fields that the header has for each signal, in order.
#[derive(Clone, Copy)]
enum Field {
    Label = 0,
    Transducer = 1,
    Unit = 2,
    PhysicalMinimum = 3,
    PhysicalMaximum = 4,
    DigitalMinimum = 5,
    DigitalMaximum = 6,
    SamplesInRecord = 8,
}

/// The width of each field, with those that are not used here.
const FIELD_WIDTHS: [usize; 10] = [16, 80, 8, 8, 8, 8, 8, 80, 8, 32];

#[derive(Clone)]
struct EdfSignal {
    info: ChannelInfo,
    /// Where it stands in a record.
    bytes: Range<usize>,
    /// Physical = gain × digital + offset.
    gain: f64,
    offset: f64,
    /// The bits of a digital value that count.
    mask: i32,
}

impl EdfSignal {
    /// Codes have no unit, whatever `factor` the header's would give them. BioSemi's are the low 16
    /// bits of a digital value, and the rest tell the amplifier's state.
    fn holds_codes(&mut self, is_biosemi: bool, factor: f64) {
        self.info.unit.clear();
        self.gain /= factor;
        self.offset /= factor;
        if is_biosemi {
            (self.gain, self.offset, self.mask) = (1.0, 0.0, 0xFFFF);
        }
    }
}

#[derive(Clone)]
pub(crate) struct Edf {
    bytes: Arc<dyn Bytes>,
    header_bytes: u64,
    sample_bytes: usize,
    record_bytes: usize,
    record_seconds: f64,
    records: u64,
    is_discontinuous: bool,
    patient: Patient,
    /// Whether bispec wrote it, and so each channel's transducer names its role, if that was known.
    is_cleaned: bool,
    states_roles: bool,
    signals: Vec<EdfSignal>,
    /// Where each signal of annotations stands in a record.
    annotation_bytes: Vec<Range<usize>>,
    notes: Vec<String>,
    /// The whole second in which it starts.
    start: Option<Moment>,
}

fn text(bytes: &[u8]) -> String {
    delimited::text_of(bytes).trim_matches([' ', '\0']).into()
}

fn number<T: FromStr>(bytes: &[u8], what: &str) -> Result<T, Error> {
    let text = text(bytes);
    let parsed = text.replace(',', ".").parse();
    parsed.map_err(|_| Error::malformed(format!("its header gives `{text}` as {what}")))
}

/// Reads `dd.mm.yyhh.mm.ss`. Years run from 1985 to 2084.
fn start(fields: &[u8]) -> Option<Moment> {
    let part = |at: usize| number::<i8>(&fields[at..at + 2], "a time").ok();
    let day = || {
        let year = i16::from(part(6)?);
        day_of(year + if year < 85 { 2000 } else { 1900 }, part(3)?, part(0)?)
    };
    let minutes = 60.0 * f64::from(part(8)?) + f64::from(part(11)?);
    Some(Moment::local(day(), 60.0 * minutes + f64::from(part(14)?)))
}

/// In EDF+ the field is a code, a sex, a birth date and a name, with X for what is unknown. In plain
/// EDF it is free text.
fn patient(field: &str) -> Patient {
    let checksum = |words: &[&str]| {
        let mut words = words.to_vec();
        words.retain(|word| !Patient::is_placeholder(word));
        (!words.is_empty()).then(|| BuildHasherDefault::<DefaultHasher>::default().hash_one(words))
    };
    let field = field.to_lowercase();
    match Vec::from_iter(field.split_whitespace())[..] {
        [code, "m" | "f" | "x", birth_date, name, ..] => {
            Patient { code: checksum(&[code]), name: checksum(&[birth_date, name]) }
        }
        ref words => Patient { code: None, name: checksum(words) },
    }
}

/// The role that has this [name](ChannelRole::name).
fn role_named(name: &str) -> Option<ChannelRole> {
    use ChannelRole::*;
    let roles =
        [Unknown, Eeg, Meg, Eog, Ecg, Emg, Reference, Other, Spare, Trigger, Bookkeeping, Bad];
    roles.into_iter().find(|role| role.name() == name)
}

impl Edf {
    pub(crate) fn open(bytes: Arc<dyn Bytes>) -> Result<Self, Error> {
        let (mut input, length) = bytes.clone().open()?;
        let mut head = [0; HEADER_BYTES];
        input.read_exact(&mut head)?;
        let count: usize = number(&head[252..], "the number of signals")?;
        Error::limit("the number of channels", count as u64, MAX_CHANNELS)?;
        let mut table = vec![0; HEADER_BYTES * count];
        input.read_exact(&mut table)?;

        let mut edf = Self {
            bytes,
            header_bytes: (HEADER_BYTES * (count + 1)) as u64,
            sample_bytes: if head[0] == 0xFF { 3 } else { 2 },
            record_bytes: 0,
            record_seconds: number(&head[244..252], "a record's duration")?,
            records: 0,
            is_discontinuous: &head[195..197] == b"+D",
            patient: patient(&text(&head[8..88])),
            is_cleaned: head.starts_with(CLEANED_START.as_bytes()),
            states_roles: false,
            signals: Vec::new(),
            annotation_bytes: Vec::new(),
            notes: Vec::new(),
            start: start(&head[168..184]),
        };
        for index in 0..count {
            // Each field is stored for every signal before the next field is.
            edf.add_signal(|field| {
                let earlier_widths: usize = FIELD_WIDTHS[..field as usize].iter().sum();
                let width = FIELD_WIDTHS[field as usize];
                &table[earlier_widths * count + index * width..][..width]
            })?;
        }
        let data_bytes = length.saturating_sub(edf.header_bytes);
        let stored = data_bytes.checked_div(edf.record_bytes as u64).ok_or(Error::Empty)?;
        // A recorder that is stopped abruptly leaves the count at −1, at 0, or where it last got to.
        match number::<i64>(&head[236..244], "the number of records")? {
            claimed if claimed > stored as i64 => return Err(Error::CutOff),
            claimed if claimed == -1 || claimed == stored as i64 => {}
            claimed => edf.notes.push(format!(
                "its header counts {claimed} records, and all {stored} that it holds are read"
            )),
        }
        edf.records = stored;
        Ok(edf)
    }

    fn add_signal<'a>(&mut self, field: impl Fn(Field) -> &'a [u8]) -> Result<(), Error> {
        let name = text(field(Field::Label));
        let samples: u32 = number(field(Field::SamplesInRecord), "a number of samples")?;
        let end = self.record_bytes as u64 + u64::from(samples) * self.sample_bytes as u64;
        Error::limit("a record's size in bytes", end, MAX_RECORD_BYTES)?;
        let bytes = self.record_bytes..end as usize;
        self.record_bytes = bytes.end;
        if name == "EDF Annotations" || name == "BDF Annotations" {
            self.annotation_bytes.push(bytes);
            return Ok(());
        }

        let limit = |which: Field| number::<f64>(field(which), "a limit of a signal's range");
        let physical_minimum = limit(Field::PhysicalMinimum)?;
        let digital_minimum = limit(Field::DigitalMinimum)?;
        let gain = (limit(Field::PhysicalMaximum)? - physical_minimum)
            / (limit(Field::DigitalMaximum)? - digital_minimum);
        if !gain.is_normal() || samples == 0 {
            self.notes
                .push(format!("the channel `{name}` has no range or no samples, and is left out"));
            return Ok(());
        }
        // Rounding undoes the error of dividing by a duration such as 0.1.
        let rate = (f64::from(samples) / self.record_seconds * 1e9).round() / 1e9;
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(Error::malformed("its records have no duration"));
        }
        let (factor, unit) = to_volts(&text(field(Field::Unit)));
        let mut signal = EdfSignal {
            info: ChannelInfo { unit, ..ChannelInfo::new(name, rate) },
            bytes,
            gain: gain * factor,
            offset: (physical_minimum - gain * digital_minimum) * factor,
            mask: -1,
        };
        if let Some(role) = role_named(&text(field(Field::Transducer))).filter(|_| self.is_cleaned)
        {
            signal.info.role = role;
            self.states_roles = true;
        }
        if signal.info.role == ChannelRole::Trigger {
            // A physical range that starts below 0 was not chosen for codes.
            let is_biosemi = self.sample_bytes == 3 && (physical_minimum < 0.0 || gain == 1.0);
            signal.holds_codes(is_biosemi, factor);
        }
        self.signals.push(signal);
        Ok(())
    }
}

impl Format for Edf {
    fn header(&self) -> Header {
        let channels = self.signals.iter().map(|signal| signal.info.clone());
        Header {
            has_annotations: !self.annotation_bytes.is_empty(),
            may_have_gaps: self.is_discontinuous,
            patient: self.patient,
            states_roles: self.states_roles,
            ..header_of(channels)
        }
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        Ok(Arc::new(Self { signals: pick(&self.signals, wanted), ..self.clone() }))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        let Timing { annotations, pieces, start } = self.timing()?;
        // Each piece is read on its own, which takes a seek.
        let bytes = if pieces.is_empty() { self.bytes.clone() } else { seekable(&self.bytes)? };
        Ok(Contents {
            annotations,
            pieces,
            clock: WallClock::starting(start),
            notes: self.notes.clone(),
            // The file is known to be long enough, and any bits are a valid sample.
            is_verified: self.records > 0 && !bytes.is_packed(),
            ..Contents::new(Self { bytes, ..self.clone() }.samples(wanted)?)
        })
    }
}
