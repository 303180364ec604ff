use dsp_core::Complex;
use ndarray::Array2;

use crate::aligned::Aligned;
use crate::region::{PANEL, Panel};
use crate::{InstructionSet, Region};

/// The real parts, then the imaginary parts, of one m in one panel.
pub(crate) type Row = [[f64; PANEL]; 2];

/// B(l, m): the mean over frames of X(l) X(m) X*(l + m), with no other scaling.
#[derive(Debug, Clone)]
pub struct Bispectrum {
    pub(crate) region: Region,
    pub(crate) panels: Vec<Panel>,
    /// Sums over frames. Lanes outside the region hold no meaning.
    pub(crate) sums: Aligned<f64, PANEL, 2>,
    pub(crate) frames: usize,
    /// Whether different signals were added, so that B(l, m) need not equal B(m, l).
    pub(crate) is_cross: bool,
    pub(crate) instruction_set: InstructionSet,
}

impl Bispectrum {
    pub(crate) fn empty(region: Region, instruction_set: InstructionSet) -> Self {
        let panels = region.panels();
        let rows = panels.last().map_or(0, |panel| panel.rows.end);
        let sums = Aligned::zeros(rows);
        Self { region, panels, sums, frames: 0, is_cross: false, instruction_set }
    }

    /// Takes in the frames of `other`, which has the same region.
    pub(crate) fn add(&mut self, other: &Self) {
        let sums = self.sums.records_mut().as_flattened_mut().as_flattened_mut();
        for (sum, more) in sums.iter_mut().zip(other.sums.records().as_flattened().as_flattened()) {
            *sum += more;
        }
        self.frames += other.frames;
    }

    /// The bins that it holds.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The number of frames averaged.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// B(l, m), or `None` outside the region. With no frames, every bin is zero.
    pub fn get(&self, l: usize, m: usize) -> Option<Complex<f64>> {
        let (row, lane) = self.place(l, m)?;
        let [re, im] = &self.sums.records()[row];
        Some(Complex::new(re[lane], im[lane]) / self.frames.max(1) as f64)
    }

    /// The angle of B(l, m), from −π to π: the phases at l and m, minus that at l + m.
    pub fn biphase(&self, l: usize, m: usize) -> Option<f64> {
        self.get(l, m).map(|value| value.arg())
    }

    /// Every (l, m, B(l, m)), ordered by m and then by l.
    pub fn bins(&self) -> impl Iterator<Item = (usize, usize, Complex<f64>)> + '_ {
        self.region.bins().filter_map(|(l, m)| Some((l, m, self.get(l, m)?)))
    }

    /// A square array of side nfft/2 + 1, indexed `[l, m]`, with 0 outside the region.
    ///
    /// The bispectrum of one signal is mirrored across the diagonal. A cross-bispectrum is not.
    pub fn to_array(&self) -> Array2<Complex<f64>> {
        self.square_array(self.bins())
    }

    /// Lays out a value for each bin as [`to_array`](Self::to_array) does.
    pub(crate) fn square_array<V: Copy + Default>(
        &self,
        bins: impl Iterator<Item = (usize, usize, V)>,
    ) -> Array2<V> {
        let side = self.region.spectrum_len();
        let is_mirrored = self.region.is_folded() && !self.is_cross;
        let mut array = Array2::default((side, side));
        for (l, m, value) in bins {
            array[[l, m]] = value;
            if is_mirrored {
                array[[m, l]] = value;
            }
        }
        array
    }

    /// The stored row and lane of a bin.
    pub(crate) fn place(&self, l: usize, m: usize) -> Option<(usize, usize)> {
        if !self.region.row(m).contains(&l) {
            return None;
        }
        let l_offset = l - self.region.origin();
        let m_offset = m - self.region.origin();
        let panel = &self.panels[l_offset / PANEL];
        Some((panel.rows.start + m_offset, l_offset % PANEL))
    }

    /// The region, in the order that it is stored.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Run> + '_ {
        let runs = self.panels.iter().flat_map(move |panel| {
            panel.rows.clone().zip(self.region.origin()..).map(move |(row, m)| {
                let lanes = panel.lanes(self.region, m);
                Run { row, m, first_l: panel.first_l + lanes.start, lanes }
            })
        });
        runs.filter(|run| !run.lanes.is_empty())
    }
}

/// The part of one stored row that lies inside the region.
pub(crate) struct Run {
    pub(crate) row: usize,
    pub(crate) m: usize,
    /// The l of the first of `lanes`.
    pub(crate) first_l: usize,
    pub(crate) lanes: std::ops::Range<usize>,
}
