use std::fmt;

use crate::signal::require_positive_rate;
use crate::{Error, Reader, Source};

/// The longest frame, in samples.
const MAX_LENGTH: usize = 1 << 22;
/// Added before rounding down: a product that is whole on paper can land just under it in
/// floating point.
const ROUNDING_SLACK: f64 = 1e-9;

/// How a signal is cut into frames. Only whole frames are taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Framing {
    length: usize,
    hop: usize,
}

impl Framing {
    /// Frames of `length` samples, each starting `hop` after the last.
    pub fn new(length: usize, hop: usize) -> Result<Self, Error> {
        check_length(length)?;
        Error::require((1..=length).contains(&hop), "the hop", hop, "1 to the frame length")?;
        Ok(Self { length, hop })
    }

    /// Frames of floor(`seconds` × `rate`) samples that share the fraction `overlap`.
    pub fn from_seconds(seconds: f64, overlap: f64, rate: f64) -> Result<Self, Error> {
        require_positive_rate(rate)?;
        Self::check_seconds(seconds)?;
        Self::check_overlap(overlap)?;
        let floor = |value: f64| (value + ROUNDING_SLACK) as usize;
        let length = floor(seconds * rate);
        let hop = floor(length as f64 * (1.0 - overlap)).max(1);
        Self::new(length, hop)
    }

    /// Refuses a length in seconds that makes no frame at any rate.
    pub fn check_seconds(seconds: f64) -> Result<(), Error> {
        if seconds > 0.0 && seconds.is_finite() {
            return Ok(());
        }
        // Such a length comes to the same number of samples whatever the rate.
        check_length(seconds as usize)
    }

    /// Refuses an overlap that is not from 0 to below 1.
    pub fn check_overlap(overlap: f64) -> Result<(), Error> {
        Error::require((0.0..1.0).contains(&overlap), "overlap", overlap, "from 0 to below 1")
    }

    /// Samples in a frame.
    pub fn length(self) -> usize {
        self.length
    }

    /// Samples from one frame's start to the next.
    pub fn hop(self) -> usize {
        self.hop
    }

    /// Starts a pass over the frames of `source`.
    pub fn read(self, source: &dyn Source) -> Result<FrameReader<'_>, Error> {
        let input = source.open()?;
        Ok(FrameReader { framing: self, input, buffer: Vec::new(), start: 0, started: false })
    }
}

fn check_length(length: usize) -> Result<(), Error> {
    let allowed = format_args!(
        "2 to {MAX_LENGTH} samples; check the rate, which is in Hz, and the length in seconds"
    );
    Error::require((2..=MAX_LENGTH).contains(&length), "the frame length", length, allowed)
}

/// One pass over a source's frames, holding little more than a frame at a time.
pub struct FrameReader<'a> {
    framing: Framing,
    input: Box<dyn Reader + 'a>,
    buffer: Vec<f64>,
    /// Where the next frame starts in `buffer`.
    start: usize,
    /// Whether any frame has been returned.
    started: bool,
}

impl fmt::Debug for FrameReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrameReader").field("framing", &self.framing).finish_non_exhaustive()
    }
}

impl FrameReader<'_> {
    /// The next frame, or `None` after the last. A signal with no whole frame is an error.
    pub fn next_frame(&mut self) -> Result<Option<&[f64]>, Error> {
        let Framing { length, hop } = self.framing;
        while self.buffer.len() < self.start + length {
            self.buffer.drain(..self.start);
            self.start = 0;
            if !self.input.read(&mut self.buffer)? {
                let too_short = Error::TooShort { samples: self.buffer.len(), needed: length };
                return if self.started { Ok(None) } else { Err(too_short) };
            }
        }
        self.started = true;
        let frame = &self.buffer[self.start..][..length];
        self.start += hop;
        Ok(Some(frame))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Signal;

    #[test]
    fn lengths_are_the_papers() {
        for (rate, length, hop) in [(44_100, 1411, 705), (48_000, 1536, 768), (16_000, 512, 256)] {
            let framing = Framing::from_seconds(0.032, 0.5, f64::from(rate)).unwrap();
            assert_eq!((framing.length(), framing.hop()), (length, hop));
        }
    }

    #[test]
    fn frames_are_the_whole_windows_of_the_signal() {
        let x: Vec<f64> = (0..30_000).map(f64::from).collect();
        let signal = Signal::new(x.clone(), 1.0).unwrap();
        for (length, hop) in [(1411, 705), (2, 1), (10_000, 10_000), (30_000, 7)] {
            let mut frames = Framing::new(length, hop).unwrap().read(&signal).unwrap();
            for expected in x.windows(length).step_by(hop) {
                assert_eq!(frames.next_frame().unwrap(), Some(expected));
            }
            assert_eq!(frames.next_frame().unwrap(), None);
        }
    }

    #[test]
    fn a_signal_shorter_than_a_frame_is_an_error() {
        let signal = Signal::new(vec![1.0; 9], 1.0).unwrap();
        let mut frames = Framing::new(10, 5).unwrap().read(&signal).unwrap();
        assert!(matches!(frames.next_frame(), Err(Error::TooShort { samples: 9, needed: 10 })));
    }
}
