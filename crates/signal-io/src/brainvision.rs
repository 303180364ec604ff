//! BrainVision: a `.vhdr` header, which names a file of samples and a `.vmrk` file of markers.

use std::collections::BTreeMap;
use std::sync::Arc;

use dsp_core::{Annotation, BlockSource, ChannelInfo, Header, Piece};

use crate::array::{Array, NumberType};
use crate::bytes::read_all;
use crate::format::{Contents, Format, header_of, to_volts};
use crate::moment::day_of;
use crate::scratch::seekable;
use crate::{Bytes, Error, MAX_CHANNELS, Moment};

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Each `key=value` up to the free comment, by its section and key in lower case.
struct Settings(BTreeMap<(String, String), String>);

impl Settings {
    fn read(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let bytes = read_all(bytes, MAX_TEXT_BYTES)?;
        let mut settings = BTreeMap::new();
        let mut section = String::new();
        // The format has two code pages, and a file says if it is in this one.
        let is_utf8 = bytes.windows(14).any(|text| text.eq_ignore_ascii_case(b"codepage=utf-8"));
        let encoding = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
        let (text, ..) = encoding.decode(&bytes);
        for line in text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with(';')) {
            if line.starts_with('[') {
                section = line.trim_matches(['[', ']']).to_lowercase();
            } else if section == "comment" {
                break;
            } else if let Some((key, value)) = line.split_once('=') {
                settings.insert((section.clone(), key.trim().to_lowercase()), value.trim().into());
            }
        }
        Ok(Self(settings))
    }

    fn get(&self, section: &str, key: &str) -> Option<&str> {
        self.0.get(&(section.into(), key.to_lowercase())).map(String::as_str)
    }

    fn common(&self, key: &str) -> Result<&str, Error> {
        self.get("common infos", key).ok_or_else(|| Error::malformed(format!("it has no {key}")))
    }

    fn positive(&self, key: &str) -> Result<f64, Error> {
        let value =
            crate::decimal::number(self.common(key)?).filter(|value| (1e-3..1e15).contains(value));
        value.ok_or_else(|| Error::malformed(format!("its {key} is not a number above 0")))
    }
}

/// The fields of a channel or a marker. A comma within one is written `\1`.
fn fields<const N: usize>(value: &str) -> [String; N] {
    let mut fields = value.split(',').map(|field| field.trim().replace("\\1", ","));
    std::array::from_fn(|_| fields.next().unwrap_or_default())
}

pub(crate) struct BrainVision {
    array: Array,
    channels: Vec<ChannelInfo>,
    markers: Option<Arc<dyn Bytes>>,
}

impl BrainVision {
    pub(crate) fn open(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let settings = Settings::read(bytes)?;
        let name = bytes.name();
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        // Files that are renamed together keep their old names in the header.
        let beside = |key: &str, ending: &str| {
            if let Ok(stated_name) = settings.common(key)
                && let Some(file) = bytes.sibling(&stated_name.replace("$b", stem))
            {
                return Some(file);
            }
            bytes.sibling(&format!("{stem}.{ending}"))
        };
        let data_name = settings.common("DataFile")?;
        let data = beside("DataFile", "eeg").ok_or_else(|| Error::NotBeside(data_name.into()))?;

        let rate = 1e6 / settings.positive("SamplingInterval")?;
        let width = settings.positive("NumberOfChannels")?.ceil() as usize;
        Error::limit("the number of channels", width as u64, MAX_CHANNELS)?;
        let mut channels = Vec::new();
        let mut factors = Vec::new();
        for number in 1..=width {
            let described = settings.get("channel infos", &format!("Ch{number}"));
            let [name, _reference, resolution, unit] = fields(described.unwrap_or_default());
            let (factor, unit) = to_volts(if unit.is_empty() { "µV" } else { &unit });
            let resolution =
                if resolution.is_empty() { Some(1.0) } else { crate::decimal::number(&resolution) };
            let wrong =
                || Error::malformed(format!("the resolution of channel {number} is not a number"));
            factors.push(factor * resolution.filter(|step| step.abs() < 1e30).ok_or_else(wrong)?);
            channels.push(ChannelInfo { unit, ..ChannelInfo::new(name, rate) });
        }
        let number = stored_number(&settings)?;
        let length = data.clone().open()?.1 as usize / (width * number.size());
        if settings.positive("DataPoints").is_ok_and(|stated| stated > length as f64) {
            return Err(Error::CutOff);
        }
        let is_interleaved = !settings
            .common("DataOrientation")
            .is_ok_and(|orientation| orientation.eq_ignore_ascii_case("vectorized"));
        let wanted = Vec::new();
        let array = Array {
            bytes: data,
            offset: 0,
            number,
            width,
            length,
            is_interleaved,
            rate,
            factors,
            wanted,
        };
        Ok(Self { array, channels, markers: beside("MarkerFile", "vmrk") })
    }

