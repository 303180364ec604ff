//! EEGLAB's datasets: a `.set`, which is a MATLAB file, with the samples in it or in an `.fdt`.

use std::sync::Arc;

use dsp_core::{Annotation, BlockSource, ChannelInfo, ChannelRole, Epoch, Header};

use super::matlab;
use super::variable::{Value, Variable};
use crate::array::{Array, NumberType};
use crate::decimal::number;
use crate::format::{Contents, Format, header_of};
use crate::scratch::seekable;
use crate::{Bytes, Error, InMemory, MAX_CHANNELS};

/// EEGLAB keeps its samples in microvolts.
const MICROVOLT: f64 = 1e-6;
/// In a dataset whose types of event are numbers, this one marks a splice.
const NUMERIC_BOUNDARY: &str = "-99";

pub(crate) struct Eeglab {
    array: Array,
    header: Header,
    annotations: Vec<Annotation>,
    /// The `.fdt`, if the samples are in one.
    pub(crate) data_file: Option<Arc<dyn Bytes>>,
}

/// A dataset's fields. Older files have them in a structure `EEG`, and newer ones at the top.
struct Fields(Vec<Variable>);

impl Fields {
    fn position(&self, name: &str) -> Option<usize> {
        let is_called = |variable: &Variable| {
            variable.name.strip_prefix("EEG.").unwrap_or(&variable.name) == name
        };
        self.0.iter().position(is_called)
    }

    /// A field's values as texts. There are none if it is absent.
    fn texts(&self, name: &str) -> Vec<String> {
        self.position(name)
            .map_or(Vec::new(), |position| self.0[position].names().take(1 << 24).collect())
    }

    fn numbers(&self, name: &str) -> Vec<Option<f64>> {
        self.texts(name)
            .iter()
            .map(|text| number(text).filter(|value| value.abs() < 1e15))
            .collect()
    }

    fn positive(&self, name: &str) -> Result<f64, Error> {
        let value = self.numbers(name).first().copied().flatten().filter(|&value| value >= 1e-3);
        value.ok_or_else(|| {
            Error::malformed(format!("it has no `{name}` above 0, as an EEGLAB dataset does"))
        })
    }
}

impl Eeglab {
    pub(crate) fn open(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let mut fields = Fields(matlab::read(bytes, true)?.all);
        let rate = fields.positive("srate")?;
        let [width, points] = [fields.positive("nbchan")?, fields.positive("pnts")?]
            .map(|count| count.ceil() as usize);
        let trials = fields.positive("trials").unwrap_or(1.0).ceil() as usize;
        Error::limit("the number of channels", width as u64, MAX_CHANNELS)?;
        Error::limit("the number of epochs", trials as u64, super::MAX_EPOCHS)?;

        let position = fields.position("data").ok_or(Error::Empty)?;
        let (data, number, data_file) = match fields.0.swap_remove(position).value {
            Value::Numbers(samples) => (InMemory::file("", samples.bytes), samples.number, None),
            Value::Texts(name) => {
                let file = data_file(bytes, &name.concat())?;
                (file.clone(), NumberType::F32, Some(file))
            }
        };
        let length = points.saturating_mul(trials);
        if (data.clone().open()?.1 as usize) < length.saturating_mul(width * number.size()) {
            return Err(Error::CutOff);
        }
        let mut array = Array {
            bytes: data,
            offset: 0,
            number,
            width,
            length,
            is_interleaved: true,
            rate,
            factors: vec![MICROVOLT; width],
            wanted: Vec::new(),
        };
        let mut header = channels(&fields, width, rate);
        for (position, channel) in header.channels.iter_mut().enumerate() {
            if channel.role == ChannelRole::Trigger {
                channel.unit.clear();
                array.factors[position] = factor_of_codes(&array, position)?;
            }
        }
        let mut annotations = events(&fields, rate);
        if trials > 1 {
            header.epochs = epochs(&fields, &annotations, trials, points as f64 / rate, rate);
            annotations.clear();
        }
        annotations.retain(|event| event.onset.is_finite() && !event.text.is_empty());
        header.has_annotations = !annotations.is_empty();
        Ok(Self { array, header, annotations, data_file })
    }
}

/// Files that are renamed together keep their old names inside, so the dataset's own name comes first.
fn data_file(dataset: &Arc<dyn Bytes>, stated: &str) -> Result<Arc<dyn Bytes>, Error> {
    if crate::has_ending(stated, &["dat"]) {
        let advice = "load it in EEGLAB, and save it again";
        return Err(Error::Foreign { format: "EEGLAB's old .dat file", advice });
    }
    let name = dataset.name();
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let file = dataset.sibling(&format!("{stem}.fdt")).or_else(|| dataset.sibling(stated));
    file.ok_or_else(|| Error::NotBeside(stated.into()))
}

