use corpus::Entry;
use dsp_core::Signal;
use signal_io::ChannelInfo;

use crate::signal::{Cause, header};
use crate::{BadFile, Error, Recordings, SignalSettings};

impl Recordings {
    /// A recording's first channel from `start` seconds on, at the rate that `settings` work at.
    /// `most` gives the most samples to read at that rate.
    pub fn signal(
        &self,
        entry: &Entry,
        settings: &SignalSettings,
        start: f64,
        most: impl Fn(f64) -> usize,
    ) -> Result<(Signal, ChannelInfo), Error> {
        let read = || -> Result<_, Cause> {
            let settings = settings.resolve(
                &[(entry, header(entry, &self.options)?)],
                &self.options,
                &mut Vec::new(),
            )?;
            let (recording, (_, rate)) =
                (settings.open(entry, &self.options)?, settings.names_and_rates().remove(0));
            let source = settings.condition(&recording.channels[0], rate, &self.options)?;
            let signal =
                Signal::excerpt(&*source, (start * source.rate()) as usize, most(source.rate()))?;
            Ok((signal, recording.channels[0].info().clone()))
        };
        read().map_err(|cause| Error::BadFiles {
            files: vec![BadFile::new(&entry.id, cause)],
            total: 1,
        })
    }
}
