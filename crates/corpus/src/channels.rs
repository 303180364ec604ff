//! The channels that the user chooses, and what to call them.

use std::convert::Infallible;
use std::str::FromStr;

use dsp_core::Header;

/// A channel to use: `Cz`, or `Cz=EEG 3` for one that the files call something else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChannelName {
    /// The name that recipes, models and columns use for the channel.
    pub ours: String,
    /// The name that the files use for the channel, if that differs.
    pub theirs: Option<String>,
}

impl FromStr for ChannelName {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let (ours, theirs) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
        Ok(Self { ours: ours.trim().into(), theirs: theirs.map(|name| name.trim().into()) })
    }
}

/// Gives the channels of `header` our names. Another channel that already has one of those names
/// gets the prefix `former`.
pub(crate) fn renamed(mut header: Header, names: &[ChannelName]) -> Header {
    let position = |name: &ChannelName| header.find(name.theirs.as_ref()?);
    let renames: Vec<(usize, &String)> =
        names.iter().filter_map(|name| Some((position(name)?, &name.ours))).collect();
    for (at, channel) in header.channels.iter_mut().enumerate() {
        if let Some((_, ours)) = renames.iter().find(|(index, _)| *index == at) {
            channel.name.clone_from(ours);
        } else if renames.iter().any(|(_, ours)| ours.eq_ignore_ascii_case(&channel.name)) {
            channel.name.insert_str(0, "former ");
        }
    }
    header
}

impl ChannelName {
    /// The name to look for in a file, for a channel that a plan calls `planned`.
    pub fn in_file(planned: &str, names: &[Self]) -> String {
        let is_ours = |name: &&ChannelName| {
            planned.split('|').any(|alternative| alternative.eq_ignore_ascii_case(&name.ours))
        };
        match names.iter().find(is_ours).and_then(|name| name.theirs.as_ref()) {
            Some(theirs) => format!("{theirs}|{planned}"),
            None => planned.into(),
        }
    }
}
