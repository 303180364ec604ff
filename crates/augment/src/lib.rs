//! Recordings as worse equipment, in a worse place, would have made them.
//!
//! [`Augment`] plans the copies that a model learns from, and [`Degrading::stresses`] lists those
//! that it is tested on. A copy depends on the settings and on its recording's samples alone.
//!
//! ```
//! use augment::Augment;
//! use dsp_core::{ChannelInfo, Multichannel};
//!
//! let tone: Vec<f64> = (0..1000).map(|n| f64::from(n).sin()).collect();
//! let recording = Multichannel::held(vec![ChannelInfo::new("Cz", 250.0)], vec![tone.clone()])?;
//! for degrading in (Augment { copies: 3, ..Augment::default() }).plan(250.0, true)? {
//!     let copy = degrading.apply(&recording, false)?;
//!     assert_ne!(copy.signals()?[0].samples(), tone);
//! }
//! # Ok::<(), augment::Error>(())
//! ```

mod degrading;
mod effect;
mod filters;
mod kinds;
mod noise;
mod speed;
mod splice;
mod stretch;

pub use degrading::{Augment, Degrading};
pub use kinds::Degradation;
pub use {dsp_core, learn_core};

/// Why copies could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or a signal is unusable.
    #[error(transparent)]
    Signal(#[from] dsp_core::Error),
    /// A kind of degradation was named that cannot befall these recordings.
    #[error(
        "`{0}` does not suit these recordings; take it out of `kinds`. Only audio has room, babble, \
         compression and gate, only whole clips of audio have splice and speed, and only other signals have drift and stretch"
    )]
    Unsuited(Degradation),
}

fn is_audio(rate: f64) -> bool {
    rate >= dsp_core::AUDIO_RATE
}
