//! The few dimensions in which people are compared.

use learn_core::{ClassWeights, Error, Fit, Training, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::spread::about_means;
use classify::Lda;

const FOLDS: usize = 4;
/// Ledoit and Wolf's formula shrinks too little here, since it takes each row to be independent.
const SHRINKAGE: f64 = 0.5;
/// A wider table is fitted on about this many rows, which bounds the square that is factored.
const MAX_SIDE: usize = 2000;

/// The odds of a mirrored ring against a turned one. Gestures are nearly symmetric, so a mirror must fit clearly better.
const MIRROR_ODDS: f64 = 0.05;

/// Electrodes round a limb, whose first may be anywhere on the next person.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ring {
    /// The column of the channels' mean level, as a logarithm.
    pub level: usize,
    /// The columns of each channel's excess over that, in order round the ring.
    pub channels: Vec<usize>,
}

impl Ring {
    /// The numbers of channels that are worth trying as a ring. Fewer are too far apart for one to
    /// stand in for the next, and more are laid out as a grid.
    pub const SIZES: std::ops::RangeInclusive<usize> = 6..=32;
}

/// A linear map from a table's columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Space {
    /// A row for each column of the table.
    pub(super) axes: Array2<f64>,
    /// What is then taken from each point.
    pub(super) origin: Array1<f64>,
    /// Whether the axes are the electrodes of a ring.
    pub(super) is_ring: bool,
}

impl Space {
    /// Each electrode's level. Also gives the training rows' points.
    pub(super) fn of_ring(ring: &Ring, training: &Training) -> Result<(Self, Array2<f64>), Error> {
        let width = training.values().ncols();
        let last = ring.channels.iter().fold(ring.level, |last, &column| last.max(column));
        Error::require(last < width, "a ring's column", last, "within the table")?;
        let is_part = |(column, channel): (usize, usize)| {
            column == ring.level || column == ring.channels[channel]
        };
        let axes =
            Array2::from_shape_fn((width, ring.channels.len()), |cell| f64::from(is_part(cell)));
        let space = Self { axes, origin: Array1::zeros(ring.channels.len()), is_ring: true };
        let points = space.points(training.values());
        Ok((space, points))
    }

    /// The directions that tell classes apart within a person. Also gives the training rows' points,
    /// each from a fit that did not see its person, so that they differ as new people's will.
    pub(super) fn of_discriminants(training: &Training) -> Result<(Self, Array2<f64>), Error> {
        let centre = matrix::mean(training.values());
        let space = Self::discriminants(training, &centre)?;
        let mut points = Array2::zeros((training.labels().len(), space.origin.len()));
        let everyone = training.clone().with_validation(&vec![false; points.nrows()])?;
        for fold in everyone.folds(FOLDS) {
            let of_fold = Self::discriminants(&training.subset(&fold.train)?, &centre)?;
            let held_out = of_fold.points(training.values().select(Axis(0), &fold.test).view());
            for (&row, point) in fold.test.iter().zip(held_out.rows()) {
                points.row_mut(row).assign(&point);
            }
        }
        Ok((space, points))
    }

    fn discriminants(training: &Training, centre: &Array1<f64>) -> Result<Self, Error> {
        let mut all = training.augmented().into_owned();
        let (rows, columns) = all.values().dim();
        if rows.min(columns) > MAX_SIDE {
            // The rows themselves come before their copies.
            let pool = training.labels().len().max(MAX_SIDE);
            all =
                all.subset(&Vec::from_iter((0..MAX_SIDE).map(|index| index * pool / MAX_SIDE)))?;
        }
        // A person's shift is their rows' mean departure from their classes' means.
        let departures = about_means(all.values(), all.labels());
        let unshifted = &all.values() - &departures + about_means(departures.view(), all.groups());
        let unshifted = all.with_values(unshifted, training.columns())?;
        let lda = Lda { shrinkage: Some(SHRINKAGE), class_weights: ClassWeights::Balanced };
        let scores = lda.fit(&unshifted)?.coefficients().to_owned();
        // Only the differences between the classes' scores count.
        let axes = &scores.slice(s![.., 1..]) - &scores.slice(s![.., ..1]);
        Ok(Self { origin: centre.dot(&axes), axes, is_ring: false })
    }

    pub(super) fn points(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        matrix::product(rows, self.axes.view()) - &self.origin
    }

    /// The orders in which a new person's axes may stand. A ring may be turned, and is mirrored on the other arm.
    /// Each comes with the logarithm of its prior odds.
    pub(super) fn orders(&self) -> Vec<(Vec<usize>, f64)> {
        let count = self.origin.len();
        if !self.is_ring {
            return vec![((0..count).collect(), 0.0)];
        }
        let turned = |turn: usize| (0..count).map(move |axis| (axis + turn) % count);
        (0..count)
            .flat_map(|turn| {
                [(turned(turn).collect(), 0.0), (turned(turn).rev().collect(), MIRROR_ODDS.ln())]
            })
            .collect()
    }
}
