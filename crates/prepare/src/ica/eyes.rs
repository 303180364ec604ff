//! Which channels can hold blinks, and which of them are nearest to the eyes.

use dsp_core::{ChannelInfo, ChannelRole, Error, Header};

use crate::electrode::{Electrode, is_eog, is_numbered};

/// The channels in which blinks should be largest, by their positions.
pub(super) enum Eyes {
    /// The user has named them.
    Listed(Vec<usize>),
    /// They are EOG, or the foremost electrodes.
    Known(Vec<usize>),
    /// The channels have only numbers, so any may be near the eyes.
    Any,
}

/// The positions of the channels that are separated into components: the fastest of those that may
/// be EEG, MEG or EOG.
pub(super) fn of_the_head(channels: &[ChannelInfo]) -> Vec<usize> {
    let may_be_of_head = |&position: &usize| {
        use ChannelRole::{Eeg, Meg, Reference, Unknown};
        let channel = &channels[position];
        is_eog(channel) || matches!(channel.role, Unknown | Eeg | Meg | Reference)
    };
    let mut positions = Vec::from_iter((0..channels.len()).filter(may_be_of_head));
    let fastest = positions.iter().map(|&position| channels[position].rate).fold(0.0, f64::max);
    positions.retain(|&position| channels[position].rate == fastest);
    positions
}

/// The positions of the channels with these `names`.
pub(super) fn listed(names: &[String], channels: &[ChannelInfo]) -> Result<Vec<usize>, Error> {
    let header = Header { channels: channels.to_vec(), ..Header::default() };
    let position = |name: &String| {
        header.find(name).ok_or_else(|| Error::Setting {
            name: "a channel of `eyes`",
            value: format!("`{name}`"),
            allowed: format!("one of {}", header.names().join(", ")),
        })
    };
    names.iter().map(position).collect()
}

impl Eyes {
    /// Those with these `names`, or else those that `channels` are seen to have. Gives `None` if the
    /// channels are known to lie elsewhere.
    pub(super) fn among(channels: &[ChannelInfo], names: &[String]) -> Result<Option<Self>, Error> {
        if !names.is_empty() {
            return Ok(Some(Self::Listed(listed(names, channels)?)));
        }
        let those = |test: &dyn Fn(&ChannelInfo) -> bool| {
            Vec::from_iter((0..channels.len()).filter(|&position| test(&channels[position])))
        };
        let are_most = |positions: Vec<usize>| 2 * positions.len() > channels.len();
        let electrode = |channel: &ChannelInfo| Electrode::named(&channel.name);

        let nearest = those(&|channel| {
            is_eog(channel) || electrode(channel).is_some_and(Electrode::is_on_forehead)
        });
        if !nearest.is_empty() {
            return Ok(Some(Self::Known(nearest)));
        }
        // Among BioSemi's A1 to H32, F3 is no frontal electrode.
        if are_most(those(&|channel| electrode(channel).is_some())) {
            let frontal = those(&|channel| electrode(channel).is_some_and(Electrode::is_frontal));
            return Ok((!frontal.is_empty()).then_some(Self::Known(frontal)));
        }
        Ok(are_most(those(&|channel| is_numbered(&channel.name))).then_some(Self::Any))
    }

    /// The positions of the channels near the eyes, or `None` if any channel could be one.
    pub(super) fn positions(&self) -> Option<&[usize]> {
        match self {
            Self::Listed(positions) | Self::Known(positions) => Some(positions),
            Self::Any => None,
        }
    }
}
