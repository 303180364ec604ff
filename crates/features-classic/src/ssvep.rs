//! Filter-bank canonical correlation with flickering lights, after Chen et al. 2015.

use std::sync::OnceLock;

use dsp_core::{ChannelInfo, Error, Segment, SegmentExtractor, dot};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::finite;
use crate::fourier::Fourier;
use crate::pairs::{comparable, signals_of};

const MAX_FREQUENCIES: usize = 200;
/// The bank's bands start this many Hz apart, or the slowest light's if that is less,
const BAND_STEP: f64 = 8.0;
/// each this far below a multiple of that.
const BAND_MARGIN: f64 = 2.0;
/// They all end at this many Hz, or at this share of the rate.
const HIGHEST_HZ: f64 = 88.0;
const HIGHEST_SHARE: f64 = 0.45;
/// A vector follows from earlier ones if they leave less than this share of its power.
const DEPENDENT: f64 = 1e-10;

/// How strongly the channels follow each of some lights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SsvepSettings {
    /// The lights' frequencies, in Hz. If a recipe lists none, they are those of the classes whose names are numbers.
    pub frequencies: Vec<f64>,
    /// The number of multiples of each frequency that are sought, itself included.
    pub harmonics: usize,
    /// The most bands in the bank. Each starts higher, so that a weak harmonic is not drowned by slower activity.
    pub bands: usize,
    /// Each light is also set against the frequencies that are these many Hz above and below it.
    pub neighbours: Vec<f64>,
}

impl Default for SsvepSettings {
    fn default() -> Self {
        Self { frequencies: Vec::new(), harmonics: 3, bands: 5, neighbours: vec![0.5, 1.0] }
    }
}

impl SsvepSettings {
    /// The frequencies that a light may have, in Hz.
    pub const FLICKER: std::ops::RangeInclusive<f64> = 4.0..=80.0;

    /// The frequencies that the names of these `classes` state, such as `13` or `8.57 Hz`. A word or a 0 is a class
    /// for rest. There are none if any other number is no [flicker](Self::FLICKER), since all are then mere codes.
    pub fn frequencies_among<'a>(classes: impl IntoIterator<Item = &'a str>) -> Vec<f64> {
        let number =
            |class: &str| class.to_lowercase().trim_end_matches("hz").trim().parse::<f64>().ok();
        let mut numbers =
            Vec::from_iter(classes.into_iter().filter_map(number).filter(|&hertz| hertz != 0.0));
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        if numbers.iter().all(|hertz| Self::FLICKER.contains(hertz)) { numbers } else { Vec::new() }
    }

    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        let count = self.frequencies.len();
        Error::require(
            count <= MAX_FREQUENCIES,
            "the number of frequencies",
            count,
            format_args!("at most {MAX_FREQUENCIES}"),
        )?;
        for hertz in &self.frequencies {
            Error::require(Self::FLICKER.contains(hertz), "a frequency", hertz, "from 4 to 80 Hz")?;
        }
        for (name, count) in [
            ("harmonics", self.harmonics),
            ("bands", self.bands),
            ("the number of neighbours", self.neighbours.len()),
        ] {
            Error::require((1..=10).contains(&count), name, count, "from 1 to 10")?;
        }
        for &hertz in &self.neighbours {
            Error::require(
                hertz > 0.0 && hertz <= BAND_MARGIN,
                "a neighbour",
                hertz,
                "above 0 and at most 2 Hz",
            )?;
        }
        Ok(())
    }

    /// Checks the settings, and plans for segments that have these channels.
    pub fn plan(&self, channels: &[ChannelInfo]) -> Result<Ssvep, Error> {
        self.check()?;
        let rate = match channels {
            [only] => only.rate,
            _ => comparable(channels)?.1,
        };
        let allowed = "listed under [[features]], unless the classes are named after them, as `13` or `8.57 Hz`";
        Error::require(!self.frequencies.is_empty(), "frequencies", "unset", allowed)?;
        let highest = HIGHEST_HZ.min(HIGHEST_SHARE * rate);
        for &hertz in &self.frequencies {
            let allowed = format_args!("under {} Hz at this rate", highest - BAND_MARGIN);
            Error::require(hertz + BAND_MARGIN < highest, "a frequency", hertz, allowed)?;
        }
        let step = self.frequencies.iter().copied().fold(BAND_STEP, f64::min);
        let edges = (1..=self.bands).map(|band| [band as f64 * step - BAND_MARGIN, highest]);
        let bands =
            edges.enumerate().filter(|&(band, [low, high])| band == 0 || low + BAND_STEP <= high);
        Ok(Ssvep {
            settings: self.clone(),
            channels: channels.len(),
            rate,
            bands: bands.map(|(_, edges)| edges).collect(),
            references: OnceLock::new(),
        })
    }
}

/// Planned [`SsvepSettings`]. Each light has the logarithm of its score, how far that is above its neighbours', and
/// whether it is the highest.
#[derive(Debug, Clone)]
pub struct Ssvep {
    settings: SsvepSettings,
    channels: usize,
    rate: f64,
    bands: Vec<[f64; 2]>,
    /// The length of the first segment, and the references for that.
    references: OnceLock<(usize, Vec<Basis>)>,
}

