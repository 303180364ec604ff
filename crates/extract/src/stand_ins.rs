//! The next choice of channel, where a recipe lists several and the first one is dead.

use dsp_core::{ChannelInfo, Header, merged_spans};
use prepare::Measured;
use signal_io::{Channels, Unpacker};

use crate::Fault;

/// A stream's channel is dead if it keeps one value for this many seconds from the start.
const DEAD_SECONDS: f64 = 1.0;

/// The channels of `header` that a lone name such as `A|B|C` could mean, best first.
pub(crate) fn choices_in(header: &Header, names: &[String]) -> Vec<String> {
    let [name] = names else { return Vec::new() };
    // A lone `*` would take whatever is left over, such as a blood pressure.
    let name = Vec::from_iter(name.split('|').filter(|choice| choice.trim() != "*")).join("|");
    let mut rest = header.clone();
    let mut choices = Vec::new();
    while name.contains('|')
        && let Some(lead) = rest.lead(&name)
    {
        if choices.is_empty() || rest.channels[lead.channel].role.is_signal() {
            choices.push(rest.describe(lead).name);
        }
        rest.channels.remove(lead.channel);
    }
    choices
}

/// Whether the channel was at fault for all or most of a recording's being left out.
pub(crate) fn is_dead(outcome: Result<&Measured, &Fault>) -> bool {
    use dsp_core::Error::Flat;
    use prepare::Error::{DeadChannel, NoWindow, Signal};

    match outcome {
        Ok(measured) => {
            let lost =
                merged_spans(measured.unmeasured.iter().map(|(span, _)| span.clone()).collect());
            let lost_seconds: f64 = lost.iter().map(|span| span.end - span.start).sum();
            2.0 * lost_seconds > measured.seconds
                || measured.rows.is_empty() && !measured.is_annotated
        }
        Err(fault) => matches!(fault, Fault::Prepare(Signal(Flat) | DeadChannel(_) | NoWindow(_))),
    }
}

pub(crate) fn note_of_stand_in(dead: &str, stand_in: &str) -> String {
    format!("the channel `{dead}` holds little or no signal, so `{stand_in}` is used")
}

/// Takes a plan's channels out of a stream's frames. If the first choice of a lone channel does not
/// move at the start, it takes the best that does.
#[derive(Debug)]
pub struct StreamChannels {
    /// Best first. Once one is chosen, it is the only one.
    choices: Vec<Choice>,
}

#[derive(Debug)]
struct Choice {
    unpacker: Unpacker,
    /// Its samples while the choice is open.
    waiting: Vec<f64>,
}

impl Choice {
    fn moves_within(&self, frames: usize) -> bool {
        let mut present = self.waiting.iter().take(frames).filter(|sample| sample.is_finite());
        let first = present.next();
        present.any(|sample| Some(sample) != first)
    }
}

impl StreamChannels {
    /// `first` takes the channels with these `names` from the frames of `header`.
    pub(crate) fn new(first: Unpacker, header: &Header, names: &[String]) -> Result<Self, Fault> {
        let mut choices = vec![Choice { unpacker: first, waiting: Vec::new() }];
        for name in choices_in(header, names).into_iter().skip(1) {
            let unpacker = Unpacker::new(header, Channels::Named(&[name]))?;
            if unpacker.channels()[0].unit == choices[0].unpacker.channels()[0].unit {
                choices.push(Choice { unpacker, waiting: Vec::new() });
            }
        }
        Ok(Self { choices })
    }

    /// The channels that it gives.
    pub fn channels(&self) -> &[ChannelInfo] {
        self.choices[0].unpacker.channels()
    }

    /// Each channel's samples in these whole frames, once the choice is made. What is assumed is added
    /// to `notes`.
    pub fn unpack(
        &mut self,
        frames: &[f64],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Vec<f64>>, Fault> {
        if let [only] = &mut self.choices[..] {
            return Ok(only.unpacker.unpack(frames, notes)?);
        }
        for choice in &mut self.choices {
            choice.waiting.extend(choice.unpacker.unpack(frames, notes)?.concat());
        }
        let patience = (DEAD_SECONDS * self.channels()[0].rate) as usize;
        if !self.choices[0].moves_within(patience) && self.choices[0].waiting.len() < patience {
            return Ok(vec![Vec::new()]);
        }
        let best =
            self.choices.iter().position(|choice| choice.moves_within(patience)).unwrap_or(0);
        if best > 0 {
            let [dead, stand_in] =
                [0, best].map(|at| &self.choices[at].unpacker.channels()[0].name);
            notes.push(note_of_stand_in(dead, stand_in));
        }
        self.choices.swap(0, best);
        self.choices.truncate(1);
        Ok(vec![std::mem::take(&mut self.choices[0].waiting)])
    }
}
