//! Which of a file's channels are read.

use dsp_core::{ChannelRole, Header, Lead};

use crate::Error;

/// What to do with a file of several channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channels<'a> {
    /// Mix an audio file's into one. A biosignal's stay apart.
    Average,
    /// Keep them apart. [Spare](ChannelRole::Spare) ports are left out.
    Separate,
    /// Keep only the named channels, apart and in this order. See [`Header::lead`].
    Named(&'a [String]),
}

impl Channels<'_> {
    pub(crate) fn leads(self, header: &Header) -> Result<Vec<Lead>, Error> {
        let Self::Named(names) = self else {
            let is_counted = |&at: &usize| header.channels[at].role != ChannelRole::Spare;
            return Ok((0..header.channels.len()).filter(is_counted).map(Lead::stored).collect());
        };
        let missing = |name: &String| Error::NoChannel {
            name: name.trim_end_matches("|*").into(),
            known: header.names(),
        };
        names.iter().map(|name| header.lead(name).ok_or_else(|| missing(name))).collect()
    }
}
