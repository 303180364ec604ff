//! Conversations that are assembled from the clips of two speakers.

use std::ops::Range;
use std::path::PathBuf;

use corpus::Corpus;
use rand::Rng;
use rand::seq::SliceRandom;

use crate::real_guard::samples;
use crate::workspace::Workspace;

pub(crate) const RATE: usize = 16_000;
/// Speech time is counted in frames of this many samples, which are 10 ms.
pub(crate) const FRAME: usize = 160;
pub(crate) const NAMES: [&str; 2] = ["a", "b"];
pub(crate) const EMOTIONS: [&str; 4] = ["anger", "happiness", "neutral", "sadness"];
const CROSSTALK: f32 = 0.126;
const CROSSTALK_DELAY: usize = 48;

/// A corpus's clip of one of the four emotions.
#[derive(Clone)]
pub(crate) struct Clip {
    pub(crate) path: PathBuf,
    pub(crate) label: String,
    pub(crate) subject: String,
}

/// The clips of a corpus, such as `emodb` or `nemo/manifest.csv`.
pub(crate) fn clips_in(name: &str) -> Vec<Clip> {
    let path = tests::data(name);
    let folder = if path.is_dir() { path.clone() } else { path.with_file_name("") };
    let clip = |entry: corpus::Entry| {
        let label = entry.label.filter(|label| EMOTIONS.contains(&&**label))?;
        Some(Clip { path: folder.join(entry.id), label, subject: entry.subject? })
    };
    Corpus::open(&path, None).unwrap().entries.into_iter().filter_map(clip).collect()
}

pub(crate) fn manifest(clips: &[Clip]) -> String {
    let row = |clip: &Clip| format!("{},{},{}\n", clip.path.display(), clip.label, clip.subject);
    String::from("path,label,subject\n") + &String::from_iter(clips.iter().map(row))
}

fn power(samples: &[f32]) -> f32 {
    samples.iter().map(|x| x * x).sum::<f32>() / samples.len() as f32
}

/// For each frame, whether it is within 30 dB of the loudest.
fn is_speech(samples: &[f32]) -> Vec<bool> {
    let powers = Vec::from_iter(samples.chunks(FRAME).map(power));
    let loudest = powers.iter().copied().fold(0.0, f32::max);
    powers.iter().map(|&power| power > 1e-3 * loudest).collect()
}

impl Clip {
    /// Its sound without the silence at each end, at a set level give or take 3 dB.
    pub(crate) fn spoken(&self, rng: &mut impl Rng) -> Vec<f32> {
        let mut sound = samples(&self.path);
        if self.path.extension().is_some_and(|ending| ending == "opus") {
            let at_48k = Vec::from_iter(sound.iter().map(|&x| f64::from(x)));
            let mut resampler = dsp_core::Resampler::new(48_000.0, RATE as f64).unwrap();
            sound = dsp_core::Stage::run(&mut resampler, &at_48k)
                .unwrap()
                .iter()
                .map(|&x| x as f32)
                .collect();
        }
        let frames = is_speech(&sound);
        let first = frames.iter().position(|&is| is).unwrap();
        let last = frames.iter().rposition(|&is| is).unwrap();
        let trimmed = &sound[first * FRAME..last * FRAME];
        let gain = 0.03 / power(trimmed).sqrt() * 10f32.powf(rng.gen_range(-0.15..0.15));
        trimmed.iter().map(|x| gain * x).collect()
    }
}

/// One clip in its place.
pub(crate) struct Placed {
    pub(crate) speaker: usize,
    pub(crate) frames: Range<usize>,
    pub(crate) label: String,
}

/// What an assembled conversation truly holds.
pub(crate) struct Truth {
    pub(crate) placed: Vec<Placed>,
    /// For each speaker and frame, whether they speak.
    pub(crate) speaks: [Vec<bool>; 2],
}

/// Writes 15 s of a speaker's `clips` to `name`, and takes those clips away.
pub(crate) fn take_sample(here: &Workspace, name: &str, clips: &mut Vec<Clip>, rng: &mut impl Rng) {
    clips.shuffle(rng);
    let mut sample = Vec::new();
    while sample.len() < 15 * RATE {
        sample.extend(clips.pop().unwrap().spoken(rng));
        sample.extend([0.0; RATE / 5]);
    }
    here.wav(name, RATE as u32, &sample[..15 * RATE]);
}

/// Writes `mono.wav` and `stereo.wav`, with noise 20 dB down. Turns have one or two clips. Half of
/// them start 0.3 to 1.1 s early, so that about a tenth of the talk is overlap.
pub(crate) fn assemble(here: &Workspace, mut clips: [Vec<Clip>; 2], rng: &mut impl Rng) -> Truth {
    let mut tracks = [Vec::new(), Vec::new()];
    let mut truth = Truth { placed: Vec::new(), speaks: [Vec::new(), Vec::new()] };
    let mut start = 50;
    for speaker in [0, 1].into_iter().cycle() {
        if clips[speaker].is_empty() {
            break;
        }
        for _ in 0..rng.gen_range(1..=2) {
            let Some(clip) = clips[speaker].pop() else { break };
            let sound = clip.spoken(rng);
            start = start.max(truth.speaks[speaker].len() + rng.gen_range(60..100));
            truth.speaks[speaker].resize(start, false);
            truth.speaks[speaker].extend(is_speech(&sound));
            tracks[speaker].resize(start * FRAME, 0.0);
            tracks[speaker].extend(sound);
            truth.placed.push(Placed {
                speaker,
                frames: start..truth.speaks[speaker].len(),
                label: clip.label,
            });
        }
        let end = truth.speaks[0].len().max(truth.speaks[1].len());
        start = if rng.gen_bool(0.5) {
            end - rng.gen_range(30..110)
        } else {
            end + rng.gen_range(20..100)
        };
    }
    let frames = truth.speaks[0].len().max(truth.speaks[1].len()) + 100;
    truth.speaks.iter_mut().for_each(|speaks| speaks.resize(frames, false));
    tracks.iter_mut().for_each(|track| track.resize(frames * FRAME, 0.0));

    let mut heard = |own: &[f32], other: &[f32], share: f32, delay: usize| {
        let delayed = std::iter::repeat_n(&0.0, delay).chain(other);
        // Uniform noise of this reach has a deviation of 0.003.
        Vec::from_iter(
            own.iter().zip(delayed).map(|(a, b)| a + share * b + rng.gen_range(-0.0052..0.0052)),
        )
    };
    let [a, b] = &tracks;
    here.wav("mono.wav", RATE as u32, &heard(a, b, 1.0, 0));
    let stereo = [heard(a, b, CROSSTALK, CROSSTALK_DELAY), heard(b, a, CROSSTALK, CROSSTALK_DELAY)];
    here.wav_channels("stereo.wav", RATE as u32, &[&stereo[0], &stereo[1]]);
    truth
}