/// Orthonormal vectors of Fourier coefficients.
type Basis = Vec<Vec<f64>>;

/// Gram and Schmidt's basis of `vectors`.
fn orthonormal(vectors: impl IntoIterator<Item = Vec<f64>>) -> Basis {
    let mut basis: Basis = Vec::new();
    for mut vector in vectors {
        let power = dot(&vector, &vector);
        for unit in &basis {
            let along = dot(&vector, unit);
            vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= along * unit);
        }
        let left = dot(&vector, &vector);
        if left > DEPENDENT * power {
            let factor = left.sqrt().recip();
            vector.iter_mut().for_each(|value| *value *= factor);
            basis.push(vector);
        }
    }
    basis
}

impl Ssvep {
    /// The sines and cosines of each light, and then of its neighbours.
    fn references(&self, fourier: &Fourier, length: usize) -> Result<Vec<Basis>, Error> {
        let SsvepSettings { frequencies, harmonics, neighbours, .. } = &self.settings;
        let mut all = Vec::new();
        for light in frequencies {
            let around = neighbours.iter().flat_map(|offset| [light - offset, light + offset]);
            for fundamental in [*light].into_iter().chain(around) {
                let multiples = (1..=*harmonics).map(|multiple| multiple as f64 * fundamental);
                let mut waves = Vec::new();
                for hertz in multiples.filter(|&hertz| hertz < self.bands[0][1]) {
                    let phase =
                        |sample: usize| std::f64::consts::TAU * hertz * sample as f64 / self.rate;
                    let (sines, cosines): (Vec<f64>, Vec<f64>) =
                        (0..length).map(|sample| phase(sample).sin_cos()).unzip();
                    waves.extend([fourier.coefficients(&sines)?, fourier.coefficients(&cosines)?]);
                }
                all.push(orthonormal(waves));
            }
        }
        Ok(all)
    }

    /// For each of the `references`, the weighted sum over the bands of its squared canonical correlation.
    fn scores(
        &self,
        fourier: &Fourier,
        spectra: &[Vec<f64>],
        references: &[Basis],
    ) -> Result<Vec<f64>, Error> {
        let mut scores = vec![0.0; references.len()];
        for (&edges, number) in self.bands.iter().zip(1..) {
            let band = fourier.band(edges);
            // With no more numbers than channels, some mixture would match any light.
            let allowed =
                format_args!("under {} for windows this short; choose occipital ones", band.len());
            Error::require(
                self.channels < band.len(),
                "the number of channels",
                self.channels,
                allowed,
            )?;
            let channels =
                orthonormal(spectra.iter().map(|spectrum| spectrum[band.clone()].to_vec()));
            if channels.is_empty() {
                return Err(Error::Flat);
            }
            let weight = f64::from(number).powf(-1.25) + 0.25;
            for (score, waves) in scores.iter_mut().zip(references) {
                let cosines = DMatrix::from_fn(channels.len(), waves.len(), |a, b| {
                    dot(&channels[a], &waves[b][band.clone()])
                });
                *score += weight * cosines.tr_mul(&cosines).symmetric_eigenvalues().max();
            }
        }
        Ok(scores)
    }
}

impl SegmentExtractor for Ssvep {
    fn columns(&self) -> Vec<String> {
        let of_light = |hertz: &f64| {
            ["score", "contrast", "is_best"].map(|name| format!("ssvep.{hertz}Hz.{name}"))
        };
        self.settings.frequencies.iter().flat_map(of_light).collect()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let (signals, length) = signals_of(segment, self.channels)?;
        let needed = (self.rate / SsvepSettings::FLICKER.start()).ceil() as usize;
        if length < needed {
            return Err(Error::TooShort { samples: length, needed });
        }
        let fourier = Fourier::new(length, self.rate)?;
        let spectra =
            signals.iter().map(|signal| fourier.coefficients(&signal.samples()[..length]));
        let spectra = spectra.collect::<Result<Vec<_>, _>>()?;
        let scores = match self.references.get() {
            Some((planned, references)) if *planned == length => {
                self.scores(&fourier, &spectra, references)?
            }
            _ => {
                let references = self.references(&fourier, length)?;
                self.references.get_or_init(|| (length, references.clone()));
                self.scores(&fourier, &spectra, &references)?
            }
        };
        let logarithms = Vec::from_iter(scores.iter().map(|score| score.max(f64::EPSILON).ln()));
        let lights = || logarithms.chunks(1 + 2 * self.settings.neighbours.len());
        // With many lights, a few trials of each cannot teach a classifier to compare their scores.
        let best = lights().map(|light| light[0]).fold(f64::MIN, f64::max);
        let of_light = |light: &[f64]| {
            [light[0], light[0] - dsp_core::mean(&light[1..]), f64::from(light[0] == best)]
        };
        finite(lights().flat_map(of_light).collect())
    }
}
