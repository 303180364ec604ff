//! Files of named arrays: which is the signal, and which its rate, labels and channels' names.

mod eeglab;
mod matlab;
mod numpy;
mod variable;

use std::collections::HashSet;
use std::sync::Arc;

use dsp_core::{Annotation, Epoch, Piece};
pub(crate) use eeglab::Eeglab;
use variable::{NumericArray, Variable, Variables};

use crate::moment::unix_unit;
use crate::stamps::{Break, Clocks, Ledger, Placer, Readings, Scale};
use crate::{Bytes, Decoded, Error, MAX_CHANNELS, has_ending};

const RATE: &str =
    "fs sfreq srate sr rate samplerate samplingrate samplingfrequency samplingfreq fsample";
/// Names that stand for the rate in some files, and for a stimulus's frequency in others.
const FREQUENCY: &str = "freq frequency hz";
/// No light flickers faster than this for a study of the brain.
const MAX_STIMULUS_HZ: f64 = 90.0;
const LABELS: &str = "y label labels class classes target targets stage stages stimulus";
const SUBJECTS: &str = "subject subjects subjectid subjectids groups patient patients";
const CHANNEL_NAMES: &str =
    "chnames channelnames channels channellabels chanlabels clab electrodes label labels";
const TIME: &str = "t time times timestamp timestamps";
/// Lists that may be as long as a signal, and are not one.
const BOOKKEEPING: &str =
    "index trial trials trigger trig marker markers events repetition restimulus rerepetition";
/// Names that settle which array is the signal.
const SIGNAL: &str = "x data signal signals epochs val";
const MAX_EPOCHS: u64 = 1 << 20;

fn is_called(variable: &Variable, names: &str) -> bool {
    let key = variable.key();
    names.split(' ').any(|name| name == key)
}

/// Reads a `.mat` or `.npz` file, or a `.npy` of epochs. Any `rate` overrules its own.
pub(crate) fn open(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> Result<Decoded, Error> {
    let name = bytes.name();
    let is_matlab = has_ending(&name, &["mat"]);
    let Variables { all, unread, object_bytes, .. } = if is_matlab {
        matlab::read(bytes, false)?
    } else if has_ending(&name, &["npz"]) {
        numpy::read_npz(bytes)?
    } else {
        numpy::read_npy(bytes)?
    };
    let bundle = Bundle { variables: &all, is_matlab };
    let signals = bundle.signals(&unread)?;
    // A small array beside a large table is not the signal.
    if object_bytes > 8 * signals.iter().map(|(_, array)| array.count()).sum::<usize>() {
        return Err(Error::NoArray(unread));
    }
    let mut decoded = match signals[..] {
        [(name, array)] if let Some(sides) = bundle.sides_of_epochs(array) => {
            bundle.epochs(name, array, sides, rate)?
        }
        _ => bundle.continuous(&signals, rate)?,
    };
    if let Some(names) = bundle.list(CHANNEL_NAMES, decoded.channels.len())
        && names.numbers().is_none()
    {
        for ((name, _), listed_name) in decoded.channels.iter_mut().zip(names.names()) {
            *name = listed_name;
        }
    }
    let is_signal = |variable: &Variable| signals.iter().any(|(name, _)| *name == variable.name);
    let is_known = |variable: &Variable| {
        variable.length().is_some()
            && [LABELS, SUBJECTS, CHANNEL_NAMES, TIME]
                .iter()
                .any(|names| is_called(variable, names))
    };
    let unused = all.iter().filter(|variable| {
        variable.length() != Some(1) && !is_signal(variable) && !is_known(variable)
    });
    let unused: Vec<&str> =
        unused.map(|variable| &variable.name).chain(&unread).map(String::as_str).take(20).collect();
    if !unused.is_empty() {
        decoded.notes.push(format!("these variables are not used: {}", unused.join(", ")));
    }
    Ok(decoded)
}

struct Bundle<'a> {
    variables: &'a [Variable],
    is_matlab: bool,
}

/// The position of an array's longest side.
fn longest_side(array: &NumericArray) -> usize {
    (0..array.shape.len()).rev().max_by_key(|&side| array.shape[side]).unwrap_or(0)
}

fn scale_of(stamps: &[Readings], given_rate: Option<f64>) -> Scale {
    let unit = stamps.first().and_then(|first| unix_unit(first.stamp));
    Scale { unit, given_rate, ..Scale::default() }
}

