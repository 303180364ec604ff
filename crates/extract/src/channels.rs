//! Which of a file's channels stand for a plan's.

use corpus::ChannelName;
use dsp_core::{ChannelRole, Header};
use prepare::ChannelPlan;
use signal_io::{Channels, LiveTriggers, Recording, Unpacker};

use crate::{Fault, Purpose, StreamChannels};

/// The names to open a file with for `plan`, unless its channels are to be mixed. A model of one
/// channel takes the one that was `chosen`, or else a file's only one.
pub(crate) fn names_in_file(
    chosen: &[ChannelName],
    plan: &ChannelPlan,
    purpose: Purpose,
) -> Option<Vec<String>> {
    match (&plan.channels[..], chosen) {
        ([_], [only]) if !only.ours.ends_with("**") => {
            Some(vec![ChannelName::in_file(&only.ours, chosen)])
        }
        ([only], []) if purpose == Purpose::Predict && !plan.is_mix => {
            Some(vec![format!("{}|*", only.name)])
        }
        _ => Some(
            plan.wanted_names()?.iter().map(|name| ChannelName::in_file(name, chosen)).collect(),
        ),
    }
}

/// A channel that a file marks as bad is used only where the user names it. A model's own channels
/// were named for other files, so it takes `chosen` ones to predict from a bad one.
pub(crate) fn check_bad_channels(
    recording: &mut Recording,
    chosen: &[ChannelName],
    purpose: Purpose,
) -> Result<(), Fault> {
    let channels = recording.samples.channels().iter();
    let bad = channels.filter(|channel| channel.role == ChannelRole::Bad);
    let names = Vec::from_iter(bad.map(|channel| channel.name.clone()));
    if names.is_empty() {
        return Ok(());
    }
    if purpose == Purpose::Predict && chosen.is_empty() {
        return Err(Fault::BadChannels(names));
    }
    recording
        .notes
        .push(format!("these channels are used, though marked as bad: {}", names.join(", ")));
    Ok(())
}

/// Whether `plan` was made to take some of such numbered channels, and not simply all of fewer.
fn picks_some_of(plan: &ChannelPlan, header: &Header) -> bool {
    let mut positions = Vec::new();
    for channel in &plan.channels {
        let Some(position) = header.find(&channel.name) else { return false };
        positions.push(position);
    }
    !positions.into_iter().eq(0..plan.channels.len())
}

/// What finds the cues in a stream's trigger channels. One that was `chosen` under a trigger's name is one too.
pub fn triggers_for(header: &Header, chosen: &[ChannelName]) -> LiveTriggers {
    let mut channels = header.channels.clone();
    for name in
        chosen.iter().filter(|name| ChannelRole::of_name(&name.ours) == ChannelRole::Trigger)
    {
        if let Some(position) = header.find(name.theirs.as_ref().unwrap_or(&name.ours)) {
            channels[position].role = ChannelRole::Trigger;
        }
    }
    LiveTriggers::new(&channels)
}

/// Makes the unpacker that takes the channels of `plan` out of a stream's frames. If the stream
/// names no channels, and has as many as the plan, they are taken in order.
pub fn unpacker_for(
    header: &Header,
    plan: &ChannelPlan,
    chosen: &[ChannelName],
) -> Result<StreamChannels, Fault> {
    let is_unnamed = header
        .channels
        .iter()
        .zip(1..)
        .all(|(channel, number)| channel.name == format!("ch{number}"));
    let is_in_order =
        is_unnamed && chosen.is_empty() && header.channels.len() == plan.channels.len();
    let names = names_in_file(chosen, plan, Purpose::Predict);
    // Frames of the wrong width would be cut in the wrong places, and still be decided on.
    if is_unnamed
        && chosen.is_empty()
        && !plan.is_mix
        && !is_in_order
        && !picks_some_of(plan, header)
    {
        return Err(Fault::StreamWidth {
            found: header.channels.len(),
            needed: plan.channels.len(),
        });
    }
    let wanted = match &names {
        Some(names) if !is_in_order || names.iter().all(|name| header.lead(name).is_some()) => {
            Channels::Named(names)
        }
        Some(_) => Channels::Separate,
        None => Channels::Average,
    };
    StreamChannels::new(
        Unpacker::new(header, wanted)?,
        header,
        names.as_deref().unwrap_or_default(),
    )
}
