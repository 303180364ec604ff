//! The ways to draw one signal.

use dsp_core::{AUDIO_RATE, Error, Framing, Signal, Source, Welch, Window};
use features_hos::{BispectrumSettings, Estimator, Normalisation};
use pipeline::FeatureSet;
use report::signal::{decibel_scale, decibels, triangle, waveform};
use report::{Axis, Chart};

const MAX_SPECTROGRAM_COLUMNS: usize = 410;
const MAX_SPECTROGRAM_ROWS: usize = 130;
const MAX_BANDS: usize = 32;

pub(crate) struct View<'a> {
    pub(crate) title: &'a str,
    pub(crate) signal: &'a Signal,
    /// Where the signal starts in its recording.
    pub(crate) start: f64,
    pub(crate) features: &'a [FeatureSet],
}

impl View<'_> {
    fn seconds(&self) -> f64 {
        self.signal.samples().len() as f64 / self.signal.rate()
    }

    fn is_audio(&self) -> bool {
        self.signal.rate() >= AUDIO_RATE
    }

    fn frame_seconds(&self) -> f64 {
        if self.is_audio() { 0.032 } else { 256.0 / self.signal.rate() }
    }

    fn bispectrum_settings(&self) -> BispectrumSettings {
        let from_recipe = self.features.iter().find_map(|set| match set {
            FeatureSet::Bispectrum(settings) => Some(settings.estimate()),
            FeatureSet::Bicoherence(settings) => Some(settings.estimate()),
            FeatureSet::BispectrumBands(settings) => Some(settings.estimate()),
            _ => None,
        });
        let usable = from_recipe.filter(|settings| {
            settings.frame_seconds_at(self.signal.rate()) * self.signal.rate() >= 32.0
        });
        usable.unwrap_or(BispectrumSettings {
            frame_seconds: self.frame_seconds(),
            ..Default::default()
        })
    }

    pub(crate) fn waveform(&self) -> Result<Chart, Error> {
        let settings = self.bispectrum_settings();
        let rate = self.signal.rate();
        let mut voiced = Vec::new();
        if self.is_audio() {
            let framing =
                Framing::from_seconds(settings.frame_seconds_at(rate), settings.overlap, rate)?;
            // A part that is too short or silent has no voiced span, and is still worth seeing.
            voiced = settings.voicing.spans(self.signal, framing).unwrap_or_default();
        }
        Ok(waveform(self.title, self.signal.samples(), rate, self.start, &voiced))
    }

    fn welch(&self, seconds: f64, overlap: f64) -> Result<(Welch, Axis), Error> {
        let rate = self.signal.rate();
        let welch = Welch::new(Framing::from_seconds(seconds, overlap, rate)?, Window::Hann, rate)?;
        Ok((welch, Axis::linear("Frequency (Hz)", 0.0, rate / 2.0)))
    }

    pub(crate) fn spectrum(&self) -> Result<Chart, Error> {
        let (welch, frequency) = self.welch(2.0 * self.frame_seconds(), 0.5)?;
        let levels: Vec<f64> = welch
            .density(self.signal, &mut |_| {})?
            .into_iter()
            .map(|p| decibels(p, 1.0))
            .collect();
        let power = Axis::covering("Power density (dB, units²/Hz)", levels.iter().copied());
        let points = levels
            .into_iter()
            .enumerate()
            .map(|(bin, level)| (bin as f64 * welch.resolution(), level));
        Ok(Chart::sized(self.title, frequency, power, (820.0, 300.0)).line("", points))
    }

    pub(crate) fn spectrogram(&self) -> Result<Chart, Error> {
        let (welch, frequency) = self.welch(self.frame_seconds(), 0.75)?;
        let count = (4.0 * self.seconds() / self.frame_seconds()) as usize;
        let rows = welch.bins().min(MAX_SPECTROGRAM_ROWS);
        let mut columns: Vec<Vec<f64>> = Vec::new();
        let mut seen = 0;
        welch.density(self.signal, &mut |periodogram| {
            let column = seen / count.div_ceil(MAX_SPECTROGRAM_COLUMNS).max(1);
            columns.resize(column + 1, vec![0.0; rows]);
            for (bin, &power) in periodogram.iter().enumerate() {
                let cell = &mut columns[column][bin * rows / periodogram.len()];
                *cell = cell.max(power);
            }
            seen += 1;
        })?;
        let peak = columns.iter().flatten().copied().fold(0.0, f64::max);
        // Each column stands at the middle of its frame.
        let margin = f64::min(0.375 * self.frame_seconds(), self.seconds() / 4.0);
        let time =
            Axis::linear("Time (s)", self.start + margin, self.start + self.seconds() - margin);
        let chart = Chart::sized(self.title, time, frequency, (820.0, 300.0));
        Ok(chart.heat(decibel_scale(), (columns.len(), rows), |column, row| {
            Some(decibels(columns[column][row], peak))
        }))
    }

    /// The waveform, over the pitch and the formants of its voiced frames.
    pub(crate) fn pitch(&self) -> Result<Vec<Chart>, Error> {
        let from_recipe = self.features.iter().find_map(|set| match set {
            FeatureSet::Speech(settings) => Some(settings.clone()),
            FeatureSet::Voice(settings) => Some(settings.0.clone()),
            _ => None,
        });
        let rate = self.signal.rate();
        let speech = from_recipe.unwrap_or_default().plan(rate)?;
        let contours = speech.contours(self.signal.samples())?;
        if contours.pitch.iter().all(Option::is_none) {
            return Err(Error::Unvoiced);
        }
        let time_of = |frame: usize| self.start + frame as f64 * speech.hop_seconds();
        let time = Axis::linear("Time (s)", self.start, self.start + self.seconds());

        let frames = Vec::from_iter(contours.pitch.iter().enumerate());
        let runs = frames.chunk_by(|(_, a), (_, b)| a.is_some() && b.is_some()).map(|run| {
            run.iter().filter_map(|&(frame, pitch)| Some((time_of(frame), pitch.as_ref()?.hertz)))
        });
        let hertz = Axis::covering("Hz", contours.pitch.iter().flatten().map(|pitch| pitch.hertz));
        let pitch = Chart::sized("Pitch", time.clone(), hertz, (820.0, 200.0)).lines("", runs);

        let third = contours.formants.iter().flatten().map(|[_, _, [hertz, _]]| *hertz);
        let hertz = Axis::linear("Hz", 0.0, 1.05 * third.fold(3000.0, f64::max));
        let mut formants = Chart::sized("Formants", time, hertz, (820.0, 200.0));
        for (index, name) in ["F1", "F2", "F3"].into_iter().enumerate() {
            let frames = contours.formants.iter().enumerate();
            let points = frames
                .filter_map(|(frame, formants)| Some((time_of(frame), (*formants)?[index][0])));
            formants = formants.points(name, points);
        }
        let samples = waveform(self.title, self.signal.samples(), rate, self.start, &[]);
        Ok(vec![samples, pitch, formants])
    }

    pub(crate) fn wavelet(&self) -> Result<Vec<Chart>, Error> {
        let from_recipe = self.features.iter().find_map(|set| match set {
            FeatureSet::Wavelet(settings) => Some(settings),
            _ => None,
        });
        let settings = from_recipe.cloned().unwrap_or_default();
        let plan = settings.plan(self.signal.rate())?;
        let names = plan.bands();
        let nyquist = self.signal.rate() / 2.0;
        Error::require(
            names.len() <= MAX_BANDS,
            "the number of bands",
            names.len(),
            "at most 32 in a plot",
        )?;
        let edge = |band: usize| {
            if band == 0 {
                0.0
            } else if settings.packets {
                nyquist * band as f64 / names.len() as f64
            } else {
                nyquist / 2f64.powi((names.len() - band) as i32)
            }
        };
        let chart = |(band, values): (usize, Vec<f64>)| {
            let title = format!(
                "{} {}, {:.1} to {:.1} Hz",
                settings.wavelet,
                names[band],
                edge(band),
                edge(band + 1)
            );
            let time = Axis::linear(
                if band == 0 { "Time (s)" } else { "" },
                self.start,
                self.start + self.seconds(),
            );
            Chart::sized(title, time, Axis::covering("", values.iter().copied()), (820.0, 90.0))
                .waveform("", &values, self.start, values.len() as f64 / self.seconds())
        };
        Ok(plan
            .transform(self.signal.samples())?
            .into_iter()
            .enumerate()
            .rev()
            .map(chart)
            .collect())
    }

    pub(crate) fn bicoherence(&self) -> Result<Chart, Error> {
        let estimator = self.bispectrum_settings().plan(self.signal.rate())?;
        let bicoherence = estimator.bicoherence(self.signal, Normalisation::KimPowers)?;
        let level = estimator.significance_level(0.05, bicoherence.bispectrum().frames())?;
        let title = format!("{}: 5% of bins of steady noise would pass {level:.2}", self.title);
        Ok(triangle(&title, Axis::linear("Bicoherence", 0.0, 1.0), extent(&estimator), |l, m| {
            bicoherence.get(l, m)
        }))
    }

    pub(crate) fn bispectrum(&self) -> Result<Chart, Error> {
        let estimator = self.bispectrum_settings().plan(self.signal.rate())?;
        let bispectrum = estimator.estimate(self.signal)?;
        let peak = bispectrum.bins().map(|(_, _, value)| value.norm()).fold(0.0, f64::max);

        let title = format!("Bispectrum of {}", self.title);
        Ok(triangle(&title, decibel_scale(), extent(&estimator), |l, m| {
            Some(decibels(bispectrum.get(l, m)?.norm(), peak))
        }))
    }
}

/// The highest bin of an estimate, and its frequency.
fn extent(estimator: &Estimator) -> (usize, f64, &'static str) {
    let lowest = estimator.region().rows().start;
    let highest = estimator.region().row(lowest).end - 1 + lowest;
    (highest, estimator.hertz(highest), "Hz")
}
