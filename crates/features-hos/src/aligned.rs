const CACHE_LINE: usize = 64;

/// Numbers that start on a cache line, seen as records of `ROWS` × `WIDTH`.
///
/// It skips to a boundary within an ordinary allocation. Asking glibc for aligned blocks of this
/// size, once for each recording, fragments its heap by gigabytes.
#[derive(Debug, Default)]
pub(crate) struct Aligned<T, const WIDTH: usize, const ROWS: usize> {
    storage: Vec<T>,
    records: usize,
}

impl<T: Copy + Default, const WIDTH: usize, const ROWS: usize> Aligned<T, WIDTH, ROWS> {
    pub(crate) fn zeros(records: usize) -> Self {
        let spare = CACHE_LINE / size_of::<T>();
        Self { storage: vec![T::default(); records * WIDTH * ROWS + spare], records }
    }

    /// Room for `records`, with contents that the caller must overwrite.
    pub(crate) fn scratch(&mut self, records: usize) -> &mut [[[T; WIDTH]; ROWS]] {
        if self.records < records {
            *self = Self::zeros(records);
        }
        &mut self.records_mut()[..records]
    }

    /// The index in `storage` of the first cache-line boundary.
    fn start(&self) -> usize {
        let bytes = self.storage.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        (bytes / size_of::<T>()).min(self.storage.len())
    }

    #[inline(always)]
    pub(crate) fn records(&self) -> &[[[T; WIDTH]; ROWS]] {
        let (rows, _) = self.storage[self.start()..].as_chunks();
        let (records, _) = rows.as_chunks();
        &records[..self.records]
    }

    pub(crate) fn records_mut(&mut self) -> &mut [[[T; WIDTH]; ROWS]] {
        let start = self.start();
        let (rows, _) = self.storage[start..].as_chunks_mut();
        let (records, _) = rows.as_chunks_mut();
        &mut records[..self.records]
    }
}

impl<T: Copy + Default, const WIDTH: usize, const ROWS: usize> Clone for Aligned<T, WIDTH, ROWS> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.records);
        copy.records_mut().copy_from_slice(self.records());
        copy
    }
}
