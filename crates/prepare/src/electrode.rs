//! What a channel's name says of where its electrode sits.

use dsp_core::{ChannelInfo, ChannelRole};

/// The rows of the 10–10 system, each with its distance in front of the vertex, in steps of 10%.
const ROWS: [(&str, f64); 15] = [
    ("n", 5.0),
    ("fp", 4.0),
    ("af", 3.0),
    ("f", 2.0),
    ("fc", 1.0),
    ("ft", 1.0),
    ("c", 0.0),
    ("t", 0.0),
    ("cp", -1.0),
    ("tp", -1.0),
    ("p", -2.0),
    ("po", -3.0),
    ("o", -4.0),
    ("i", -5.0),
    ("m", -1.5),
];
/// The ring through Fpz, T7 and Oz is this many steps from the vertex.
const RING: f64 = 4.0;

/// An electrode of the 10–10 system.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Electrode {
    /// Steps of 10% in front of the vertex.
    row: f64,
    /// Steps to the right of the midline.
    column: f64,
}

impl Electrode {
    /// The electrode that a channel is named after. Of a pair such as `Fp1-F7`, that is the first.
    pub fn named(channel: &str) -> Option<Self> {
        let plain = ChannelInfo::plain_name(channel);
        let name = match plain.split(['-', ':']).next()? {
            // The 10–20 system's older names.
            "t3" => "t7",
            "t4" => "t8",
            "t5" => "p7",
            "t6" => "p8",
            name => name,
        };
        let (letters, number) = name.split_at(name.find(|c: char| c == 'z' || c.is_ascii_digit())?);
        let &(_, row) = ROWS.iter().find(|(listed, _)| *listed == letters)?;
        let number: u8 = if number == "z" { 0 } else { number.parse().ok()? };
        let steps = match (letters, number) {
            (_, 11..) => return None,
            ("m", _) => RING + 1.0,
            _ => f64::from(number.div_ceil(2)),
        };
        Some(Self { row, column: if number % 2 == 1 { -steps } else { steps } })
    }

    /// Whether it is on the forehead: in the row Fp or AF.
    pub(crate) fn is_on_forehead(self) -> bool {
        self.row >= 3.0
    }

    /// Whether it is in the row F, behind those.
    pub(crate) fn is_frontal(self) -> bool {
        self.row == 2.0
    }

    /// Roughly where it lies on a map of the head from above, to the right and to the front. The
    /// ring through Fpz, T7 and Oz has radius 0.8.
    pub fn on_map(self) -> [f64; 2] {
        let Self { row, column } = self;
        let step = 0.8 / RING;
        if row.abs() >= RING {
            let angle = (18.0 * column).to_radians();
            return [step * row.abs() * angle.sin(), step * row * angle.cos()];
        }
        // A row runs from the midline to the ring, along which the rows are 18° apart.
        let (front, side) = (18.0 * row).to_radians().sin_cos();
        let outwards = (column.abs() / RING).powi(2);
        [step * column * side, step * (row + outwards * (RING * front - row))]
    }
}

/// Whether a name says that its channel is an EOG, as `EOG1`, `VEOG`, `hEOG left` and `LOC` do.
pub(crate) fn is_eog_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let first_word = name.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    name.contains("eog") || ["loc", "roc", "veo", "heo"].contains(&first_word)
}

/// Whether a channel is an EOG, by its stated type or by its name.
pub(crate) fn is_eog(channel: &ChannelInfo) -> bool {
    channel.role == ChannelRole::Eog || channel.role.is_signal() && is_eog_name(&channel.name)
}

/// Whether a name only counts the inputs of an amplifier, as `ch3`, `EEG 017`, `E22` and `B14` do.
pub(crate) fn is_numbered(name: &str) -> bool {
    let name = name.to_lowercase();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let stems = ["", "ch", "chan", "channel", "eeg", "a", "b", "c", "d", "e", "f", "g", "h"];
    stem.len() < name.len() && stems.contains(&stem.trim_end_matches([' ', '_', '-', '.']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn electrodes_lie_where_the_system_puts_them() {
        let place = |name| Electrode::named(name).unwrap().on_map();
        ::tests::assert_close("Cz", place("Cz.."), [0.0, 0.0], 1e-9);
        ::tests::assert_close("C4", place("EEG C4-REF"), [0.4, 0.0], 1e-9);
        ::tests::assert_close("T3", place("T3"), [-0.8, 0.0], 1e-9);
        ::tests::assert_close("Fp1", place("FP1-F7"), [-0.247, 0.761], 2e-3);
        ::tests::assert_close("F8", place("F8"), [0.647, 0.470], 2e-3);
        ::tests::assert_close("Oz", place("Oz"), [0.0, -0.8], 1e-9);
        for name in ["EOG1", "ch1", "C17", "V1", "II", "z", ""] {
            assert_eq!(Electrode::named(name), None, "{name}");
        }
    }
}
