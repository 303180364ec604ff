use std::ops::Range;

use dsp_core::{BlockReader, Error, Multichannel, Windower};

/// One pass over a stretch, which pushes a [`Windower`] only as much as the next window needs.
pub(crate) struct Feed {
    reader: Box<dyn BlockReader>,
    windower: Windower,
    block: Vec<Vec<f64>>,
    has_ended: bool,
}

impl Feed {
    pub(crate) fn open(samples: &Multichannel) -> Result<Self, Error> {
        Ok(Self {
            reader: samples.open_all()?,
            windower: Windower::new(samples.channels().clone()),
            block: vec![Vec::new(); samples.channels().len()],
            has_ended: false,
        })
    }

    /// The windower, holding all that the stretch has within `span`. No later span may start earlier.
    pub(crate) fn advance_to(&mut self, span: Range<f64>) -> Result<&Windower, Error> {
        while !self.has_ended && !self.windower.reaches(span.end) {
            self.windower.forget_before(span.start);
            self.has_ended = !self.reader.read(&mut self.block)?;
            self.windower.push(&self.block);
            self.block.iter_mut().for_each(Vec::clear);
        }
        Ok(&self.windower)
    }

    /// Reads what is left, since some damage, such as a wrong checksum, shows only at the end.
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        self.advance_to(f64::INFINITY..f64::INFINITY).map(|_| ())
    }
}
