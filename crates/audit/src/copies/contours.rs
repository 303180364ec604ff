//! Recordings whose levels rise and fall alike, band by band and in fine detail.
//!
//! Gain, noise, a shift in time, and changes of pitch and tempo all leave that detail in place,
//! whereas a speaker who repeats a sentence does not.

use std::collections::BTreeSet;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use learn_core::neighbours::{Neighbour, near_each};
use learn_core::{Outline, Provenance, map_jobs};
use ndarray::{Array1, Array2, Axis, aview1, s};

use super::Link;
use crate::Error;

/// An actor who repeats a sentence hardly ever correlates this much.
const CERTAIN: f32 = 0.86;
/// Changes of pitch and tempo can lower a copy's correlation to this. It is enough where a corpus
/// has been augmented, which shows in many of its recordings having a certain copy.
const LIKELY: f32 = 0.68;
const AUGMENTED_SHARE: f64 = 0.1;
/// Each recording is compared with this many that are near in shape, and half as many in features.
const CANDIDATES: usize = 6;
const SHAPE_POINTS: usize = 16;
const LEAST_FRAMES: usize = 40;
/// A steady sound has less detail than this, in decibels, and so nothing to be known by.
const LEAST_DETAIL: f32 = 0.2;
/// How many frames from the alignment of their centres two copies are looked for, at the same tempo
/// and at another.
const SHIFT: isize = 50;
const STRETCHED_SHIFT: isize = 8;
/// Tempi are tried in these steps, on each side of the ratio of the two recordings' spreads.
const TEMPO_STEP: f32 = 1.012;
const TEMPO_STEPS: i32 = 6;

struct Contour {
    /// A row for each frame, and a column for each band: the level less its own running mean.
    detail: Array2<f32>,
    /// The mean and deviation of time, weighted by level, in frames.
    centre: f32,
    spread: f32,
    /// The levels at fixed fractions of the spread around the centre.
    shape: Array1<f64>,
    is_sound: bool,
}

/// The mean of each band from `from` up to `to`, as far as there are frames.
fn mean_between(levels: &Array2<f32>, from: f32, to: f32) -> Array1<f32> {
    let frame = |time: f32| (time.round() as usize).min(levels.nrows());
    let part = levels.slice(s![frame(from)..frame(to), ..]);
    part.mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(levels.ncols()))
}

/// The mean of each band over the frames within `reach` of each, as far as there are frames.
fn running_mean(levels: &Array2<f32>, reach: usize) -> Array2<f32> {
    let frames = levels.nrows();
    let mut sums = Array2::zeros(levels.dim());
    let mut counts = Array2::zeros((frames, 1));
    for place in 0..=2 * reach {
        let here = reach.saturating_sub(place)..frames - place.saturating_sub(reach);
        let there = here.start + place - reach..here.end + place - reach;
        sums.slice_mut(s![here.clone(), ..]).scaled_add(1.0, &levels.slice(s![there, ..]));
        counts.slice_mut(s![here, ..]).mapv_inplace(|count: f32| count + 1.0);
    }
    sums / counts
}

impl Contour {
    fn new(outline: &Outline) -> Option<Self> {
        let frames =
            outline.contours.iter().map(String::len).min().filter(|&n| n >= LEAST_FRAMES)?;
        let levels = Array2::from_shape_fn((frames, outline.contours.len()), |(frame, band)| {
            f32::from(outline.contours[band].as_bytes()[frame].saturating_sub(b'0')) / 3.0
        });
        let detail = running_mean(&levels, 1) - running_mean(&levels, 4);
        if detail.std(0.0) < LEAST_DETAIL {
            return None;
        }
        let weights = levels.sum_axis(Axis(1)) / levels.sum();
        let times = Array1::range(0.0, frames as f32, 1.0);
        let centre = weights.dot(&times);
        let spread = weights.dot(&(times - centre).powi(2)).sqrt().max(1.0);
        let step = 4.0 * spread / SHAPE_POINTS as f32;
        let mut shape = Vec::new();
        for point in 0..SHAPE_POINTS {
            let from = centre - 2.0 * spread + point as f32 * step;
            shape.extend(
                mean_between(&levels, from - step / 2.0, from + 1.5 * step).mapv(f64::from),
            );
        }
        let shape = Array1::from(shape);
        let shape = &shape / shape.dot(&shape).sqrt().max(f64::MIN_POSITIVE);
        Some(Self { detail, centre, spread, shape, is_sound: outline.is_sound })
    }

    /// The detail with each frame lasting `stretch` frames.
    fn stretched(&self, stretch: f32) -> Array2<f32> {
        let last = self.detail.nrows() - 2;
        let frames = ((last + 1) as f32 * stretch) as usize;
        let bands = self.detail.ncols();
        let detail = self.detail.as_slice().unwrap_or_default();
        let mut values = Vec::with_capacity(frames * bands);
        for frame in 0..frames {
            let time = frame as f32 / stretch;
            let before = (time as usize).min(last);
            let share = time - before as f32;
            let (earlier, later) = detail[before * bands..][..2 * bands].split_at(bands);
            values.extend(earlier.iter().zip(later).map(|(a, b)| a * (1.0 - share) + b * share));
        }
        Array2::from_shape_vec((frames, bands), values).unwrap_or_default()
    }

