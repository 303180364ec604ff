//! Two made-up talkers, whose every utterance is known.

use std::f64::consts::TAU;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use speakers::dsp_core::{ChannelInfo, Multichannel, Piece};
use speakers::talk::{Mark, Talk, Turn};
use speakers::{Audio, Error, Voice, Who, listen};

const RATE: f64 = 16_000.0;
const SECONDS: f64 = 30.0;

/// Someone with one fixed resonance, which is all that tells the two apart.
#[derive(Clone, Copy)]
struct Talker(f64);

const ANNA: Talker = Talker(2400.0);
const BEN: Talker = Talker(3300.0);

impl Talker {
    /// Thirty seconds with speech in `spans`: five syllables a second, each with its own pitch and vowel.
    fn says(self, spans: &[Range<f64>], seed: u64) -> Vec<f64> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut samples = vec![0.0; (SECONDS * RATE) as usize];
        for span in spans {
            let spoken = &mut samples[(span.start * RATE) as usize..(span.end * RATE) as usize];
            for syllable in spoken.chunks_mut(3200) {
                let [pitch, vowel] = [150.0..230.0, 400.0..900.0].map(|range| rng.gen_range(range));
                let peak = |hertz: f64, at: f64| 1.0 / (1.0 + ((hertz - at) / 200.0).powi(2));
                for hertz in (1..18).map(|harmonic| f64::from(harmonic) * pitch) {
                    let size = 0.1 * (peak(hertz, vowel) + 0.4 * peak(hertz, self.0));
                    for (n, sample) in syllable.iter_mut().enumerate() {
                        let swell = (TAU * n as f64 / 6400.0).sin().powi(2);
                        *sample += size * swell * (TAU * hertz * n as f64 / RATE).sin();
                    }
                }
            }
        }
        samples
    }
}

/// These shares of two signals, over a little noise.
fn heard(parts: [(&[f64], f64); 2], seed: u64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let [(first, first_share), (second, second_share)] = parts;
    let mixed = first.iter().zip(second).map(|(a, b)| first_share * a + second_share * b);
    mixed.map(|sample| sample + rng.gen_range(-0.002..0.002)).collect()
}

fn held(channels: Vec<Vec<f64>>) -> Multichannel {
    let infos = (1..=channels.len()).map(|number| ChannelInfo::new(format!("ch{number}"), RATE));
    Multichannel::held(Vec::from_iter(infos), channels).unwrap()
}

fn of_stereo(left: Vec<f64>, right: Vec<f64>, who: Who<'_>) -> Talk {
    let mix = held(vec![left.iter().zip(&right).map(|(a, b)| a.midpoint(*b)).collect()]);
    listen(Audio { mix: &mix, channels: Some(&held(vec![left, right])), pieces: &[] }, who, 7.5)
        .unwrap()
}

fn of_mono(samples: Vec<f64>, who: Who<'_>) -> Result<Talk, Error> {
    listen(Audio { mix: &held(vec![samples]), channels: None, pieces: &[] }, who, 7.5)
}

/// Each utterance as `speaker start-end`, to the nearest second.
fn told(talk: &Talk) -> Vec<String> {
    let tell = |spoken: &speakers::talk::Utterance| {
        let speaker = spoken.speaker.as_deref().unwrap_or("?");
        format!("{speaker} {:.0}-{:.0}", spoken.speech.start, spoken.speech.end)
    };
    talk.utterances.iter().map(tell).collect()
}

/// The two overlap from 13 to 14 s.
fn dialogue() -> [Vec<f64>; 2] {
    [ANNA.says(&[1.0..4.0, 10.0..14.0], 1), BEN.says(&[5.0..8.0, 13.0..17.0], 2)]
}

fn voices() -> [Voice; 2] {
    [("anna", ANNA), ("ben", BEN)].map(|(name, talker)| {
        Voice::new(name, &[held(vec![talker.says(&[0.0..6.0, 7.0..14.0], talker.0 as u64)])])
            .unwrap()
    })
}

fn turn(speaker: &str, span: Range<f64>) -> Turn {
    Turn { span, speaker: speaker.into() }
}

#[test]
fn each_channel_is_a_speaker_at_any_gain_and_crosstalk_is_nobody() {
    let [anna, ben] = dialogue();
    for gain in [1.0, 0.02, 30.0] {
        let right =
            heard([(&anna, 0.2), (&ben, 1.0)], 4).iter().map(|sample| gain * sample).collect();
        let talk = of_stereo(heard([(&anna, 1.0), (&ben, 0.2)], 3), right, Who::Unknown);
        assert_eq!(told(&talk), ["ch1 1-4", "ch2 5-8", "ch1 10-14", "ch2 13-17"]);
        let [(overlap, Mark::Overlap)] = &talk.marks[..] else { panic!("{:?}", talk.marks) };
        assert!(
            (overlap.start - 13.0).abs() < 0.2 && (overlap.end - 14.0).abs() < 0.2,
            "{overlap:?}"
        );
        assert!((talk.utterances[2].clear_seconds - 3.0).abs() < 0.2);
    }
}

