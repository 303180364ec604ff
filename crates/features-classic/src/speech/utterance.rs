//! Which contours are summarised, over which frames, by which statistics.

use std::ops::Range;

use dsp_core::{Error, mean};

use super::Contours;
use super::contours::HOP_SECONDS;
use super::statistics::Statistic::{self, Delta, DeltaSkew, Mean, Percentile, Skew, Spread, Trend};
use super::statistics::Summariser;
use super::timbre::{BANDS, CEPSTRA, SHAPE};

/// The utterance is what lies within this many dB of the loudest frame…
const RANGE_DB: f32 = 30.0;
/// …and within this many frames of the first and last voicing.
const MARGIN: usize = 25;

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
const COURSE: &[Statistic] = &[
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
const VOICED: &[Statistic] = &[Mean, Spread, Percentile(50), Delta(1), Delta(3)];
const UNVOICED: &[Statistic] = &[Mean, Spread];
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

/// Contours with the silence at each end left out.
pub(super) struct Utterance<'a> {
    contours: &'a Contours,
    frames: Range<usize>,
    loudest: f32,
}

impl<'a> Utterance<'a> {
    pub(super) fn new(contours: &'a Contours) -> Result<Self, Error> {
        let Contours { pitch, loudness, .. } = contours;
        let loudest = loudness.iter().copied().fold(f32::MIN, f32::max);
        let span = |holds: &dyn Fn(usize) -> bool| {
            Some((0..pitch.len()).position(holds)?..(0..pitch.len()).rposition(holds)? + 1)
        };
        let spans = span(&|i| pitch[i].is_some())
            .zip(span(&|i| pitch[i].is_some() || loudness[i] > loudest - RANGE_DB));
        let (voiced, loud) = spans.ok_or(Error::Unvoiced)?;
        let frames =
            loud.start.max(voiced.start.saturating_sub(MARGIN))..loud.end.min(voiced.end + MARGIN);
        Ok(Self { contours, frames, loudest })
    }

    /// The names of [`values`](Self::values).
    pub(super) fn columns() -> Vec<String> {
        let mut columns = TIMING.map(|name| format!("speech.timing.{name}")).to_vec();
        Utterance { contours: &Contours::default(), frames: 0..0, loudest: 0.0 }.for_each_contour(
            |name, statistics, _| {
                columns.extend(
                    statistics.iter().map(|statistic| format!("speech.{name}.{statistic}")),
                );
            },
        );
        columns
    }

    pub(super) fn values(&self) -> Vec<f64> {
        let (mut values, mut summariser) = (self.timing().to_vec(), Summariser::default());
        self.for_each_contour(|_, statistics, contour| {
            summariser.add(&mut values, statistics, contour)
        });
        values
    }

    pub(super) fn frames(&self) -> usize {
        self.frames.len()
    }

