//! Dividing a recording into EDF's records.
//!
//! All records last equally long, and hold a whole number of each channel's samples. A rate is stated
//! only through that number and the duration, which has eight characters. So the duration is searched for.

use std::io;

use dsp_core::Piece;

use crate::edf::annotations::SLACK;

/// EDF+ allows a record 61,440 bytes. The rest is left for annotations.
const MOST_SAMPLES: usize = 30_000;
/// A record lasts up to this many seconds, or this many samples of a channel that is slower than 1 Hz.
const LONGEST: f64 = 4.0;
/// Shorter records, in seconds, make a file large and slow to read.
const SHORT: f64 = 0.1;
/// They are still used to end exactly with the recording, if no more than this many are needed.
const MOST_SHORT_RECORDS: usize = 100_000;
/// Some readers take no record under this many seconds.
const SHORTEST: f64 = 0.001;
/// A stated rate may be off by this share, which is under 8 ms an hour.
const RATE_TOLERANCE: f64 = 2e-6;

/// Where a recording's samples lie in the file.
#[derive(Debug)]
pub(super) struct Layout {
    /// A record's duration, as the header states it.
    pub(super) record_seconds: f64,
    /// Each channel's samples in a record.
    pub(super) samples_in_record: Vec<usize>,
    pub(super) records: usize,
    /// The runs of records between gaps: the first record of each, and when that starts.
    pub(super) runs: Vec<(usize, f64)>,
    /// Where each piece lies.
    pub(super) pieces: Vec<Placed>,
}

/// A piece in the file. Both ends are in seconds of the file's samples.
#[derive(Debug)]
pub(super) struct Placed {
    /// Where its own samples end.
    pub(super) end: f64,
    /// Where the filler after it ends, which completes a record or bridges a brief gap.
    pub(super) filled_end: f64,
    /// When that filler starts, in the recording's time.
    pub(super) filler_onset: f64,
}

/// What makes one duration worse than another, with the gravest first.
#[derive(PartialEq, PartialOrd)]
struct Faults {
    misstates_rate: bool,
    is_too_large: bool,
    /// This comes before the filler, so that recordings of one rate state one rate.
    rate_error: f64,
    is_too_short: bool,
    filler_samples: usize,
    distance_from_a_second: f64,
}

impl Layout {
    /// The best layout for channels with these `rates`, whose `pieces` last these `seconds` together.
    pub(super) fn best(rates: &[f64], pieces: &[Piece], seconds: f64) -> io::Result<Self> {
        let fastest = rates.iter().copied().fold(0.0, f64::max);
        let slowest = rates.iter().copied().fold(1.0, f64::min);
        let most = ((LONGEST / slowest * fastest) as usize).min(64 * MOST_SAMPLES);
        let mut best: Option<(Faults, Self)> = None;
        for count in 1..=most {
            let layout = Self::with_records_of(count, fastest, rates, pieces, seconds)?;
            let faults = layout.faults(fastest, rates);
            if best.as_ref().is_none_or(|(fewest, _)| faults < *fewest) {
                best = Some((faults, layout));
            }
        }
        match best {
            Some((faults, layout)) if !faults.misstates_rate => Ok(layout),
            _ => Err(io::Error::other(
                "no record of EDF+ holds whole samples at all of the channels' rates; choose channels of \
                 one rate, or resample them",
            )),
        }
    }

    /// The layout whose records hold `count` samples at the `fastest` rate.
    fn with_records_of(
        count: usize,
        fastest: f64,
        rates: &[f64],
        pieces: &[Piece],
        seconds: f64,
    ) -> io::Result<Self> {
        let duration = count as f64 / fastest;
        let whole_digits = duration.max(1.0).log10() as i32 + 1;
        let power = 10f64.powi(7 - whole_digits);
        let mut layout = Self {
            record_seconds: (duration * power).round() / power,
            samples_in_record: rates
                .iter()
                .map(|rate| (rate * duration).round() as usize)
                .collect(),
            records: 0,
            runs: vec![(0, 0.0)],
            pieces: Vec::new(),
        };
        let samples = |seconds: f64| (seconds * fastest).round() as usize;
        let mut filler = 0;
        for index in 0..pieces.len() {
            let next = pieces.get(index + 1);
            let end = samples(next.map_or(seconds, |next| next.offset)) + filler;
            let (first_record, run_start) = layout.runs[layout.runs.len() - 1];
            let end_time = run_start + end.saturating_sub(first_record * count) as f64 / fastest;
            let mut filled_end = end.next_multiple_of(count);
            if let Some(next) = next {
                let start = next.start - pieces[0].start;
                if start < end_time - SLACK.max(fastest.recip()) {
                    return Err(io::Error::other(
                        "its times run backwards, which EDF+ cannot hold",
                    ));
                }
                if samples(start - end_time - SLACK) > filled_end - end {
                    layout.runs.push((filled_end / count, start));
                } else {
                    filled_end = end + samples(start - end_time);
                }
            }
            filler += filled_end - end;
            layout.records = filled_end / count;
            let [end, filled_end] = [end, filled_end].map(|samples| samples as f64 / fastest);
            layout.pieces.push(Placed { end, filled_end, filler_onset: end_time });
        }
        Ok(layout)
    }

    fn faults(&self, fastest: f64, rates: &[f64]) -> Faults {
        let seconds = self.record_seconds;
        let error = |(&count, rate): (&usize, &f64)| (count as f64 / seconds / rate - 1.0).abs();
        let rate_error = self.samples_in_record.iter().zip(rates).map(error).fold(0.0, f64::max);
        let filler: f64 = self.pieces.iter().map(|piece| piece.filled_end - piece.end).sum();
        let is_worth_it =
            filler == 0.0 && self.records <= MOST_SHORT_RECORDS && seconds >= SHORTEST;
        Faults {
            misstates_rate: rate_error > RATE_TOLERANCE,
            is_too_large: self.samples_in_record.iter().sum::<usize>() > MOST_SAMPLES,
            // Less than this is the rounding of the division above.
            rate_error: (rate_error * 1e12).round(),
            is_too_short: seconds < SHORT && !is_worth_it,
            filler_samples: (filler * fastest).round() as usize,
            distance_from_a_second: seconds.ln().abs(),
        }
    }

    /// When the record at `index` starts, in seconds from the first.
    pub(super) fn start_of(&self, index: usize) -> f64 {
        let (first, start) = self.runs[self.runs.partition_point(|&(first, _)| first <= index) - 1];
        start + (index - first) as f64 * self.record_seconds
    }
}
