//! Summaries of utterances whose sums are worked out by hand.

use std::collections::BTreeMap;

use talk::{Conversation, Heard, Mark, Opinion, People, Prosody, Talk, Utterance};

const CALM: Prosody = Prosody { pitch: 100.0, level: 0.0, brightness: -20.0 };

fn spoken(speaker: &str, start: f64, seconds: f64, prosody: Prosody) -> Utterance {
    Utterance {
        span: start - 0.1..start + seconds + 0.1,
        speech: start..start + seconds,
        speaker: Some(speaker.into()),
        clear_seconds: seconds,
        prosody: Some(prosody),
        ..Utterance::default()
    }
}

fn heard(recording: &str, utterances: Vec<Utterance>) -> Heard {
    let talk = Talk { utterances, ..Talk::default() };
    Heard { recording: recording.into(), span: 0.0..100.0, talk, opinions: Vec::new() }
}

/// Five like utterances of one speaker.
fn visit(recording: &str, speaker: &str, prosody: Prosody) -> Heard {
    heard(recording, (1..=5).map(|at| spoken(speaker, 5.0 * f64::from(at), 2.0, prosody)).collect())
}

fn arousals(recordings: &[Heard], people: &People) -> Vec<f64> {
    let summaries = Conversation::of(recordings, &[], people).summaries;
    summaries.iter().map(|summary| (100.0 * summary.arousal.unwrap()).round() / 100.0).collect()
}

#[test]
fn a_turn_goes_on_through_pauses_and_through_an_interjection() {
    let interjection =
        Utterance { mark: Some(Mark::Overlap), clear_seconds: 0.0, ..spoken("b", 2.0, 0.5, CALM) };
    let music =
        Utterance { mark: Some(Mark::Music), clear_seconds: 0.0, ..spoken("a", 20.0, 5.0, CALM) };
    let utterances = vec![
        spoken("a", 1.0, 2.0, CALM),
        interjection,
        spoken("a", 4.5, 3.0, CALM),
        spoken("b", 9.0, 1.0, CALM),
        spoken("a", 12.0, 4.0, CALM),
        music,
    ];
    let conversation = Conversation::of(&[heard("x", utterances)], &[], &People::default());
    let [a, b] = &conversation.summaries[..] else { panic!() };
    assert_eq!((a.seconds, a.utterances, a.turns, a.pauses, a.pause_seconds), (9.0, 3, 2, 1, 1.5));
    assert_eq!((b.seconds, b.utterances, b.turns, b.pauses), (1.0, 1, 1, 0));
    assert_eq!(conversation.utterances.len(), 5);
    // One utterance has nothing to be compared with.
    assert_eq!((a.arousal, b.arousal), (Some(0.0), None));
}

#[test]
fn visits_are_compared_only_if_they_are_one_persons_and_never_by_their_gain() {
    // An octave is 3 steps, and 12 dB of brightness are 2.
    let raised = Prosody { pitch: 200.0, level: -30.0, brightness: -8.0 };
    let visits = |name| [visit("1", name, CALM), visit("2", name, raised)];
    let [low, high] = arousals(&visits("client"), &People::default())[..] else { panic!() };
    assert!((high - low - 5.0 / 3.0).abs() < 0.011, "{low} {high}");

    assert_eq!(arousals(&visits("ch1"), &People::default()), [0.0, 0.0]);
    let caveats = Conversation::of(&visits("ch1"), &[], &People::default()).caveats();
    assert!(caveats.concat().contains("cannot be compared"), "{caveats:?}");
    let same = People { are_same_throughout: true, ..People::default() };
    assert_eq!(arousals(&visits("ch1"), &same), [low, high]);

    let mut two_clients = visits("client");
    two_clients[1].talk.subject = Some("P2".into());
    assert_eq!(arousals(&two_clients, &People::default()), [0.0, 0.0]);

    let calm = People { calm: BTreeMap::from([("client".into(), CALM)]), ..People::default() };
    assert_eq!(arousals(&visits("client"), &calm), [0.0, 1.67]);
}

#[test]
fn level_counts_only_as_far_as_it_goes_with_the_voice() {
    let top_arousal = |decibels_per_step: f64| {
        let step = |at: i32| f64::from(at % 3 - 1);
        let prosody = |at| Prosody {
            brightness: 6.0 * step(at),
            level: decibels_per_step * step(at),
            ..CALM
        };
        let utterances = (0..36).map(|at| spoken("a", f64::from(at), 0.5, prosody(at))).collect();
        Conversation::of(&[heard("x", utterances)], &[], &People::default()).utterances[2]
            .arousal
            .unwrap()
    };
    // The correlation of 1 is believed to be (36 + 4 × 0.7) / 40.
    assert!((top_arousal(4.0) - 1.97 / 3.0).abs() < 1e-9);
    assert!((top_arousal(-4.0) - 1.0 / 3.0).abs() < 1e-9);
}

#[test]
fn shares_are_of_familiar_time_and_have_wilsons_interval() {
    let classes = ["calm", "sad"].map(String::from);
    let shares_with = |unfamiliar: usize| {
        let mut heard =
            heard("x", (0..13).map(|at| spoken("a", f64::from(at), 0.5, CALM)).collect());
        for at in 0..13 {
            let label = classes[usize::from(at >= 5)].clone();
            heard.opinions.push(Some(Opinion {
                estimate: None,
                label,
                probabilities: BTreeMap::new(),
                unfamiliar: at < unfamiliar,
            }));
        }
        Conversation::of(&[heard], &classes, &People::default()).summaries[0]
            .shares
            .clone()
            .unwrap()
    };
    let shares = shares_with(3);
    assert_eq!((shares.shares["sad"], shares.unfamiliar), (0.8, 3.0 / 13.0));
    // The published interval for 8 of 10.
    let [low, high] = shares.intervals["sad"];
    assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);

    let doubtful = shares_with(12);
    assert!(doubtful.are_doubtful() && doubtful.shares["sad"] == 8.0 / 13.0);
}
