use dsp_core::Complex;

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
    pub(crate) instruction_set: InstructionSet,
}

impl Bispectrum {
    pub(crate) fn empty(region: Region, instruction_set: InstructionSet) -> Self {
        let panels = region.panels();
        let rows = panels.last().map_or(0, |panel| panel.rows.end);
        let sums = Aligned::zeros(rows);
        Self { region, panels, sums, frames: 0, instruction_set }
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
        self.region.row(m).contains(&l).then(|| self.at(l, m))
    }

    /// Every (l, m, B(l, m)), ordered by m and then by l.
    pub fn bins(&self) -> impl Iterator<Item = (usize, usize, Complex<f64>)> + '_ {
        let row = move |m| self.region.row(m).map(move |l| (l, m, self.at(l, m)));
        self.region.rows().flat_map(row)
    }

    fn at(&self, l: usize, m: usize) -> Complex<f64> {
        let (across, down) = (l - self.region.origin(), m - self.region.origin());
        let [re, im] = &self.sums.records()[self.panels[across / PANEL].rows.start + down];
        Complex::new(re[across % PANEL], im[across % PANEL]) / self.frames.max(1) as f64
    }
}
