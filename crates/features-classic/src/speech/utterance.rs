//! Which contours are summarised, over which frames, by which statistics.

use std::fmt::Arguments;
use std::ops::Range;

use dsp_core::statistics::quantile;
use dsp_core::{Error, mean};

use super::Contours;
use super::contours::HOP_SECONDS;
use super::statistics::Statistic::{self, Delta, DeltaSkew, Mean, Percentile, Skew, Spread, Trend};
use super::statistics::Summariser;
use super::timbre::{BANDS, CEPSTRA, SHAPE};

/// An unvoiced frame can begin or end the utterance if it is within this many dB of the loudest.
const RANGE_DB: f32 = 30.0;
/// The utterance reaches at most this many frames beyond the first and last voiced ones.
const MARGIN_FRAMES: usize = 25;
/// A word with no voicing rises at least this many dB over its quietest tenth, as steady noise does not.
const MIN_SWELL_DB: f64 = 5.0;
/// Such a word stays that loud for at least this many frames, which a click does not.
const MIN_SWELL_FRAMES: usize = 5;

/// Pitch is given in semitones above this frequency.
const PITCH_REFERENCE_HZ: f32 = 100.0;
/// Changes of pitch, in semitones a frame, are multiplied by this before `asinh` compresses them.
const PITCH_CHANGE_SCALE: f32 = 4.0;
/// Stevens's law: the common logarithm of loudness grows by this much for each dB.
const LOG_LOUDNESS_PER_DB: f32 = 0.03;
/// Capping the periodicity caps the harmonics-to-noise ratio, at 30 dB.
const MAX_PERIODICITY: f32 = 0.999;
/// Added to jitter before its logarithm is taken.
const JITTER_FLOOR: f32 = 1e-3;
/// Added to shimmer before its logarithm is taken.
const SHIMMER_FLOOR: f32 = 5e-3;
/// A voice with no two comparable cycles counts as rough: this many times the floor.
const ROUGH_VOICE_FACTOR: f32 = 20.0;
/// Added to a formant's frequency or bandwidth before its logarithm is taken.
const FORMANT_FLOOR_HZ: f32 = 20.0;
/// A formant's logarithm is relative to this frequency.
const FORMANT_REFERENCE_HZ: f32 = 1000.0;

/// For pitch, loudness and voice quality.
const PROSODY: &[Statistic] = &[
    Mean,
    Spread,
    Percentile(5),
    Percentile(25),
    Percentile(50),
    Percentile(75),
    Percentile(95),
    Skew,
    Trend(1),
    Trend(2),
    Trend(3),
    Trend(4),
    Delta(1),
    Delta(3),
    Delta(8),
    DeltaSkew,
];
/// For spectral contours over every frame.
const ALL_FRAMES: &[Statistic] = &[
    Mean,
    Spread,
    Percentile(5),
    Percentile(95),
    Trend(1),
    Trend(2),
    Trend(3),
    Trend(4),
    Delta(1),
    Delta(3),
    DeltaSkew,
];
/// For spectral contours over the voiced frames.
const VOICED_FRAMES: &[Statistic] = &[Mean, Spread, Percentile(50), Delta(1), Delta(3)];
/// For spectral contours over the unvoiced frames.
const UNVOICED_FRAMES: &[Statistic] = &[Mean, Spread];
const TIMING: [&str; 9] = [
    "duration",
    "voiced_duration",
    "voiced_share",
    "loud_share",
    "run_rate",
    "run_mean",
    "run_spread",
    "pause_mean",
    "pause_max",
];

/// Receives a contour's name, the statistics that are wanted of it, and its values.
type Visitor<'a> = dyn FnMut(Arguments<'_>, &[Statistic], Vec<f32>) + 'a;

/// Contours with the silence at each end left out.
pub(super) struct Utterance<'a> {
    contours: &'a Contours,
    frames: Range<usize>,
    loudest: f32,
}

impl<'a> Utterance<'a> {
    /// The voiced frames, and what is audible close to them.
    pub(super) fn voiced(contours: &'a Contours) -> Result<Self, Error> {
        let audible = Self::audible(contours)?;
        let pitch = &contours.pitch;
        let is_voiced = |frame: usize| pitch[frame].is_some();
        let voiced = first_to_last(pitch.len(), is_voiced).ok_or(Error::Unvoiced)?;
        let start = audible.frames.start.max(voiced.start.saturating_sub(MARGIN_FRAMES));
        let end = audible.frames.end.min(voiced.end + MARGIN_FRAMES);
        Ok(Self { frames: start..end, ..audible })
    }

    /// What is audible of a whisper, or of a word whose vowel is too short to have a pitch.
    pub(super) fn unvoiced(contours: &'a Contours) -> Result<Self, Error> {
        // Digital silence would make any noise beside it a swell. Its bands all lie on the floor.
        let is_sound = |frame: &usize| {
            let bands = &contours.mel[*frame];
            bands[BANDS / 2..].iter().any(|&level| level != bands[BANDS - 1])
        };
        let frames = (0..contours.mel.len()).filter(is_sound);
        let levels: Vec<f64> = frames.map(|frame| contours.loudness[frame].into()).collect();
        let threshold = quantile(levels.iter().copied(), 0.1) + MIN_SWELL_DB;
        let swell = levels.iter().filter(|&&level| level > threshold).count();
        if swell < MIN_SWELL_FRAMES { Err(Error::Unvoiced) } else { Self::audible(contours) }
    }