    /// Its files of samples and of markers.
    pub(crate) fn files(&self) -> Vec<Arc<dyn Bytes>> {
        [self.array.bytes.clone()].into_iter().chain(self.markers.clone()).collect()
    }

    /// Markers are named as MNE names them. As there, their times count samples, so a new
    /// segment is a splice, and only the wall clock knows how long the pause was.
    fn add_markers(&self, markers: &Settings, contents: &mut Contents) -> Result<(), Error> {
        let rate = self.array.rate;
        let mut marks = Vec::new();
        for ((_, key), value) in
            markers.0.iter().filter(|((section, _), _)| section == "marker infos")
        {
            let [kind, description, position, size, _channel, date] = fields(value);
            let wrong = |_| Error::malformed(format!("its marker {key} has no position"));
            let position = position.parse::<u64>().map_err(wrong)?.saturating_sub(1);
            marks.push((position, kind, description, size.parse::<u64>().unwrap_or(0), date));
        }
        marks.sort();
        for (position, kind, description, size, date) in marks {
            let onset = position as f64 / rate;
            if kind != "New Segment" {
                // A marker of one sample marks a moment.
                let duration = if size > 1 { size as f64 / rate } else { 0.0 };
                let text =
                    if kind.is_empty() { description } else { format!("{kind}/{description}") };
                contents.annotations.push(Annotation { onset, duration, text });
            } else if position == 0 {
                contents.clock.start = moment(&date);
            } else if position < self.array.length as u64 {
                contents.pieces.push(Piece { start: onset, offset: onset });
                if let (Some(resumed), Some(first)) = (moment(&date), contents.clock.start) {
                    let elapsed = resumed.total_seconds() - first.total_seconds();
                    contents.clock.tie(onset, elapsed.max(contents.clock.elapsed_at(onset)));
                }
            }
        }
        contents.pieces.dedup();
        Ok(())
    }
}

fn stored_number(settings: &Settings) -> Result<NumberType, Error> {
    let unsupported = || Error::Foreign {
        format: "this form of BrainVision data",
        advice: "export it in binary form, or as EDF",
    };
    if settings.common("DataFormat").is_ok_and(|format| format.eq_ignore_ascii_case("ascii")) {
        return Err(unsupported());
    }
    let kind = match settings.get("binary infos", "BinaryFormat") {
        None | Some("INT_16") => "i2",
        Some("UINT_16") => "u2",
        Some("INT_32") => "i4",
        Some("IEEE_FLOAT_32") => "f4",
        Some(_) => return Err(unsupported()),
    };
    let is_big_endian = settings.get("binary infos", "UseBigEndianOrder") == Some("YES");
    let byte_order = if is_big_endian { '>' } else { '<' };
    NumberType::of_numpy(&format!("{byte_order}{kind}")).ok_or_else(unsupported)
}

/// Reads `YYYYMMDDhhmmssuuuuuu`.
fn moment(date: &str) -> Option<Moment> {
    let part = |at: usize| date.get(at..at + 2)?.parse::<i8>().ok();
    let day = day_of(date.get(..4)?.parse().ok()?, part(4)?, part(6)?)?;
    let microseconds: u32 = date.get(12..20)?.parse().ok()?;
    let minutes = 60.0 * f64::from(part(8)?) + f64::from(part(10)?);
    Some(Moment::local(Some(day), 60.0 * minutes + f64::from(microseconds) / 1e6))
}

impl Format for BrainVision {
    fn header(&self) -> Header {
        let has_markers = self.markers.is_some();
        Header {
            has_annotations: has_markers,
            may_have_gaps: has_markers,
            ..header_of(self.channels.clone())
        }
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        let bytes = seekable(&self.array.bytes)?;
        Ok(Arc::new(Array { bytes, wanted: wanted.to_vec(), ..self.array.clone() }))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        let mut contents = Contents::new(self.samples(wanted)?);
        if let Some(markers) = &self.markers {
            self.add_markers(&Settings::read(markers)?, &mut contents)?;
        }
        Ok(contents)
    }
}
