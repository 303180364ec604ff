//! Fitting a channel's values into 16 bits, with a range that eight characters can state.

use dsp_core::{Error, Multichannel};

const STEPS: f64 = u16::MAX as f64;
/// The characters in a field for a number.
const WIDTH: usize = 8;
/// EDF's readers expect voltages in microvolts. The others are for those too large for the field.
const VOLTAGES: [(&str, f64); 3] = [("uV", 1e6), ("mV", 1e3), ("V", 1.0)];

/// How one channel's values are stored.
#[derive(Debug)]
pub(super) struct Scale {
    /// The unit that the header states.
    pub(super) unit: String,
    /// The ends of the range as the header states them.
    pub(super) range: [String; 2],
    /// The value of the lowest step, and the size of a step, in the channel's own unit.
    lowest: f64,
    pub(super) step: f64,
}

#[derive(Clone, Copy)]
struct Extent {
    least: f64,
    most: f64,
    is_whole: bool,
}

impl Scale {
    /// The scale of each channel. Finding them takes a pass.
    pub(super) fn of_each(samples: &Multichannel) -> Result<Vec<Self>, Error> {
        let empty = Extent { least: f64::INFINITY, most: f64::NEG_INFINITY, is_whole: true };
        let mut extents = vec![empty; samples.channels().len()];
        samples.for_each_block(|block| {
            for (extent, samples) in extents.iter_mut().zip(block) {
                extent.least = samples.iter().copied().fold(extent.least, f64::min);
                extent.most = samples.iter().copied().fold(extent.most, f64::max);
                extent.is_whole = extent.is_whole && samples.iter().all(|x| x.fract() == 0.0);
            }
        })?;
        let channels = samples.channels().iter().zip(extents);
        channels
            .map(|(channel, extent)| Self::new(&channel.unit, extent).ok_or(Error::OutOfRange))
            .collect()
    }

    fn new(unit: &str, Extent { mut least, mut most, is_whole }: Extent) -> Option<Self> {
        let size = least.abs().max(most.abs());
        let voltage = VOLTAGES.into_iter().find(|(_, factor)| unit == "V" && size * factor < 1e6);
        let (unit, factor) = voltage.unwrap_or((unit, 1.0));
        if voltage.is_none() && is_whole && most - least <= STEPS && size < 1e6 {
            // Each step is then 1, so that a trigger's codes stay exact.
            least = (most - STEPS).max(least.min(i16::MIN.into()));
            most = least + STEPS;
        } else if least == most {
            most += if size == 0.0 { factor.recip() } else { size };
        }
        let (low_text, low) = stated(least * factor, f64::floor)?;
        let (high_text, high) = stated(most * factor, f64::ceil)?;
        let step = (high - low) / factor / STEPS;
        let range = [low_text, high_text];
        step.is_normal().then(|| Self { unit: unit.into(), range, lowest: low / factor, step })
    }

    /// The nearest step to `value`, as it is stored.
    pub(super) fn digital(&self, value: f64) -> [u8; 2] {
        let steps = ((value - self.lowest) / self.step + 0.5) as u16;
        i16::MIN.wrapping_add_unsigned(steps).to_le_bytes()
    }
}

/// The most exact text that fits the field when `value` is rounded `outwards`, and its own value.
fn stated(value: f64, outwards: fn(f64) -> f64) -> Option<(String, f64)> {
    let plain = (0..WIDTH - 1).map(|decimals| {
        let power = 10f64.powi(decimals as i32);
        format!("{}", outwards(value * power) / power)
    });
    // Magnetic fields in tesla need an exponent.
    let exponent = value.abs().log10().floor().max(-99.0) as i32;
    let with_exponent = (exponent - 3..=exponent)
        .map(|power| format!("{}e{power}", outwards(value / 10f64.powi(power))));
    let texts = plain.chain(with_exponent.filter(|_| !(-4..7).contains(&exponent)));
    let fitting = texts.filter(|text| text.len() <= WIDTH);
    let parsed = fitting.filter_map(|text| text.parse().ok().map(|parsed: f64| (text, parsed)));
    parsed.min_by(|(_, a), (_, b)| (a - value).abs().total_cmp(&(b - value).abs()))
}