impl<'a> Bundle<'a> {
    /// The list of this `length` that has the first of these `names`.
    fn list(&self, names: &str, length: usize) -> Option<&'a Variable> {
        let called = |name: &str| {
            self.variables
                .iter()
                .find(|variable| variable.length() == Some(length) && variable.key() == name)
        };
        names.split(' ').find_map(called)
    }

    /// The list of this `length` that gives classes. Texts that all differ name channels instead.
    fn labels(&self, length: usize) -> Option<&'a Variable> {
        let are_channels = |list: &Variable| {
            list.numbers().is_none()
                && list.key().starts_with("label")
                && list.names().collect::<HashSet<_>>().len() == length
        };
        self.list(LABELS, length).filter(|list| !list.has_fractions() && !are_channels(list))
    }

    /// Whether the file names this many channels.
    fn is_named(&self, count: usize) -> bool {
        let names = self.list(CHANNEL_NAMES, count).filter(|names| names.numbers().is_none());
        names.is_some_and(|names| names.names().collect::<HashSet<_>>().len() == count)
    }

    /// The side of a signal that is time. It is the longest, unless the file's lists say otherwise.
    fn time_side(&self, array: &NumericArray) -> usize {
        let long = longest_side(array);
        let [_, _] = array.shape[..] else { return long };
        let [length, width] = [array.shape[long], array.shape[1 - long]];
        let is_stamped = |count: usize| self.list(TIME, count).is_some();
        let is_short_side_time = self.is_named(length) && !self.is_named(width)
            || is_stamped(width) && !is_stamped(length);
        if is_short_side_time { 1 - long } else { long }
    }

    /// The side of a matrix that has a label for each step along it, if those steps are epochs. Labels
    /// along the longer side may be each sample's, but those last, and their signals are far longer than wide.
    fn epoch_side(&self, array: &NumericArray) -> Option<usize> {
        let long = longest_side(array);
        let [length, width] = [array.shape[long], *array.shape.get(1 - long)?];
        if self.labels(width).is_some() {
            return Some(1 - long);
        }
        let runs = runs(self.labels(length)?.names(), 1.0).len();
        (5 * runs > length || width >= 32 && length < 20 * width).then_some(long)
    }

    /// The largest array, with any others that are as long.
    fn signals(&self, unread: &[String]) -> Result<Vec<(&'a str, &'a NumericArray)>, Error> {
        let has_other_job = |variable: &Variable| {
            let is_labels = is_called(variable, LABELS) && !variable.has_fractions();
            variable.length().is_some()
                && (is_labels
                    || [SUBJECTS, TIME, BOOKKEEPING].iter().any(|names| is_called(variable, names)))
        };
        let mut arrays: Vec<(&Variable, &NumericArray)> = self
            .variables
            .iter()
            .filter(|variable| !has_other_job(variable))
            .filter_map(|variable| {
                Some((variable, variable.numbers().filter(|array| array.count() > 1)?))
            })
            .collect();
        let most = arrays.iter().map(|(_, array)| array.count()).max().unwrap_or(0);
        let is_large = |array: &NumericArray| 4 * array.count() >= most;
        if arrays.iter().any(|(variable, array)| {
            is_called(variable, SIGNAL) && array.shape.len() > 1 && is_large(array)
        }) {
            arrays.retain(|(variable, _)| is_called(variable, SIGNAL));
        }
        let &(_, largest) = arrays
            .iter()
            .max_by_key(|(_, array)| array.count())
            .ok_or_else(|| Error::NoArray(unread.to_vec()))?;
        if largest.shape.len() > 3 {
            return Err(Error::Dimensions(largest.shape.len()));
        }
        let length_of = |array: &NumericArray| array.shape[self.time_side(array)];
        let goes_with = |array: &NumericArray| {
            let are_continuous = array.shape.len().max(largest.shape.len()) < 3;
            std::ptr::eq(array, largest) || are_continuous && length_of(array) == length_of(largest)
        };
        arrays.retain(|(_, array)| goes_with(array) || is_large(array));
        if !arrays.iter().all(|(_, array)| goes_with(array)) {
            return Err(Error::SeveralArrays(
                arrays.iter().take(20).map(|(variable, _)| variable.name.clone()).collect(),
            ));
        }
        Ok(arrays.into_iter().map(|(variable, array)| (&*variable.name, array)).collect())
    }

    /// The rate that is `given`, or else the one that the file states, or else that of its time stamps.
    fn rate(
        &self,
        given: Option<f64>,
        length: usize,
        notes: &mut Vec<String>,
    ) -> Result<f64, Error> {
        let called = |names: &str| {
            let variable = self.list(names, 1)?;
            let rate =
                variable.numbers()?.all().next().filter(|rate| (1e-6..1e9).contains(rate))?;
            Some((&variable.name, rate))
        };
        let stated = called(RATE).or(called(FREQUENCY).filter(|&(_, rate)| rate > MAX_STIMULUS_HZ));
        if let (Some(given), Some((name, stated))) = (given, stated)
            && given != stated
        {
            notes.push(format!("its `{name}` is {stated}, and the given {given} Hz is used"));
        }
        if let Some(rate) = given.or(stated.map(|(_, rate)| rate)) {
            return Ok(rate);
        }
        let Some(stamps) = self.stamps(length) else {
            let doubtful = called(FREQUENCY).map(|(name, _)| Error::RateOrStimulus(name.clone()));
            return Err(doubtful.unwrap_or(Error::NoRate));
        };
        let scale = scale_of(&stamps, None);
        Clocks::new(&stamps, scale)
            .fit(&stamps)
            .ok_or(Error::NoTimeUnit)?
            .nominal_rate(scale.unit.is_some())
    }

    fn stamps(&self, length: usize) -> Option<Vec<Readings>> {
        let stamps = self.list(TIME, length)?.numbers()?.all();
        Some(stamps.map(|stamp| Readings { stamp, count: f64::NAN }).collect())
    }

    /// The pieces that follow a jump in the stamps.
    fn pieces(&self, length: usize, rate: f64) -> Vec<Piece> {
        let Some(stamps) = self.stamps(length) else { return Vec::new() };
        let mut placer = Placer::new(&Clocks::new(&stamps, scale_of(&stamps, Some(rate))), rate);
        stamps.into_iter().for_each(|row| placer.push(row));
        placer.finish();
        let mut ledger = Ledger::new(rate, None);
        while let Some(mut placing) = placer.next_placing() {
            // The samples stay as they are stored, so a short loss starts a piece too.
            if let Some(Break::Lost(samples)) = placing.before {
                placing.before = Some(Break::Gap(samples as f64 / rate));
            }
            ledger.add(placing);
        }
        ledger.pieces
    }

    fn continuous(
        &self,
        arrays: &[(&str, &NumericArray)],
        rate: Option<f64>,
    ) -> Result<Decoded, Error> {
        let length = arrays[0].1.shape[self.time_side(arrays[0].1)];
        let width: usize = arrays.iter().map(|(_, array)| array.count() / length).sum();
        Error::limit("the number of channels", width as u64, MAX_CHANNELS)?;
        let mut decoded = Decoded::default();
        decoded.rate = self.rate(rate, length, &mut decoded.notes)?;
        decoded.pieces = self.pieces(length, decoded.rate);
        for &(name, array) in arrays {
            let time = self.time_side(array);
            let count = array.count() / length;
            let between_channels = if count > 1 { array.strides[1 - time] } else { 0 };
            for channel in 0..count {
                let name = match (arrays.len(), count) {
                    (1, _) => String::new(),
                    (_, 1) => name.into(),
                    _ => format!("{name}{}", channel + 1),
                };
                let samples = array.line(channel * between_channels, array.strides[time], length);
                decoded.channels.push((name, samples.collect()));
            }
        }
        if let Some(labels) = self.labels(length) {
            decoded.annotations = runs(labels.names(), decoded.rate);
            for run in &mut decoded.annotations {
                let last_sample = run.onset + run.duration - 0.5 / decoded.rate;
                run.onset = Piece::time_of(&decoded.pieces, run.onset);
                run.duration =
                    Piece::time_of(&decoded.pieces, last_sample) + 0.5 / decoded.rate - run.onset;
            }
        }
        Ok(decoded)
    }

    /// Which sides are the epochs, the channels and the samples, if the array holds epochs. A matrix
    /// has no third side, which then stands for its one channel.
    fn sides_of_epochs(&self, array: &NumericArray) -> Option<[usize; 3]> {
        let shape = &array.shape;
        if shape.len() < 3 {
            return self.epoch_side(array).map(|side| [side, 2, 1 - side]);
        }
        // MATLAB's toolboxes put the epochs last, and Python's first.
        let usual = if self.is_matlab && longest_side(array) != 2 { [2, 0, 1] } else { [0, 2, 1] };
        let epoch_side =
            usual.into_iter().find(|&side| self.labels(shape[side]).is_some()).unwrap_or(usual[0]);
        let mut others = Vec::from_iter((0..3).filter(|&side| side != epoch_side));
        others.sort_by_key(|&side| (!self.is_named(shape[side]), shape[side]));
        Some([epoch_side, others[0], others[1]])
    }

    fn epochs(
        &self,
        name: &str,
        array: &NumericArray,
        sides: [usize; 3],
        rate: Option<f64>,
    ) -> Result<Decoded, Error> {
        let [count, width, length] = sides.map(|side| array.shape.get(side).copied().unwrap_or(1));
        let [between_epochs, between_channels, between_samples] =
            sides.map(|side| array.strides.get(side).copied().unwrap_or(0));
        Error::limit("the number of channels", width as u64, MAX_CHANNELS)?;
        Error::limit("the number of epochs", count as u64, MAX_EPOCHS)?;

        let mut notes =
            vec![format!("{name} is read as {count} epochs × {width} channels × {length} samples")];
        let rate = self.rate(rate, length, &mut notes)?;
        let channel = |channel: usize| {
            let starts =
                (0..count).map(|epoch| epoch * between_epochs + channel * between_channels);
            (
                String::new(),
                starts.flat_map(|first| array.line(first, between_samples, length)).collect(),
            )
        };
        Ok(Decoded {
            channels: (0..width).map(channel).collect(),
            rate,
            epochs: self.describe_epochs(
                count,
                length as f64 / rate,
                self.seconds_to_cue(length, rate),
            ),
            notes,
            ..Decoded::default()
        })
    }

    /// The seconds from an epoch's start to its time 0, by the times of its samples or by `tmin`.
    fn seconds_to_cue(&self, length: usize, rate: f64) -> f64 {
        let numbers = |names, length| {
            self.list(names, length)
                .and_then(Variable::numbers)
                .map(|array| Vec::from_iter(array.all().take(2)))
        };
        let seconds = match (numbers(TIME, length).as_deref(), numbers("tmin", 1).as_deref()) {
            // The times may be in any unit.
            (Some(&[first, second]), _) => -first / (second - first) / rate,
            (_, Some(&[first])) => -first,
            _ => 0.0,
        };
        if seconds.is_finite() { seconds } else { 0.0 }
    }

    fn describe_epochs(&self, count: usize, seconds: f64, cue: f64) -> Vec<Epoch> {
        let column = |names: &str| -> Vec<String> {
            let listed = self.list(names, count).or(self.list(names, 1));
            listed.map_or(Vec::new(), |list| list.names().collect())
        };
        let labels = self
            .labels(count)
            // An epoch's label may be a light's frequency.
            .or(self.list(LABELS, count).filter(|list| list.has_fractions()))
            .or(self.list(LABELS, 1))
            .map_or(Vec::new(), |list| list.names().collect());
        let subjects = column(SUBJECTS);
        let pick = |all: &[String], index: usize| {
            all.get(index).or(all.first()).filter(|text| !text.is_empty()).cloned()
        };
        let epoch = |index: usize| Epoch {
            span: index as f64 * seconds..(index + 1) as f64 * seconds,
            label: pick(&labels, index),
            subject: pick(&subjects, index),
            onset: None,
            cue,
        };
        (0..count).map(epoch).collect()
    }
}

/// An annotation for each run of samples with one label.
fn runs(labels: impl Iterator<Item = String>, rate: f64) -> Vec<Annotation> {
    let mut runs: Vec<Annotation> = Vec::new();
    for (sample, text) in labels.enumerate() {
        if runs.last().is_none_or(|last| last.text != text) {
            runs.push(Annotation { onset: sample as f64 / rate, duration: 0.0, text });
        }
        if let Some(last) = runs.last_mut() {
            last.duration = (sample + 1) as f64 / rate - last.onset;
        }
    }
    runs.retain(|run| !run.text.is_empty());
    runs
}
