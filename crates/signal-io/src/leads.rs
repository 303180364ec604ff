//! Channels that are worked out from stored ones: scaled to a stated unit, or less a reference.

use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, Lead};

use crate::format::pick;

/// The stored channels that `leads` need, in order.
pub(crate) fn stored_for(leads: &[Lead]) -> Vec<usize> {
    let positions = |lead: &Lead| [lead.channel].into_iter().chain(lead.reference);
    leads.iter().flat_map(positions).collect()
}

/// The `leads`, from a `source` of the channels [stored for](stored_for) them. `factors` has one for
/// each channel of the file.
pub(crate) fn derived(
    source: Arc<dyn BlockSource>,
    leads: &[Lead],
    factors: &[f64],
) -> Arc<dyn BlockSource> {
    if leads.iter().all(|lead| lead.reference.is_none() && factors[lead.channel] == 1.0) {
        return source;
    }
    let mut next_position = 0..;
    let mut term = |factor: f64| Term { position: next_position.next().unwrap_or(0), factor };
    let mut sums = Vec::new();
    for lead in leads {
        let mut terms = vec![term(factors[lead.channel])];
        terms.extend(lead.reference.map(|reference| term(-factors[reference])));
        sums.push(terms);
    }
    Arc::new(Sums { source, sums })
}

/// A channel of the source, and what it is multiplied by.
#[derive(Clone, Copy)]
struct Term {
    position: usize,
    factor: f64,
}

/// Channels that are each the sum of some terms.
struct Sums {
    source: Arc<dyn BlockSource>,
    sums: Vec<Vec<Term>>,
}

impl BlockSource for Sums {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let sums = pick(&self.sums, channels);
        let positions = Vec::from_iter(sums.iter().flatten().map(|term| term.position));
        let input = self.source.clone().open(&positions)?;
        Ok(Box::new(SumReader { input, sums, pending: vec![Vec::new(); positions.len()] }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let lengths = self.source.known_lengths()?;
        let shortest = |terms: &Vec<Term>| terms.iter().map(|term| lengths[term.position]).min();
        self.sums.iter().map(shortest).collect()
    }
}

struct SumReader {
    input: Box<dyn BlockReader>,
    sums: Vec<Vec<Term>>,
    /// For each term in turn, the samples that wait for the other terms of their sum.
    pending: Vec<Vec<f64>>,
}

impl BlockReader for SumReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let has_more = self.input.read(&mut self.pending)?;
        let mut first_term = 0;
        for (terms, out) in self.sums.iter().zip(out) {
            let pending = &mut self.pending[first_term..first_term + terms.len()];
            first_term += terms.len();
            let count = pending.iter().map(Vec::len).min().unwrap_or(0);
            let start = out.len();
            out.resize(start + count, 0.0);
            for (term, samples) in terms.iter().zip(pending) {
                for (sum, sample) in out[start..].iter_mut().zip(samples.drain(..count)) {
                    *sum += term.factor * sample;
                }
            }
        }
        Ok(has_more)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        self.input.skip(seconds)
    }
}
