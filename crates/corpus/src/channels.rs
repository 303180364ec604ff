//! The channels that the user chooses, and what to call them.

use std::convert::Infallible;
use std::str::FromStr;

use dsp_core::Header;
use prepare::ChannelPlan;
use signal_io::{Channels, Unpacker};

use crate::{Fault, Purpose};

/// A channel to use: `Cz`, or `Cz=EEG 3` for one that the files call something else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChannelName {
    /// What recipes, models and columns call it.
    pub ours: String,
    /// What the files call it, if that differs.
    pub theirs: Option<String>,
}

impl FromStr for ChannelName {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let (ours, theirs) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
        Ok(Self { ours: ours.trim().into(), theirs: theirs.map(|own| own.trim().into()) })
    }
}

/// `header` under our names. A channel that already had one of those gives way.
pub(crate) fn renamed(mut header: Header, names: &[ChannelName]) -> Header {
    let position = |name: &ChannelName| header.find(name.theirs.as_ref()?);
    let renames: Vec<(usize, &String)> =
        names.iter().filter_map(|name| Some((position(name)?, &name.ours))).collect();
    for (at, channel) in header.channels.iter_mut().enumerate() {
        if let Some((_, ours)) = renames.iter().find(|(own, _)| *own == at) {
            channel.name.clone_from(ours);
        } else if renames.iter().any(|(_, ours)| ours.eq_ignore_ascii_case(&channel.name)) {
            channel.name.insert_str(0, "former ");
        }
    }
    header
}

/// The name to look for in a file, for a channel that a plan calls `planned`.
pub(crate) fn in_file(planned: &str, names: &[ChannelName]) -> String {
    let is_ours =
        |name: &&ChannelName| planned.split('|').any(|own| own.eq_ignore_ascii_case(&name.ours));
    match names.iter().find(is_ours).and_then(|name| name.theirs.as_ref()) {
        Some(theirs) => format!("{theirs}|{planned}"),
        None => planned.into(),
    }
}

/// The names to open a file with for `plan`, unless its channels are to be mixed. A model of one
/// channel takes the one that was `chosen`, or else a file's only one.
pub(crate) fn names_in_file(
    chosen: &[ChannelName],
    plan: &ChannelPlan,
    purpose: Purpose,
) -> Option<Vec<String>> {
    match (&plan.channels[..], chosen) {
        ([_], [only]) if !only.ours.ends_with("**") => Some(vec![in_file(&only.ours, chosen)]),
        ([only], []) if purpose == Purpose::Predict && !plan.is_mix => {
            Some(vec![format!("{}|*", only.name)])
        }
        _ => Some(plan.wanted_names()?.iter().map(|own| in_file(own, chosen)).collect()),
    }
}

/// What takes the channels of `plan` out of a stream's frames. If the stream names none, and has as
/// many, they are taken in order.
pub fn unpacker_for(
    header: &Header,
    plan: &ChannelPlan,
    chosen: &[ChannelName],
) -> Result<Unpacker, Fault> {
    let is_unnamed =
        header.channels.iter().zip(1..).all(|(own, number)| own.name == format!("ch{number}"));
    let is_in_order =
        is_unnamed && chosen.is_empty() && header.channels.len() == plan.channels.len();
    let names = names_in_file(chosen, plan, Purpose::Predict);
    let wanted = match &names {
        Some(names) if !is_in_order || names.iter().all(|name| header.find(name).is_some()) => {
            Channels::Named(names)
        }
        Some(_) => Channels::Separate,
        None => Channels::Average,
    };
    Ok(Unpacker::new(header, wanted)?)
}
