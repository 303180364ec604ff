//! Giving a clip another length and another course, as another sentence would have.

use dsp_core::{Error, Multichannel};
use rand::Rng;

use dsp_core::trimmed_to_speech;

const MAX_PIECES: usize = 3;
/// Each piece fades in and out over this many seconds.
const FADE_SECONDS: f64 = 0.01;
const LONGEST_PAUSE_SECONDS: f64 = 0.25;

/// The least share of the speech that a piece has.
pub(crate) fn shortest_share(strength: f64) -> f64 {
    1.0 - 0.7 * strength
}

/// A few random pieces of the speech, end to end. A recording too long to hold stays as it is.
pub(crate) fn spliced(
    samples: &Multichannel,
    strength: f64,
    rng: &mut impl Rng,
) -> Result<Multichannel, Error> {
    if !samples.clone().held_if_short()?.is_held() {
        return Ok(samples.clone());
    }
    let speech = trimmed_to_speech(samples)?;
    let whole_seconds = speech.seconds()?;
    let mut joined = vec![Vec::new(); speech.channels().len()];
    for _ in 0..rng.gen_range(1..=MAX_PIECES as u32) {
        let seconds = whole_seconds * rng.gen_range(shortest_share(strength)..=1.0);
        let start = (whole_seconds - seconds) * rng.r#gen::<f64>();
        let pause = rng.gen_range(0.0..LONGEST_PAUSE_SECONDS);
        let pieces = speech.part(start..start + seconds)?.signals()?;
        for ((joined, piece), channel) in joined.iter_mut().zip(&*pieces).zip(&**speech.channels())
        {
            joined.extend(faded(piece.samples(), FADE_SECONDS * channel.rate));
            joined.resize(joined.len() + (pause * channel.rate) as usize, 0.0);
        }
    }
    Multichannel::held(speech.channels().clone(), joined)
}

/// `piece` without any offset, rising from 0 and falling back to it over `fade` samples.
fn faded(piece: &[f64], fade: f64) -> impl Iterator<Item = f64> {
    let centre = dsp_core::mean(piece);
    piece.iter().enumerate().map(move |(position, sample)| {
        let from_an_end = position.min(piece.len() - 1 - position) as f64;
        (sample - centre) * f64::min(from_an_end / fade, 1.0)
    })
}
