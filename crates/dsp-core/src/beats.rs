//! Finding R peaks, by Elgendi's two moving averages: a QRS complex is where the energy over one
//! complex stands above that over one beat.

use crate::tape::Tape;
use crate::{Error, Filter, Source, Stage, ZeroPhase};

/// The band of the QRS complex, in Hz.
const BAND: [f64; 2] = [8.0, 20.0];
const QRS_SECONDS: f64 = 0.097;
const BEAT_SECONDS: f64 = 0.611;
/// The threshold is raised by a share of the mean energy over this long.
const BACKGROUND_SECONDS: f64 = 30.0;
const BACKGROUND_SHARE: f64 = 0.08;
/// It is also raised by this share of the whole signal's mean energy, so that silence has no beats.
const FLOOR_SHARE: f64 = 1e-6;
/// Of two peaks closer than this, the weaker is dropped.
const REFRACTORY_SECONDS: f64 = 0.24;
/// Noise and hum have a kurtosis of 3 or less in the band. An ECG has far more.
const LEAST_KURTOSIS: f64 = 4.0;
/// The filter rings for this long at each end, which must not pass for beats.
const RINGING_SECONDS: f64 = 0.5;
/// How far from an annotation its peak is looked for.
const REACH_SECONDS: f64 = 0.05;

/// The times of an ECG's R peaks, in seconds. Its units and polarity do not matter. Silence, hum
/// and noise give none. It makes two passes, and holds under a minute at a time.
pub fn detect_beats(ecg: &dyn Source) -> Result<Vec<f64>, Error> {
    let Some(mean_energy) = mean_energy_if_spiky(ecg)? else { return Ok(Vec::new()) };
    let mut detector = Detector::new(ecg.rate(), mean_energy);
    for_each_energy_block(ecg, |energies| detector.push(energies))?;
    Ok(detector.finish().into_iter().map(|peak| peak.position as f64 / ecg.rate()).collect())
}

/// Moves each of `times`, which are in order, to the R peak near it, so that annotated and detected
/// beats are aligned alike.
pub fn align_beats(ecg: &dyn Source, times: &[f64]) -> Result<Vec<f64>, Error> {
    let rate = ecg.rate();
    let reach = samples_in(REACH_SECONDS, rate);
    let mut energy = Tape::default();
    let mut aligned = Vec::with_capacity(times.len());
    let mut align_up_to = |energy: &mut Tape, end: usize| {
        for &time in &times[aligned.len()..] {
            let sample = (time * rate) as usize;
            let first = sample.saturating_sub(reach);
            let last = sample.saturating_add(reach);
            energy.forget_before(first);
            if last >= end {
                return;
            }
            let nearby = energy.slice(first..last + 1).iter().enumerate();
            let highest = nearby.max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(offset, _)| offset);
            aligned.push((first + highest) as f64 / rate);
        }
        energy.forget_before(usize::MAX);
    };
    for_each_energy_block(ecg, |energies| {
        energy.extend(energies.iter().copied());
        let end = energy.end();
        align_up_to(&mut energy, end);
    })?;
    align_up_to(&mut energy, usize::MAX);
    Ok(aligned)
}

fn samples_in(seconds: f64, rate: f64) -> usize {
    (seconds * rate).round() as usize
}

/// Makes one pass over the ECG's energy in the band of the QRS complex.
fn for_each_energy_block(ecg: &dyn Source, mut visit: impl FnMut(&[f64])) -> Result<(), Error> {
    let rate = ecg.rate();
    Error::require(rate >= 50.0, "the ECG's rate", rate, "at least 50 Hz")?;
    let mut filter = ZeroPhase::new(&Filter::butterworth(3, Some(BAND[0]), Some(BAND[1]), rate)?);
    let mut visit_squares = |band: &mut Vec<f64>| {
        for sample in band.iter_mut() {
            *sample *= *sample;
        }
        visit(band);
        band.clear();
    };
    let mut reader = ecg.open()?;
    let mut block = Vec::new();
    let mut band = Vec::new();
    let mut first = None;
    while reader.read(&mut block)? {
        // With the first sample taken away, a constant signal has no energy at all.
        for sample in &mut block {
            *sample -= *first.get_or_insert(*sample);
        }
        filter.push(&block, &mut band)?;
        visit_squares(&mut band);
        block.clear();
    }
    filter.finish(&mut band)?;
    visit_squares(&mut band);
    Ok(())
}

