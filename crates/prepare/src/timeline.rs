use std::ops::Range;

use dsp_core::{Error, Framing, Signal, Source};

/// Shows `visit` the windows of channels at one rate, with their spans in seconds, holding only
/// one window at a time. A recording shorter than a window is one window.
pub fn stream_windows(
    channels: &[&dyn Source],
    seconds: f64,
    step: f64,
    visit: &mut dyn FnMut(Range<f64>, Vec<Signal>),
) -> Result<(), Error> {
    let rate = channels.first().ok_or(Error::Flat)?.rate();
    channels.iter().try_for_each(|channel| channel.require_rate(rate))?;
    let framing = Framing::new((seconds * rate).round() as usize, (step * rate).round() as usize)?;
    let mut readers =
        channels.iter().map(|&channel| framing.read(channel)).collect::<Result<Vec<_>, _>>()?;
    for start in (0..).step_by(framing.hop()) {
        let mut window = Vec::new();
        for (reader, &channel) in readers.iter_mut().zip(channels) {
            window.push(match reader.next_frame() {
                Ok(Some(frame)) => Signal::new(frame.to_vec(), rate)?,
                Err(Error::TooShort { .. }) if start == 0 => Signal::collect(channel)?,
                Ok(None) | Err(Error::TooShort { .. }) => return Ok(()),
                Err(error) => return Err(error),
            });
        }
        visit(start as f64 / rate..(start + window[0].samples().len()) as f64 / rate, window);
    }
    Ok(())
}
