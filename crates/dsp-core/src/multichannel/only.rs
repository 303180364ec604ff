//! One channel out of a [`Multichannel`].

use std::sync::Arc;

use super::{BlockReader, BlockSource, Multichannel};
use crate::Error;

impl Multichannel {
    /// The channel at `index` alone, if there is one. Only that one is read.
    pub fn only(&self, index: usize) -> Option<Self> {
        let info = self.channels.get(index)?.clone();
        Some(Self::streamed([info], Arc::new(OnlySource { all: self.clone(), index })))
    }
}

struct OnlySource {
    all: Multichannel,
    index: usize,
}

impl BlockSource for OnlySource {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        self.all.open(&vec![self.index; channels.len()])
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        Some(vec![self.all.known_lengths()?[self.index]])
    }
}