#[test]
fn channels_that_hold_one_sound_name_no_speaker() {
    let [anna, ben] = dialogue();
    let left = heard([(&anna, 1.0), (&ben, 1.0)], 3);
    for share in [1.0, 0.4, 3.0] {
        let talk = of_stereo(left.clone(), heard([(&anna, share), (&ben, share)], 4), Who::Unknown);
        assert_eq!(told(&talk), ["? 1-4", "? 5-8", "? 10-17"]);
    }
}

#[test]
fn someone_who_only_listens_has_no_utterance() {
    let [anna, ben] = dialogue();
    let talk = of_stereo(heard([(&anna, 0.0), (&ben, 0.0)], 3), ben, Who::Unknown);
    assert_eq!(told(&talk), ["ch2 5-8", "ch2 13-17"]);
}

#[test]
fn turns_in_one_channel_lose_their_overlap_and_count_what_they_miss() {
    let [anna, ben] = dialogue();
    let turns = [turn("ben", 13.0..17.0), turn("anna", 10.0..14.0), turn("anna", 0.0..4.5)];
    let talk = of_mono(heard([(&anna, 1.0), (&ben, 1.0)], 3), Who::Turns(&turns)).unwrap();
    assert_eq!(told(&talk), ["anna 1-4", "anna 10-13", "ben 14-17"]);
    assert_eq!(talk.marks, [(13.0..14.0, Mark::Overlap)]);
    assert!((2.5..3.2).contains(&talk.unclaimed_seconds), "{}", talk.unclaimed_seconds);

    let elsewhere = of_mono(anna, Who::Turns(&[turn("anna", 1000.0..4000.0)]));
    assert!(matches!(elsewhere, Err(Error::TurnsElsewhere(_))));
}

#[test]
fn voices_part_two_people_who_leave_no_pause() {
    let anna = ANNA.says(&[1.0..4.0, 7.0..9.0, 20.0..23.0], 1);
    let ben = BEN.says(&[4.0..7.0, 11.0..14.0], 2);
    let talk = of_mono(heard([(&anna, 0.3), (&ben, 0.3)], 3), Who::Voices(&voices())).unwrap();
    assert_eq!(told(&talk), ["anna 1-4", "ben 4-7", "anna 7-9", "ben 11-14", "anna 20-23"]);
}

#[test]
fn turns_and_voices_name_the_channels_and_keep_their_overlap() {
    let [anna, ben] = dialogue();
    let turns = [1.0..4.0, 5.0..8.0, 10.0..14.0, 13.0..17.0];
    let turns = Vec::from_iter(
        turns.into_iter().zip(["anna", "ben"].repeat(2)).map(|(at, name)| turn(name, at)),
    );
    for who in [Who::Turns(&turns), Who::Voices(&voices())] {
        let talk = of_stereo(
            heard([(&anna, 0.1), (&ben, 1.0)], 3),
            heard([(&anna, 1.0), (&ben, 0.1)], 4),
            who,
        );
        assert_eq!(told(&talk), ["anna 1-4", "ben 5-8", "anna 10-14", "ben 13-17"]);
        assert_eq!(talk.utterances[0].channel, Some(1));
    }
}

#[test]
fn too_little_of_a_voice_and_too_few_voices_are_refused() {
    let brief = Voice::new("anna", &[held(vec![ANNA.says(&[1.0..1.5, 3.0..3.5], 1)])]);
    assert!(matches!(brief, Err(Error::ShortSample { .. })));
    let [anna, _] = dialogue();
    assert!(matches!(of_mono(anna, Who::Voices(&voices()[..1])), Err(Error::VoiceCount(1))));
}

#[test]
fn held_chords_are_music_and_count_for_nothing() {
    let chord = |n: usize| {
        let time = n as f64 / RATE;
        let root = [220.0, 262.0, 196.0][time as usize % 3];
        let notes = [1.0, 1.26, 1.5, 2.0, 2.52, 3.0, 4.0, 5.04, 6.0, 8.0];
        let sum: f64 = notes.iter().map(|ratio| (TAU * root * ratio * time).sin()).sum();
        if (8.0..20.0).contains(&time) { 0.02 * sum } else { 0.0 }
    };
    let music = Vec::from_iter((0..480_000).map(chord));
    let anna = ANNA.says(&[1.0..4.0, 24.0..27.0], 1);
    let talk = of_mono(heard([(&anna, 1.0), (&music, 1.0)], 3), Who::Unknown).unwrap();
    let [(span, Mark::Music)] = &talk.marks[..] else { panic!("{:?}", talk.marks) };
    assert!((7.0..8.6).contains(&span.start) && (19.4..21.0).contains(&span.end), "{span:?}");
    let counted: f64 = talk.utterances.iter().map(|spoken| spoken.clear_seconds).sum();
    assert!((counted - 6.0).abs() < 0.3, "{counted}");
}

