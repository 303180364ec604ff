//! Leaving out the segments that an artefact has spoilt.

use dsp_core::{ChannelInfo, Error, Segment};

/// Fails if a limit on the swing of these `channels` is not above 0, or was plainly meant in microvolts.
pub(crate) fn check_limit(limit: Option<f64>, channels: &[ChannelInfo]) -> Result<(), Error> {
    let Some(limit) = limit else { return Ok(()) };
    Error::require(limit > 0.0, "reject_over", limit, "above 0")?;
    let is_vain = limit >= 1.0 && channels.iter().any(|channel| channel.unit == "V");
    Error::require(
        !is_vain,
        "reject_over",
        limit,
        "in volts, as the channels are; write 150 µV as 150e-6",
    )
}

/// Fails if any channel of `segment` swings by more than `limit`, from its lowest sample to its highest.
pub(crate) fn check_swing(segment: &Segment, limit: f64) -> Result<(), Error> {
    for (signal, channel) in
        segment.samples.signals()?.iter().zip(segment.samples.channels().iter())
    {
        let samples = || signal.samples().iter().copied();
        let swing = samples().fold(f64::MIN, f64::max) - samples().fold(f64::MAX, f64::min);
        // The message holds no measurement, so that one channel's segments are listed together.
        let seen = format_args!("over {limit} in `{}`", channel.name);
        Error::require(swing <= limit, "the swing", seen, "within reject_over")?;
    }
    Ok(())
}
