//! Evoked potentials: xDAWN's spatial filters, and each epoch's covariance with the classes' mean waves.

use std::collections::BTreeMap;

use learn_core::{Error, Fit, Training, Transform, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::layout::MAX_ROWS;
use super::positive::{shrunk, times, transposed, whitening};
use super::{Tangent, TangentSpace, check_shrinkage};
use crate::tracing::{ColumnValue, Trace};
use crate::{Waves, eigen};

/// The most rows of an epoch together with the templates. The columns grow as its square.
const MAX_SIZE: usize = 64;
/// This keeps a channel that is a sum of others from being whitened into noise.
const NOISE_SHRINKAGE: f64 = 1e-3;

/// Replaces the channels' waves by those of a few mixtures in which the classes' mean waves stand out, and adds
/// their covariances with those means, in the tangent space.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Xdawn {
    /// The number of mixtures. It is capped at the number of channels.
    pub components: usize,
    /// A channel is an artefact in an epoch where its RMS is over this many times its median in training. It is
    /// damped by the square of that excess, so that it weighs little in training and says little in a decision.
    pub artefact_over: f64,
    /// How far each covariance matrix is drawn towards a multiple of the identity.
    pub shrinkage: f64,
}

impl Default for Xdawn {
    fn default() -> Self {
        Self { components: 4, artefact_over: 2.0, shrinkage: 0.05 }
    }
}

/// What rejects artefacts, and brings the channels to one scale.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Damping {
    /// Each channel's median RMS.
    usual: Array1<f64>,
    limit: f64,
    points: usize,
}

fn rms_of_rows(waves: &Array2<f64>) -> Array1<f64> {
    waves.map_axis(Axis(1), |wave| (wave.dot(&wave) / wave.len() as f64).sqrt())
}

impl Damping {
    /// The waves of `row`, as channels by points.
    fn waves_of(&self, row: ArrayView1<'_, f64>) -> Array2<f64> {
        let shape = (self.usual.len(), self.points);
        let mut waves =
            Array2::from_shape_fn(shape, |(channel, point)| row[channel * self.points + point]);
        let sizes = rms_of_rows(&waves);
        for ((mut wave, size), &usual) in waves.rows_mut().into_iter().zip(sizes).zip(&self.usual) {
            // A channel that was flat in training has taught nothing.
            wave *= if usual > 0.0 {
                (self.limit * usual / size).min(1.0).powi(2) / usual
            } else {
                0.0
            };
        }
        waves
    }
}

/// A fitted [`Xdawn`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EvokedFilters {
    damping: Damping,
    /// A row for each mixture, and a column for each channel.
    filters: Array2<f64>,
    /// Each class's mean wave in each mixture, at an RMS of 1.
    templates: Array2<f64>,
    space: TangentSpace,
}

fn under_templates(templates: &Array2<f64>, mixtures: &Array2<f64>) -> Array2<f64> {
    let shape = (templates.nrows() + mixtures.nrows(), templates.ncols());
    Array2::from_shape_vec(shape, templates.iter().chain(mixtures).copied().collect())
        .unwrap_or_default()
}

/// A row for each epoch's `mixtures`, with the upper triangle of their covariance with the `templates`.
fn triangles(templates: &Array2<f64>, mixtures: &[Array2<f64>], size: usize) -> Array2<f64> {
    let mut rows = Array2::zeros((mixtures.len(), size * (size + 1) / 2));
    for (mut row, mixtures) in rows.rows_mut().into_iter().zip(mixtures) {
        let all = under_templates(templates, mixtures);
        let square = times(&all, &transposed(&all));
        let entries = (0..size).flat_map(|a| (a..size).map(move |b| [a, b]));
        for (value, entry) in row.iter_mut().zip(entries) {
            *value = square[entry] / all.ncols() as f64;
        }
    }
    rows
}

impl Fit for Xdawn {
    type Fitted = EvokedFilters;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("components", self.components, MAX_SIZE / 2)?;
        Error::require(
            (1.0..=1e6).contains(&self.artefact_over),
            "artefact_over",
            self.artefact_over,
            "from 1 to a million",
        )?;
        check_shrinkage(self.shrinkage)
    }

    fn fit(&self, training: &Training) -> Result<EvokedFilters, Error> {
        self.check()?;
        let damping = self.damping(training)?;
        let epochs =
            Vec::from_iter(training.values().rows().into_iter().map(|row| damping.waves_of(row)));
        let means = class_means(&epochs, training);
        let filters = self.filters(&epochs, &means)?;
        let size = (means.len() + 1) * filters.nrows();
        let allowed =
            format_args!("at most {} with {} classes", MAX_SIZE / (means.len() + 1), means.len());
        Error::require(size <= MAX_SIZE, "components", self.components, allowed)?;

        let mut templates = Array2::zeros((0, damping.points));
        for mean in &means {
            templates = under_templates(&templates, &filters.dot(mean));
        }
        templates /=
            &rms_of_rows(&templates).mapv(|rms| rms.max(f64::MIN_POSITIVE)).insert_axis(Axis(1));
        let sample = epochs.iter().step_by(epochs.len().div_ceil(MAX_ROWS));
        let mixtures = Vec::from_iter(sample.map(|epoch| times(&filters, epoch)));
        let covariances = Training::unlabelled(triangles(&templates, &mixtures, size))?;
        let space = Tangent { shrinkage: self.shrinkage }.fit(&covariances)?;
        Ok(EvokedFilters { damping, filters, templates, space })
    }
}