#[test]
fn a_gap_in_the_recording_divides_an_utterance_and_delays_the_rest() {
    let mix = held(vec![ANNA.says(&[1.0..5.0, 8.0..10.0], 1)]);
    let pieces = [Piece::default(), Piece { start: 103.0, offset: 3.0 }];
    for (who, name) in [(Who::Unknown, "?"), (Who::Turns(&[turn("anna", 0.0..120.0)]), "anna")] {
        let talk = listen(Audio { mix: &mix, channels: None, pieces: &pieces }, who, 7.5).unwrap();
        assert_eq!(told(&talk), ["1-3", "103-105", "108-110"].map(|span| format!("{name} {span}")));
    }
}

#[test]
fn prosody_has_the_pitch_and_follows_the_gain() {
    let tone = |size: f64, hertz: f64| {
        let sample = |n: u32| {
            if (8000..24_000).contains(&n) {
                size * (f64::from(n) * hertz / RATE).fract()
            } else {
                0.0
            }
        };
        let talk = of_mono((0..32_000).map(sample).collect(), Who::Unknown).unwrap();
        talk.utterances[0].prosody.unwrap()
    };
    for hertz in [80.0, 125.0, 210.0, 400.0, 520.0] {
        let [loud, quiet] = [0.5, 0.05].map(|size| tone(size, hertz));
        assert!((loud.pitch / hertz - 1.0).abs() < 0.01, "{hertz}: {loud:?}");
        assert!((loud.level - quiet.level - 20.0).abs() < 0.01);
        assert!((loud.brightness - quiet.brightness).abs() < 0.01);
    }
}

#[test]
fn no_length_or_size_of_samples_is_a_panic() {
    let voices = voices();
    let turns = [turn("anna", 0.0..9.0)];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for length in [1, 255, 256, 513, 24_576, 25_601, 90_000] {
        for size in [0.0, 1e-300, 1.0, 1e30, 1e300] {
            let mut bursts = || {
                Vec::from_iter(
                    (0..length).map(|n| size * rng.gen_range(-1.0..1.0) * (n / 9000 % 2) as f64),
                )
            };
            let channels = held(vec![bursts(), bursts()]);
            for who in [Who::Unknown, Who::Turns(&turns), Who::Voices(&voices)] {
                let audio = Audio { mix: &channels, channels: Some(&channels), pieces: &[] };
                let utterances = listen(audio, who, 7.5).map_or(Vec::new(), |talk| talk.utterances);
                assert!(
                    utterances.iter().all(|spoken| spoken.span.end <= length as f64 / RATE + 0.02)
                );
            }
        }
    }
}

#[test]
fn a_lines_late_echo_is_crosstalk_too() {
    let [anna, ben] = dialogue();
    for delay in [800, 1600, 4800] {
        let [anna_late, ben_late] =
            [&anna, &ben].map(|said| [&vec![0.0; delay], &said[..]].concat());
        let left = heard([(&anna, 1.0), (&ben_late, 0.1)], 3);
        let talk = of_stereo(left, heard([(&anna_late, 0.1), (&ben, 1.0)], 4), Who::Unknown);
        assert_eq!(told(&talk), ["ch1 1-4", "ch2 5-8", "ch1 10-14", "ch2 13-17"], "{delay}");
    }
}

#[test]
fn a_ringing_tone_is_nobodys_speech() {
    let anna = ANNA.says(&[10.0..13.0, 14.0..17.0], 1);
    for tones in [[440.0, 480.0], [425.0, 425.0]] {
        let ring = |n: u32| {
            let time = f64::from(n) / RATE;
            let is_on = time < 9.0 && (1.0..2.0).contains(&(time % 3.0));
            f64::from(is_on) * tones.iter().map(|hertz| (TAU * hertz * time).sin()).sum::<f64>()
        };
        let ringing = Vec::from_iter((0..480_000).map(ring));
        let talk = of_mono(heard([(&anna, 1.0), (&ringing, 0.05)], 3), Who::Unknown).unwrap();
        let marks = Vec::from_iter(talk.utterances.iter().map(|spoken| spoken.mark));
        assert_eq!(marks, [[Some(Mark::Music); 3].as_slice(), &[None; 2]].concat());
    }
}
