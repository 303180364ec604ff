//! Whether the channels hold different people, and which of a channel's sound is its own.
//!
//! With a microphone for each person, the balance between two channels has one value while the first
//! person speaks, and another while the second does. With one source it has one value, whatever the gains.

use crate::activity::{Activity, quantile_of};
use crate::frames::frames_in;

/// The balance is judged in frames that have this many times their background's power.
const CLEARLY_SOUND: f32 = 10.0;
/// The extremes of the balance leave out this share of those frames at each end.
const STRAY_SHARE: f64 = 0.01;
/// A leak is estimated from at least this many frames, and at most this many.
const LEAST_FRAMES: usize = 15;
const MAX_FRAMES: usize = 5000;
/// Two channels are apart if a sound that leaked from one to the other and back would keep less than
/// this share of its power, which is 12 dB down.
const MAX_LOOP_LEAK: f32 = 0.063;
/// A channel's own sound has this many times the power that leaks into it.
const ABOVE_LEAK: f32 = 4.0;
/// What leaks rings on in the room, so it is taken to keep this share of its power for each frame.
const RINGING: f32 = 0.6;
/// A telephone line's echo may be this late.
const MAX_ECHO_SECONDS: f64 = 0.6;

/// For each channel and frame, whether the channel's own speaker is heard. Gives `None` if two
/// channels hold the same sound.
pub(crate) fn own_sound(channels: &[&Activity]) -> Option<Vec<Vec<bool>>> {
    let count = channels.iter().map(|channel| channel.powers.len()).min()?;
    let mut leaked = vec![vec![0.0; count]; channels.len()];
    for first in 0..channels.len() {
        for second in 0..first {
            let [forth, back] = leaks(channels[first], channels[second]);
            if forth.direct * back.direct > MAX_LOOP_LEAK {
                return None;
            }
            forth.add_to(&mut leaked[second], &channels[first].powers);
            back.add_to(&mut leaked[first], &channels[second].powers);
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

/// What reaches the second from the first, and the reverse.
fn leaks(first: &Activity, second: &Activity) -> [Leak; 2] {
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
        let leads = |&(&frame, balance): &(&usize, &f32)| {
            is_clear(from, frame) && side * (balance - middle) >= 0.0
        };
        let leading = clear.iter().zip(&balances).filter(leads).map(|(&frame, _)| frame);
        Leak::of(from, to, &Vec::from_iter(leading))
    };
    [leak(first, second, 1.0), leak(second, first, -1.0)]
}

/// The shares of one channel's power that reach another: at once, and as a line's echo.
#[derive(Default)]
struct Leak {
    direct: f32,
    echo: f32,
    /// The frames by which the echo is late.
    delay: usize,
}

impl Leak {
    /// Judges by the frames in which `from` is `leading`. A channel that hardly ever leads leaks nothing.
    fn of(from: &Activity, to: &Activity, leading: &[usize]) -> Self {
        if leading.len() < LEAST_FRAMES {
            return Self::default();
        }
        let frames =
            Vec::from_iter(leading.iter().copied().step_by(leading.len().div_ceil(MAX_FRAMES)));
        let later = |frame: usize, delay: usize| usize::min(frame + delay, to.powers.len() - 1);
        let share = |delay: usize| {
            let of_frame = |&frame: &usize| {
                let heard = later(frame, delay);
                (to.powers[heard] - to.backgrounds[heard]) / from.powers[frame]
            };
            quantile_of(&Vec::from_iter(frames.iter().map(of_frame)), 0.5).max(0.0)
        };
        // An echo rises and falls with its source. Only the direction counts, since overlap is far louder.
        let rises = |channel: &Activity, frame: usize| {
            channel.powers[frame] > channel.powers[frame.saturating_sub(2)]
        };
        let likeness = |&delay: &usize| {
            frames
                .iter()
                .filter(|&&frame| rises(from, frame) == rises(to, later(frame, delay)))
                .count()
        };
        let delay = (0..=frames_in(MAX_ECHO_SECONDS)).rev().max_by_key(likeness).unwrap_or(0);
        Self { direct: share(0), echo: share(delay), delay }
    }

    /// Adds what leaks from a channel with these `powers`.
    fn add_to(&self, leaked: &mut [f32], powers: &[f32]) {
        let mut ringing: f32 = 0.0;
        for (frame, leaked) in leaked.iter_mut().enumerate() {
            let echo =
                frame.checked_sub(self.delay).map_or(0.0, |source| self.echo * powers[source]);
            ringing = (RINGING * ringing).max(self.direct * powers[frame]).max(echo);
            *leaked += ringing;
        }
    }
}
