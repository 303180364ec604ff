//! Finding a derivation such as `C3-M2` in a file that holds its two electrodes apart.

use crate::{ChannelInfo, Header};

/// The electrodes behind the ears or on them: the left ones, and the right ones.
const MASTOIDS: [[&str; 2]; 2] = [["m1", "a1"], ["m2", "a2"]];

/// The channel that a name stands for, by its position in a [`Header`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lead {
    /// The channel's position.
    pub channel: usize,
    /// The position of a channel that is to be taken from it.
    pub reference: Option<usize>,
}

impl Lead {
    /// A channel as it is stored.
    pub fn stored(channel: usize) -> Self {
        Self { channel, reference: None }
    }
}

impl Header {
    /// As [`find`](Self::find), but `A-B` is worked out from the channels A and B if it is not stored.
    ///
    /// Where some choice is measured against a mastoid, a later one that finds a bare electrode is too.
    pub fn lead(&self, name: &str) -> Option<Lead> {
        let mut wants_mastoid = false;
        for choice in name.split('|') {
            let stored = self.find_one(choice).filter(|&at| self.channels[at].role.is_signal());
            if let Some(channel) = stored {
                let reference = if wants_mastoid { self.mastoid_for(channel) } else { None };
                return Some(Lead { channel, reference });
            }
            // The electrodes' own names may have hyphens, as `C3-REF` does.
            for (hyphen, _) in choice.match_indices('-') {
                let [electrode, reference] = [&choice[..hyphen], &choice[hyphen + 1..]];
                if let Some(lead) = self.difference(electrode, reference) {
                    return Some(lead);
                }
                wants_mastoid |= MASTOIDS.as_flattened().contains(&&*reference.to_lowercase());
            }
        }
        self.find(name).map(Lead::stored)
    }

    /// A lead's name, rate and unit.
    pub fn describe(&self, lead: Lead) -> ChannelInfo {
        let mut info = self.channels[lead.channel].clone();
        if let Some(reference) = lead.reference {
            info.name = format!("{}-{}", info.name, self.channels[reference].name);
        }
        info
    }

    fn difference(&self, electrode: &str, reference: &str) -> Option<Lead> {
        if electrode.contains('*') || reference.contains('*') {
            return None;
        }
        let channel = self.find_one(electrode)?;
        let reference = self.find_one(reference)?;
        self.can_subtract(channel, reference)
            .then_some(Lead { channel, reference: Some(reference) })
    }

    fn can_subtract(&self, channel: usize, reference: usize) -> bool {
        let [a, b] = [channel, reference].map(|position| &self.channels[position]);
        let are_alike = a.rate == b.rate && a.unit == b.unit;
        channel != reference && are_alike && a.role.is_signal() && b.role.is_signal()
    }

    /// The mastoid on the other side of the head, or else on the same, if `channel` is a bare electrode
    /// or shares its reference with that mastoid.
    fn mastoid_for(&self, channel: usize) -> Option<usize> {
        let name = ChannelInfo::plain_name(&self.channels[channel].name);
        let (electrode, reference) = name.split_at(name.find(['-', ':']).unwrap_or(name.len()));
        if MASTOIDS.as_flattened().iter().any(|mastoid| reference.ends_with(mastoid)) {
            return None;
        }
        let place = electrode.trim_start_matches(['f', 'p', 'c', 'o', 't']);
        let is_on_the_left = match place.parse::<u8>() {
            Ok(number) => number % 2 == 1,
            Err(_) if place == "z" => false,
            Err(_) => return None,
        };
        let [left, right] = MASTOIDS;
        let in_order = if is_on_the_left { [right, left] } else { [left, right] };
        let alike = |mastoid: &&str| self.find_one(&format!("{mastoid}{reference}"));
        let mut present = in_order.as_flattened().iter().filter_map(alike);
        present.find(|&mastoid| self.can_subtract(channel, mastoid))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_derivation_is_stored_or_worked_out() {
        let central = "C4-M1|C3-M2|C4*|C3*|F4*|EEG*|*";
        for (stored, expected) in [
            ("C3,M2", "C3-M2"),
            ("C3-M2,M2", "C3-M2"),
            ("EEG C3-REF,EEG A1-REF,EEG A2-REF", "EEG C3-REF-EEG A2-REF"),
            ("M2,M1,F4", "F4-M1"),
            ("C3,M1", "C3-M1"),
            ("F4-O2,M1", "F4-O2"),
            ("C3-Cz,M2-Cz", "C3-Cz-M2-Cz"),
            ("C3:Fpz,M1,M2:Fpz", "C3:Fpz-M2:Fpz"),
            ("C3-A1,A2-A1", "C3-A1"),
            ("C3", "C3"),
        ] {
            let channels = stored.split(',').map(|name| ChannelInfo::new(name, 100.0)).collect();
            let header = Header { channels, ..Header::default() };
            assert_eq!(header.describe(header.lead(central).unwrap()).name, expected);
        }
    }
}