    fn audible(contours: &'a Contours) -> Result<Self, Error> {
        let Contours { pitch, loudness, .. } = contours;
        let loudest = loudness.iter().copied().fold(f32::MIN, f32::max);
        let is_audible =
            |frame: usize| pitch[frame].is_some() || loudness[frame] > loudest - RANGE_DB;
        let frames = first_to_last(pitch.len(), is_audible).ok_or(Error::Unvoiced)?;
        Ok(Self { contours, frames, loudest })
    }

    /// The names of [`values`](Self::values).
    pub(super) fn columns() -> Vec<String> {
        let mut columns = TIMING.map(|name| format!("speech.timing.{name}")).to_vec();
        let empty = Utterance { contours: &Contours::default(), frames: 0..0, loudest: 0.0 };
        empty.for_each_contour(&mut |name, statistics, _| {
            for statistic in statistics {
                columns.push(format!("speech.{name}.{statistic}"));
            }
        });
        columns
    }

    pub(super) fn values(&self) -> Vec<f64> {
        let mut values = self.timing().to_vec();
        let mut summariser = Summariser::default();
        self.for_each_contour(&mut |_, statistics, contour| {
            summariser.add(&mut values, statistics, contour);
        });
        values
    }

    pub(super) fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// Visits the contours in the order of the columns.
    fn for_each_contour(&self, visit: &mut Visitor<'_>) {
        let all: Vec<usize> = self.frames.clone().collect();
        let (voiced, mut unvoiced): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&frame| self.contours.pitch[frame].is_some());
        if unvoiced.is_empty() {
            unvoiced.clone_from(&all);
        }
        let voiced_or_all = if voiced.is_empty() { &all } else { &voiced };
        self.visit_pitch(&all, &voiced, visit);
        self.visit_loudness(&all, voiced_or_all, visit);
        self.visit_voice_quality(&all, &voiced, visit);
        self.visit_formants(&voiced, visit);
        self.visit_mel_bands(&all, visit);
        self.visit_shape("all", &all, ALL_FRAMES, visit);
        self.visit_shape("voiced", voiced_or_all, VOICED_FRAMES, visit);
        self.visit_mfcc("voiced", voiced_or_all, VOICED_FRAMES, visit);
        self.visit_shape("unvoiced", &unvoiced, UNVOICED_FRAMES, visit);
        self.visit_mfcc("unvoiced", &unvoiced, UNVOICED_FRAMES, visit);
    }

    fn visit_pitch(&self, all: &[usize], voiced: &[usize], visit: &mut Visitor<'_>) {
        let semitones = |frame: usize| {
            let pitch = self.contours.pitch[frame]?;
            Some(12.0 * (pitch.hertz as f32 / PITCH_REFERENCE_HZ).log2())
        };
        let levels = voiced.iter().filter_map(|&frame| semitones(frame));
        visit(format_args!("pitch.level"), PROSODY, levels.collect());

        let changes = all.array_windows().filter_map(|&[earlier, later]| {
            let change = semitones(later)? - semitones(earlier)?;
            Some((PITCH_CHANGE_SCALE * change).asinh())
        });
        visit(format_args!("pitch.change"), PROSODY, changes.collect());
    }

    fn visit_loudness(&self, all: &[usize], voiced: &[usize], visit: &mut Visitor<'_>) {
        let level = |frame: usize| self.contours.loudness[frame];
        visit(format_args!("loudness.level"), PROSODY, contour(all, level));
        visit(format_args!("loudness.voiced"), PROSODY, contour(voiced, level));

        let share_of_loudest = |frame: usize| {
            (LOG_LOUDNESS_PER_DB * std::f32::consts::LN_10 * (level(frame) - self.loudest)).exp()
        };
        visit(format_args!("loudness.relative"), PROSODY, contour(all, share_of_loudest));

        let changes = all.array_windows().map(|&[earlier, later]| level(later) - level(earlier));
        visit(format_args!("loudness.change"), PROSODY, changes.collect());
    }

    fn visit_voice_quality(&self, all: &[usize], voiced: &[usize], visit: &mut Visitor<'_>) {
        let Contours { pitch, jitter, shimmer, .. } = self.contours;
        let periodicity = |frame: usize| pitch[frame].map_or(0.0, |p| p.periodicity as f32);
        let harmonics_to_noise = |frame: usize| {
            let harmonic_share = periodicity(frame).min(MAX_PERIODICITY);
            10.0 * (harmonic_share / (1.0 - harmonic_share)).log10()
        };
        visit(format_args!("voice.hnr"), PROSODY, contour(voiced, harmonics_to_noise));
        visit(format_args!("voice.jitter"), PROSODY, log_perturbations(jitter, JITTER_FLOOR));
        visit(format_args!("voice.shimmer"), PROSODY, log_perturbations(shimmer, SHIMMER_FLOOR));

        // The low percentiles of periodicity would only be the 0 of the unvoiced frames.
        let mut statistics = PROSODY.to_vec();
        statistics.retain(|statistic| !matches!(statistic, Percentile(..50)));
        visit(format_args!("voice.periodicity"), &statistics, contour(all, periodicity));
    }

    /// The frequency (`f1` to `f3`) and the bandwidth (`b1` to `b3`) of each formant.
    fn visit_formants(&self, voiced: &[usize], visit: &mut Visitor<'_>) {
        for formant in 0..3 {
            for (measure, letter) in ["f", "b"].into_iter().enumerate() {
                let logs = voiced.iter().filter_map(|&frame| {
                    let hertz = self.contours.formants[frame]?[formant][measure] as f32;
                    Some((hertz + FORMANT_FLOOR_HZ).ln() - FORMANT_REFERENCE_HZ.ln())
                });
                let number = formant + 1;
                visit(format_args!("formant.{letter}{number}"), VOICED_FRAMES, logs.collect());
            }
        }
    }

    /// The mel levels, averaged over pairs of neighbouring bands.
    fn visit_mel_bands(&self, all: &[usize], visit: &mut Visitor<'_>) {
        let mel = &self.contours.mel;
        for pair in 0..BANDS / 2 {
            let level = |frame: usize| mel[frame][2 * pair].midpoint(mel[frame][2 * pair + 1]);
            visit(format_args!("mel.{}", pair + 1), ALL_FRAMES, contour(all, level));
        }
    }

    fn visit_shape(
        &self,
        part: &str,
        frames: &[usize],
        statistics: &[Statistic],
        visit: &mut Visitor<'_>,
    ) {
        for (index, name) in SHAPE.iter().enumerate() {
            let values = contour(frames, |frame| self.contours.shape[frame][index]);
            visit(format_args!("shape.{part}.{name}"), statistics, values);
        }
    }

    fn visit_mfcc(
        &self,
        part: &str,
        frames: &[usize],
        statistics: &[Statistic],
        visit: &mut Visitor<'_>,
    ) {
        for index in 0..CEPSTRA {
            let values = contour(frames, |frame| self.contours.mfcc[frame][index]);
            visit(format_args!("mfcc.{part}.{index}"), statistics, values);
        }
    }

    /// The values of [`TIMING`]. Times are logarithms of seconds. A run is unbroken voicing, and a
    /// pause is the gap between two runs.
    fn timing(&self) -> [f64; TIMING.len()] {
        let pitch = &self.contours.pitch[self.frames.clone()];
        let loudness = &self.contours.loudness[self.frames.clone()];
        let stretches: Vec<_> = pitch.chunk_by(|a, b| a.is_some() == b.is_some()).collect();
        let mut runs = Vec::new();
        let mut pauses = Vec::new();
        for (index, stretch) in stretches.iter().enumerate() {
            let is_at_an_end = index == 0 || index == stretches.len() - 1;
            if stretch[0].is_some() {
                runs.push(stretch.len() as f64);
            } else if !is_at_an_end {
                pauses.push(stretch.len() as f64);
            }
        }

        let frames = pitch.len() as f64;
        let voiced_frames: f64 = runs.iter().sum();
        let loud_frames = loudness.iter().filter(|&&level| level > self.loudest - RANGE_DB).count();
        let mean_run = mean(&runs);
        let squared_deviations: Vec<f64> =
            runs.iter().map(|run| (run - mean_run).powi(2)).collect();
        let longest_pause = pauses.iter().copied().fold(0.0, f64::max);
        // One frame is added, so that a length of 0 has a logarithm.
        let log_seconds = |frames: f64| ((frames + 1.0) * HOP_SECONDS).ln();
        [
            log_seconds(frames),
            log_seconds(voiced_frames),
            voiced_frames / frames,
            loud_frames as f64 / frames,
            runs.len() as f64 / frames / HOP_SECONDS,
            log_seconds(mean_run),
            log_seconds(mean(&squared_deviations).sqrt()),
            log_seconds(mean(&pauses)),
            log_seconds(longest_pause),
        ]
    }
}

/// Of `count` frames, the range from the first that passes `test` to the last that does.
fn first_to_last(count: usize, test: impl Fn(usize) -> bool) -> Option<Range<usize>> {
    let first = (0..count).position(&test)?;
    let last = (0..count).rposition(&test)?;
    Some(first..last + 1)
}

fn contour(frames: &[usize], value: impl Fn(usize) -> f32) -> Vec<f32> {
    frames.iter().map(|&frame| value(frame)).collect()
}

/// Jitter or shimmer on a logarithmic scale.
fn log_perturbations(changes: &[f32], floor: f32) -> Vec<f32> {
    if changes.is_empty() {
        return vec![(ROUGH_VOICE_FACTOR * floor).ln()];
    }
    changes.iter().map(|change| (change + floor).ln()).collect()
}