/// The mean of each class that has any of the `epochs`.
fn class_means(epochs: &[Array2<f64>], training: &Training) -> Vec<Array2<f64>> {
    let counts = training.class_counts();
    let mut means = BTreeMap::new();
    for (epoch, &class) in epochs.iter().zip(training.labels()) {
        let mean = means.entry(class).or_insert_with(|| Array2::zeros(epoch.dim()));
        mean.scaled_add(1.0 / counts[class] as f64, epoch);
    }
    means.into_values().collect()
}

impl Xdawn {
    fn damping(&self, training: &Training) -> Result<Damping, Error> {
        let width = training.values().ncols();
        let waves = match training.columns() {
            [] => Some(Waves { channels: vec![(String::new(), 0)], points: width }),
            names => {
                Waves::among(names).filter(|waves| waves.channels.len() * waves.points == width)
            }
        };
        let advice = "give it the set `shape` alone, and put the step first";
        let waves = waves.ok_or(Error::Numerical { what: "xDAWN's filters", advice })?;
        let sizes = Vec::from_iter(
            training.values().rows().into_iter().map(|row| rms_of_rows(&waves.of(row))),
        );
        let median =
            |channel: usize| quantile::linear(sizes.iter().map(|sizes| sizes[channel]), 0.5);
        Ok(Damping {
            usual: (0..waves.channels.len()).map(median).collect(),
            limit: self.artefact_over,
            points: waves.points,
        })
    }

    /// The mixtures in which the classes' `means` have the most power, against that of all the `epochs`.
    fn filters(&self, epochs: &[Array2<f64>], means: &[Array2<f64>]) -> Result<Array2<f64>, Error> {
        let power = |waves: &[Array2<f64>]| {
            let (channels, points) = waves[0].dim();
            let sum = waves.iter().fold(Array2::zeros((channels, channels)), |sum, wave| {
                sum + times(wave, &transposed(wave))
            });
            sum / (waves.len() * points) as f64
        };
        let whitening = whitening(&shrunk(power(epochs), NOISE_SHRINKAGE))?;
        let (_, axes) = eigen::symmetric(&whitening.dot(&power(means)).dot(&whitening))?;
        Ok(times(
            &transposed(&axes.slice(s![.., ..self.components.min(axes.ncols())]).to_owned()),
            &whitening,
        ))
    }
}

impl EvokedFilters {
    /// Takes the `effects` that the step's columns have in the change from `reference` to `row`, with their
    /// `slopes`, and gives those of the waves' points. The tangent space is taken to be linear in between.
    pub(crate) fn effects_of_points(
        &self,
        [row, reference]: [ArrayView1<'_, f64>; 2],
        effects: &Array1<f64>,
        slopes: &Array1<f64>,
    ) -> Array1<f64> {
        let [waves, usual] = [row, reference].map(|row| self.damping.waves_of(row));
        let (count, points) = (self.filters.nrows(), self.damping.points);
        let of_tangent = self.space.square_of(slopes.slice(s![count * points..]), 0);
        let of_covariance = self.space.whitening.dot(&of_tangent).dot(&self.space.whitening);
        let halfway =
            under_templates(&self.templates, &self.filters.dot(&((&waves + &usual) / 2.0)));
        let through_tangent = of_covariance.slice(s![self.templates.nrows().., ..]).dot(&halfway)
            * (2.0 / points as f64);
        let direct = Array2::from_shape_fn((count, points), |(mixture, point)| {
            slopes[mixture * points + point]
        });
        let of_points =
            Array1::from_iter(self.filters.t().dot(&(direct + through_tangent)) * (waves - usual));
        // What the straight line misses is shared out by size, so that the sum stays the same.
        let sizes = of_points.abs() + f64::MIN_POSITIVE.sqrt();
        let missed = effects.sum() - of_points.sum();
        of_points + &sizes / sizes.sum() * missed
    }
}

impl Trace for EvokedFilters {
    fn source_of(&self, _: ColumnValue) -> Option<ColumnValue> {
        None
    }
}

impl Transform for EvokedFilters {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let Self { damping, filters, templates, space } = self;
        let size = templates.nrows() + filters.nrows();
        let is_sound = filters.ncols() == damping.usual.len()
            && templates.ncols() == damping.points
            && size <= MAX_SIZE;
        Error::intact(is_sound && space.layout.size == size, "xDAWN's filters")?;
        matrix::check(rows, damping.usual.len().saturating_mul(damping.points))?;
        let mixtures = Vec::from_iter(
            rows.rows().into_iter().map(|row| times(filters, &damping.waves_of(row))),
        );
        let tangents = space.transform(triangles(templates, &mixtures, size).view())?;
        let mut values = Vec::new();
        for (waves, tangent) in mixtures.iter().zip(tangents.rows()) {
            values.extend(waves);
            values.extend(tangent);
        }
        let width = filters.nrows() * damping.points + tangents.ncols();
        Array2::from_shape_vec((rows.nrows(), width), values)
            .map_err(|_| Error::Damaged("xDAWN's filters"))
    }

    fn columns(&self, input: &[String]) -> Vec<String> {
        if input.is_empty() {
            return Vec::new();
        }
        let wave = |mixture: usize| {
            (1..=self.damping.points).map(move |point| format!("xdawn{mixture}.shape.{point}"))
        };
        let entries =
            self.space.layout.entries().map(|(a, b)| format!("xdawn.tangent.{}/{}", a + 1, b + 1));
        (1..=self.filters.nrows()).flat_map(wave).chain(entries).collect()
    }
}