/// The mean energy away from the ends, provided that the energy comes in spikes.
fn mean_energy_if_spiky(ecg: &dyn Source) -> Result<Option<f64>, Error> {
    let ringing = samples_in(RINGING_SECONDS, ecg.rate());
    let mut energy = Tape::default();
    let mut moments = Moments::default();
    for_each_energy_block(ecg, |energies| {
        energy.extend(energies.iter().copied());
        if energy.end() >= 4 * ringing {
            moments.add_between_margins(&mut energy, ringing);
        }
    })?;
    let margin = ringing.min(energy.end() / 4);
    moments.add_between_margins(&mut energy, margin);

    let mean = moments.sum / moments.count as f64;
    let kurtosis = moments.sum_of_squares / moments.count as f64 / (mean * mean);
    Ok((kurtosis >= LEAST_KURTOSIS).then_some(mean))
}

#[derive(Default)]
struct Moments {
    count: usize,
    sum: f64,
    sum_of_squares: f64,
}

impl Moments {
    /// Adds the energies not yet counted that lie at least `margin` from both ends of the tape.
    fn add_between_margins(&mut self, energy: &mut Tape, margin: usize) {
        let end = energy.end() - margin;
        for value in energy.slice(margin + self.count..end) {
            self.count += 1;
            self.sum += value;
            self.sum_of_squares += value * value;
        }
        energy.forget_before(end);
    }
}

#[derive(Clone, Copy)]
struct Peak {
    position: usize,
    energy: f64,
}

/// Samples in a row that stand above the threshold.
struct Run {
    length: usize,
    peak: Peak,
}

/// Is pushed the energy, and judges each sample once all that its averages need has come.
struct Detector {
    /// How many samples each average reaches to either side.
    qrs_reach: usize,
    beat_reach: usize,
    background_reach: usize,
    refractory: usize,
    floor: f64,
    energy: Tape,
    /// At each position, the sum of all the energy before it.
    sums: Tape,
    judged: usize,
    run: Option<Run>,
    peaks: Vec<Peak>,
}

impl Detector {
    fn new(rate: f64, mean_energy: f64) -> Self {
        let mut sums = Tape::default();
        sums.extend([0.0]);
        Self {
            qrs_reach: samples_in(QRS_SECONDS / 2.0, rate),
            beat_reach: samples_in(BEAT_SECONDS / 2.0, rate),
            background_reach: samples_in(BACKGROUND_SECONDS / 2.0, rate),
            refractory: samples_in(REFRACTORY_SECONDS, rate),
            floor: FLOOR_SHARE * mean_energy,
            energy: Tape::default(),
            sums,
            judged: 0,
            run: None,
            peaks: Vec::new(),
        }
    }

    fn push(&mut self, energies: &[f64]) {
        let mut sum = self.sums.nearest(self.energy.end());
        self.energy.extend(energies.iter().copied());
        self.sums.extend(energies.iter().map(|energy| {
            sum += energy;
            sum
        }));
        self.judge_up_to(self.energy.end().saturating_sub(self.background_reach));
        self.energy.forget_before(self.judged);
        self.sums.forget_before(self.judged.saturating_sub(self.background_reach));
    }

    fn finish(mut self) -> Vec<Peak> {
        self.judge_up_to(self.energy.end());
        self.end_run();
        self.peaks
    }

    fn mean_around(&self, position: usize, reach: usize) -> f64 {
        let from = position.saturating_sub(reach);
        let to = self.energy.end().min(position + reach + 1);
        (self.sums.nearest(to) - self.sums.nearest(from)) / (to - from) as f64
    }

    fn judge_up_to(&mut self, end: usize) {
        for position in self.judged..end {
            let background = BACKGROUND_SHARE * self.mean_around(position, self.background_reach);
            let threshold = self.mean_around(position, self.beat_reach) + background + self.floor;
            if self.mean_around(position, self.qrs_reach) > threshold {
                self.extend_run(Peak { position, energy: self.energy.nearest(position) });
            } else {
                self.end_run();
            }
        }
        self.judged = self.judged.max(end);
    }

    fn extend_run(&mut self, sample: Peak) {
        let run = self.run.get_or_insert(Run { length: 0, peak: sample });
        run.length += 1;
        if sample.energy >= run.peak.energy {
            run.peak = sample;
        }
    }

    /// A run as long as a QRS complex is a beat, unless a stronger one is too near.
    fn end_run(&mut self) {
        let Some(Run { length, peak }) = self.run.take() else { return };
        if length < 2 * self.qrs_reach {
            return;
        }
        match self.peaks.last_mut() {
            Some(last) if peak.position - last.position < self.refractory => {
                if peak.energy > last.energy {
                    *last = peak;
                }
            }
            _ => self.peaks.push(peak),
        }
    }
}