fn channels(fields: &Fields, width: usize, rate: f64) -> Header {
    let names = fields.texts("chanlocs.labels");
    let types = fields.texts("chanlocs.type");
    let channel = |position: usize| {
        let mut channel = ChannelInfo::new(names.get(position).cloned().unwrap_or_default(), rate);
        channel.role =
            channel.role.overruled_by(role_of(types.get(position).map_or("", |kind| kind)));
        channel.unit = "V".into();
        channel
    };
    Header {
        states_roles: types.iter().any(|kind| !kind.is_empty()),
        ..header_of((0..width).map(channel))
    }
}

/// A channel's type is free text, so one that is not known says nothing.
fn role_of(kind: &str) -> ChannelRole {
    let role = ChannelRole::of_type(kind);
    let is_known =
        ["misc", "resp", "gsr", "temp"].iter().any(|other| kind.eq_ignore_ascii_case(other));
    if role == ChannelRole::Other && !is_known { ChannelRole::Unknown } else { role }
}

/// A trigger's codes are stored as they are, unless an exporter took them for volts.
fn factor_of_codes(array: &Array, channel: usize) -> Result<f64, Error> {
    let mut reader = Arc::new(Array { wanted: vec![channel], ..array.clone() }).open(&[0])?;
    let mut block = [Vec::new()];
    while reader.read(&mut block)? {
        if let Some(volts) = block[0].drain(..).find(|&volts| volts != 0.0) {
            return Ok(if volts.abs() > 0.9 { MICROVOLT } else { 1.0 });
        }
    }
    Ok(1.0)
}

/// Every event, in the dataset's order. One with no latency has a NaN onset.
fn events(fields: &Fields, rate: f64) -> Vec<Annotation> {
    let durations = fields.numbers("event.duration");
    let listed = fields.texts("event.type").into_iter().zip(fields.numbers("event.latency"));
    let event = |(position, (text, latency)): (usize, (String, Option<f64>))| {
        // Latencies count samples from 1.
        let sample = latency.unwrap_or(f64::NAN) - 1.0;
        if text == "boundary" || text == NUMERIC_BOUNDARY {
            // It lies between two samples, and its duration is that of what was cut out.
            return Annotation {
                onset: sample.ceil() / rate,
                duration: 0.0,
                text: "boundary".into(),
            };
        }
        // An event of one sample marks a moment.
        let samples = durations.get(position).copied().flatten().filter(|&samples| samples > 1.0);
        Annotation { onset: sample / rate, duration: samples.unwrap_or(0.0) / rate, text }
    };
    listed.enumerate().map(event).collect()
}

/// An epoch is labelled by the event at its time 0. That event's original says when it was recorded.
fn epochs(
    fields: &Fields,
    events: &[Annotation],
    count: usize,
    seconds: f64,
    rate: f64,
) -> Vec<Epoch> {
    let lead = -fields.numbers("xmin").first().copied().flatten().unwrap_or(0.0);
    let originals = fields.numbers("event.urevent");
    let original_latencies = fields.numbers("urevent.latency");
    let unlabelled = |index: usize| Epoch {
        span: index as f64 * seconds..(index + 1) as f64 * seconds,
        onset: None,
        cue: lead,
        label: None,
        subject: None,
    };
    let mut epochs = Vec::from_iter((0..count).map(unlabelled));
    // Where an epoch starts after its event, it takes the first event that is listed for it.
    let listed_epochs = fields.numbers("event.epoch");
    for is_time_needed in [true, false] {
        for (position, event) in events.iter().enumerate() {
            let index = listed_epochs.get(position).copied().flatten().unwrap_or(0.0) as usize;
            let Some(epoch) = index.checked_sub(1).and_then(|index| epochs.get_mut(index)) else {
                continue;
            };
            let within = event.onset - epoch.span.start;
            let is_at_zero = (within - lead).abs() <= 1.5 / rate;
            if epoch.label.is_none() && !event.text.is_empty() && (is_at_zero || !is_time_needed) {
                epoch.label = Some(event.text.clone());
                let original = originals.get(position).copied().flatten().unwrap_or(0.0) as usize;
                let latency =
                    original.checked_sub(1).and_then(|index| *original_latencies.get(index)?);
                epoch.onset = latency.map(|latency| (latency - 1.0) / rate - within);
            }
        }
    }
    epochs
}

impl Format for Eeglab {
    fn header(&self) -> Header {
        self.header.clone()
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        let bytes = seekable(&self.array.bytes)?;
        Ok(Arc::new(Array { bytes, wanted: wanted.to_vec(), ..self.array.clone() }))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        Ok(Contents {
            annotations: self.annotations.clone(),
            ..Contents::new(self.samples(wanted)?)
        })
    }
}
