//! Whether the channels hold different people, and which of a channel's sound is its own.
//!
//! With a microphone for each person, the balance between two channels has one value while the first
//! person speaks, and another while the second does. With one source it has one value, whatever the gains.

use crate::activity::{Activity, quantile_of};

/// The balance is judged in frames that have this many times their background's power.
const CLEARLY_SOUND: f32 = 10.0;
/// The extremes of the balance leave out this share of those frames at each end.
const STRAY_SHARE: f64 = 0.01;
/// A leak is estimated from at least this many frames.
const LEAST_FRAMES: usize = 15;
/// Two channels are apart if a sound that leaked from one to the other and back would keep less than
/// this share of its power, which is 12 dB down.
const MAX_LOOP_LEAK: f32 = 0.063;
/// A channel's own sound has this many times the power that leaks into it.
const ABOVE_LEAK: f32 = 4.0;
/// What leaks comes late and echoes, so it is taken to keep this share of its power for each frame.
const ECHO: f32 = 0.6;

/// For each channel and frame, whether the channel's own speaker is heard. Gives `None` if two
/// channels hold the same sound.
pub(crate) fn own_sound(channels: &[&Activity]) -> Option<Vec<Vec<bool>>> {
    let count = channels.iter().map(|channel| channel.powers.len()).min()?;
    let mut leaked = vec![vec![0.0; count]; channels.len()];
    for first in 0..channels.len() {
        for second in 0..first {
            let [forth, back] = leaks(channels[first], channels[second]);
            if forth * back > MAX_LOOP_LEAK {
                return None;
            }
            add_leak(&mut leaked[second], &channels[first].powers, forth);
            add_leak(&mut leaked[first], &channels[second].powers, back);
        }
    }
    let of_channel = |(channel, leaked): (&&Activity, Vec<f32>)| {
        let is_own = |frame: usize| {
            channel.powers[frame] > channel.threshold(frame) + ABOVE_LEAK * leaked[frame]
        };
        (0..count).map(is_own).collect()
    };
    Some(channels.iter().zip(leaked).map(of_channel).collect())
}

/// The share of the first's power that reaches the second, and the reverse. A channel that never
/// leads leaks nothing.
fn leaks(first: &Activity, second: &Activity) -> [f32; 2] {
    let is_clear = |channel: &Activity, frame: usize| {
        let power = channel.powers[frame];
        power > CLEARLY_SOUND * channel.backgrounds[frame] && power > channel.threshold(frame)
    };
    let balance = |frame: usize| {
        let [one, other] = [first, second].map(|channel| channel.powers[frame]);
        one.max(f32::MIN_POSITIVE).ln() - other.max(f32::MIN_POSITIVE).ln()
    };
    let frames = 0..usize::min(first.powers.len(), second.powers.len());
    let clear =
        Vec::from_iter(frames.filter(|&frame| is_clear(first, frame) || is_clear(second, frame)));
    let balances = Vec::from_iter(clear.iter().map(|&frame| balance(frame)));
    let middle =
        quantile_of(&balances, STRAY_SHARE).midpoint(quantile_of(&balances, 1.0 - STRAY_SHARE));

    let leak = |from: &Activity, to: &Activity, side: f32| {
        let mut shares = Vec::new();
        for (&frame, balance) in clear.iter().zip(&balances) {
            if is_clear(from, frame) && side * (balance - middle) >= 0.0 {
                shares.push((to.powers[frame] - to.backgrounds[frame]) / from.powers[frame]);
            }
        }
        if shares.len() < LEAST_FRAMES { 0.0 } else { quantile_of(&shares, 0.5).max(0.0) }
    };
    [leak(first, second, 1.0), leak(second, first, -1.0)]
}

fn add_leak(leaked: &mut [f32], powers: &[f32], share: f32) {
    let mut echo = 0.0;
    for (leaked, &power) in leaked.iter_mut().zip(powers) {
        echo = power.max(ECHO * echo);
        *leaked += share * echo;
    }
}