    fn for_each_contour(
        &self,
        mut visit: impl FnMut(std::fmt::Arguments<'_>, &[Statistic], Vec<f32>),
    ) {
        let Contours { pitch, formants, mel, mfcc, loudness, jitter, shimmer, shape } =
            self.contours;
        let all: Vec<usize> = self.frames.clone().collect();
        let (voiced, mut unvoiced): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&i| pitch[i].is_some());
        if unvoiced.is_empty() {
            unvoiced.clone_from(&all);
        }
        fn over(frames: &[usize], value: impl Fn(usize) -> f32) -> Vec<f32> {
            frames.iter().map(|&i| value(i)).collect()
        }
        let semitones = |i: usize| pitch[i].map(|p| 12.0 * (p.hertz as f32 / 100.0).log2());
        let periodicity = |i: usize| pitch[i].map_or(0.0, |p| p.periodicity as f32);
        let harmonicity = |share: f32| 10.0 * (share / (1.0 - share)).log10();
        let glides = all
            .array_windows()
            .filter_map(|&[a, b]| Some((4.0 * (semitones(b)? - semitones(a)?)).asinh()));
        // With no two like cycles, the voice counts as rough.
        let logs = |changes: &[f32], floor: f32| {
            if changes.is_empty() {
                vec![(20.0 * floor).ln()]
            } else {
                changes.iter().map(|change| (change + floor).ln()).collect()
            }
        };
        let prosody = [
            ("pitch.level", voiced.iter().filter_map(|&i| semitones(i)).collect()),
            ("pitch.change", glides.collect()),
            ("loudness.level", over(&all, |i| loudness[i])),
            ("loudness.voiced", over(&voiced, |i| loudness[i])),
            (
                "loudness.relative",
                over(&all, |i| {
                    (0.03 * std::f32::consts::LN_10 * (loudness[i] - self.loudest)).exp()
                }),
            ),
            (
                "loudness.change",
                all.array_windows().map(|&[a, b]| loudness[b] - loudness[a]).collect(),
            ),
            ("voice.hnr", over(&voiced, |i| harmonicity(periodicity(i).min(0.999)))),
            ("voice.jitter", logs(jitter, 1e-3)),
            ("voice.shimmer", logs(shimmer, 5e-3)),
        ];
        prosody
            .into_iter()
            .for_each(|(name, contour)| visit(format_args!("{name}"), PROSODY, contour));
        // Its low percentiles would be the 0 of the unvoiced frames.
        let upper: Vec<_> = PROSODY
            .iter()
            .copied()
            .filter(|statistic| !matches!(statistic, Percentile(..50)))
            .collect();
        visit(format_args!("voice.periodicity"), &upper, over(&all, periodicity));
        for (index, kind) in (0..3).flat_map(|index| [(index, 0), (index, 1)]) {
            let contour = voiced.iter().filter_map(|&i| {
                Some((formants[i]?[index][kind] as f32 + 20.0).ln() - 1000f32.ln())
            });
            visit(
                format_args!("formant.{}{}", ["f", "b"][kind], index + 1),
                VOICED,
                contour.collect(),
            );
        }
        for pair in 0..BANDS / 2 {
            visit(
                format_args!("mel.{}", pair + 1),
                COURSE,
                over(&all, |i| mel[i][2 * pair].midpoint(mel[i][2 * pair + 1])),
            );
        }
        for (part, frames, statistics) in
            [("all", &all, COURSE), ("voiced", &voiced, VOICED), ("unvoiced", &unvoiced, UNVOICED)]
        {
            for (index, name) in SHAPE.iter().enumerate() {
                visit(
                    format_args!("shape.{part}.{name}"),
                    statistics,
                    over(frames, |i| shape[i][index]),
                );
            }
            for index in (0..CEPSTRA).filter(|_| part != "all") {
                visit(
                    format_args!("mfcc.{part}.{index}"),
                    statistics,
                    over(frames, |i| mfcc[i][index]),
                );
            }
        }
    }

    /// The values of [`TIMING`]. Times are logarithms of seconds, and a run is unbroken voicing.
    fn timing(&self) -> [f64; TIMING.len()] {
        let (pitch, loudness) = (
            &self.contours.pitch[self.frames.clone()],
            &self.contours.loudness[self.frames.clone()],
        );
        let stretches: Vec<_> = pitch.chunk_by(|a, b| a.is_some() == b.is_some()).collect();
        let lengths = |among: &[&[Option<_>]], voiced: bool| {
            Vec::from_iter(
                among.iter().filter(|s| s[0].is_some() == voiced).map(|s| s.len() as f64),
            )
        };
        let (runs, pauses) = (
            lengths(&stretches, true),
            lengths(stretches.get(1..stretches.len() - 1).unwrap_or_default(), false),
        );
        let (count, voiced, usual) = (pitch.len() as f64, runs.iter().sum::<f64>(), mean(&runs));
        let time = |frames: f64| ((frames + 1.0) * HOP_SECONDS).ln();
        [
            time(count),
            time(voiced),
            voiced / count,
            loudness.iter().filter(|&&level| level > self.loudest - RANGE_DB).count() as f64
                / count,
            runs.len() as f64 / count / HOP_SECONDS,
            time(usual),
            time(mean(&Vec::from_iter(runs.iter().map(|run| (run - usual).powi(2)))).sqrt()),
            time(mean(&pauses)),
            time(pauses.iter().copied().fold(0.0, f64::max)),
        ]
    }
}