    /// The highest correlation with `other`, at any likely shift and tempo.
    fn similarity(&self, other: &Self) -> f32 {
        let mut best =
            best_correlation(&self.detail, &other.detail, other.centre - self.centre, SHIFT);
        if best < CERTAIN && self.detail.dim() == other.detail.dim() {
            best = best.max(best_rotated_correlation(&self.detail, &other.detail));
        }
        let likely_stretch = self.spread / other.spread;
        if best < CERTAIN && self.is_sound && (0.6..1.7).contains(&likely_stretch) {
            for step in -TEMPO_STEPS..=TEMPO_STEPS {
                let stretch = likely_stretch * TEMPO_STEP.powi(step);
                let shift = other.centre * stretch - self.centre;
                best = best.max(best_correlation(
                    &self.detail,
                    &other.stretched(stretch),
                    shift,
                    STRETCHED_SHIFT,
                ));
            }
        }
        best
    }
}

/// Over as much as both have. It adds in the same order on every processor.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    const CHAINS: usize = 4;
    let length = a.len().min(b.len());
    let (a_vectors, a_rest) = a[..length].as_chunks::<16>();
    let (b_vectors, b_rest) = b[..length].as_chunks::<16>();
    let lanes: [f32; 16] = dispatch!(Level::new(), simd => {
        let mut sums = [f32x16::splat(simd, 0.0); CHAINS];
        for (a, b) in a_vectors.iter().zip(b_vectors) {
            let sum = sums[0] + f32x16::from_slice(simd, a) * f32x16::from_slice(simd, b);
            // Taking the sums in turn spares each addition a wait for the last.
            sums = [sums[1], sums[2], sums[3], sum];
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).into()
    });
    aview1(&lanes).sum() + aview1(a_rest).dot(&aview1(b_rest))
}

/// Over every shift of `b` that brings its end round to its start, as NumPy's `roll` does.
fn best_rotated_correlation(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    let bands = a.ncols();
    let [a, b] = [a, b].map(|levels| levels.as_slice().unwrap_or_default());
    let twice = b.repeat(2);
    let products = (0..b.len()).step_by(bands).map(|start| dot(a, &twice[start..]));
    products.fold(0.0, f32::max) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

/// Over the shifts of `b` within `reach` of `likely`. What does not overlap counts against it.
fn best_correlation(a: &Array2<f32>, b: &Array2<f32>, likely: f32, reach: isize) -> f32 {
    let bands = a.ncols();
    let [a, b] = [a, b].map(|levels| levels.as_slice().unwrap_or_default());
    let mut best: f32 = 0.0;
    for shift in (-reach..=reach).map(|step| likely.round() as isize + step) {
        let (early, late) = if shift < 0 { (b, a) } else { (a, b) };
        best = best.max(dot(early, late.get(shift.unsigned_abs() * bands..).unwrap_or_default()));
    }
    best / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}

pub(super) fn links(
    ids: &[String],
    provenance: &Provenance,
    near_in_features: &[Vec<Neighbour>],
    seed: u64,
) -> Result<Vec<Link>, Error> {
    let contours = map_jobs(ids.len(), |recording| {
        Contour::new(provenance.recordings.get(&ids[recording])?.outline.as_ref()?)
    });
    let width = contours.iter().flatten().next().map_or(0, |first| first.shape.len());
    let contour = |recording: usize| {
        contours[recording].as_ref().filter(|contour| contour.shape.len() == width)
    };
    let known: Vec<(usize, &Contour)> =
        (0..ids.len()).filter_map(|recording| Some((recording, contour(recording)?))).collect();
    let shapes = Array2::from_shape_fn((known.len(), width), |(row, at)| known[row].1.shape[at]);

    let mut pairs = BTreeSet::new();
    for (&(recording, _), near_in_shape) in
        known.iter().zip(near_each(shapes.view(), CANDIDATES, seed)?)
    {
        let by_shape = near_in_shape.iter().map(|near| known[near.row].0);
        let by_features =
            near_in_features[recording].iter().take(CANDIDATES / 2).map(|near| near.row);
        pairs.extend(
            by_shape.chain(by_features).map(|other| (recording.min(other), recording.max(other))),
        );
    }
    let pairs = Vec::from_iter(pairs);
    let similarities = map_jobs(pairs.len(), |index| {
        let (a, b) = pairs[index];
        contour(a).zip(contour(b)).map_or(0.0, |(a, b)| a.similarity(b))
    });
    let above = |least: f32| -> Vec<Link> {
        pairs
            .iter()
            .zip(&similarities)
            .filter(|&(_, &similarity)| similarity >= least)
            .map(|(&pair, _)| pair)
            .collect()
    };
    let certain = above(CERTAIN);
    let with_copy: BTreeSet<usize> = certain.iter().flat_map(|&(a, b)| [a, b]).collect();
    let is_augmented = with_copy.len() as f64 > AUGMENTED_SHARE * known.len() as f64;
    let are_sound = known.iter().all(|(_, contour)| contour.is_sound);
    Ok(if is_augmented && are_sound { above(LIKELY) } else { certain })
}
