//! The search for blinks, on mixtures whose sources are known.

mod head;

use std::f64::consts::TAU;
use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, ChannelRole};
use head::{BLINK_SPREAD, HEAD_RATE, Head, pulses};
use prepare::{
    ChannelInfo, ChannelPlan, CleanedWhole, Cleaning, Cutting, IcaSettings, Multichannel, OwnLabel,
    Piece, Plan, Recorded, Verdict,
};

const FRONTAL: &str = "Fp1 Fp2 F3 F4 C3 C4 O1 O2";
const NUMBERED: &str = "ch1 ch2 ch3 ch4 ch5 ch6 ch7 ch8";

fn named(names: &str, samples: Vec<Vec<f64>>) -> Multichannel {
    let channels = Vec::from_iter(names.split(' ').map(|name| ChannelInfo::new(name, HEAD_RATE)));
    Multichannel::held(channels, samples).unwrap()
}

fn clean_pieces(samples: &Multichannel, pieces: &[Piece], ica: IcaSettings) -> CleanedWhole {
    let channels = samples.channels().to_vec();
    let missing = vec![Vec::new(); channels.len()];
    let plan = Plan {
        channels: ChannelPlan { is_mix: false, channels, rate: HEAD_RATE, pre_emphasis: 0.0 },
        cleaning: vec![Cleaning::Ica(ica)],
        cutting: Cutting::Whole,
        context: Vec::new(),
    };
    let recorded = Recorded {
        samples,
        pieces,
        missing: &missing,
        annotations: &[],
        annotations_are_explicit: false,
        own_label: OwnLabel::None,
    };
    plan.clean_whole(&recorded, false).unwrap()
}

fn clean(samples: &Multichannel) -> CleanedWhole {
    clean_pieces(samples, &[Piece::default()], IcaSettings::default())
}

fn channel(cleaned: &CleanedWhole, index: usize) -> Vec<f64> {
    cleaned.samples.signals().unwrap()[index].samples().to_vec()
}

#[track_caller]
fn assert_unchanged(samples: &Multichannel, phrase: &str) -> CleanedWhole {
    let cleaned = clean(samples);
    assert!(cleaned.notes.concat().contains(phrase), "{:?}", cleaned.notes);
    assert!(cleaned.samples.signals().unwrap() == samples.signals().unwrap());
    cleaned
}

#[test]
fn blinks_go_whatever_the_channels_are_called() {
    let bipolar = "FP1-F7 FP2-F8 F7-T7 F8-T8 T7-P7 T8-P8 P7-O1 P8-O2";
    let without_forehead = "F3 F4 FC1 FC2 C3 C4 O1 O2";
    let with_eog = "X VEOG C3 C4 P3 P4 O1 O2";
    for seed in 0..5 {
        let head = Head::new(120, seed);
        for names in [FRONTAL, NUMBERED, bipolar, without_forehead, with_eog] {
            let cleaned = clean(&named(names, head.blinking()));
            let left = head.blinks_left(&channel(&cleaned, 0));
            assert!(left < 0.01, "{names}: {left}");
            assert!(cleaned.notes[0].contains("removed 1 of 8 components as blinks"), "{names}");
            assert_eq!(cleaned.notes[0].contains("by shape alone"), names == NUMBERED);
        }
    }
}

#[test]
fn channels_that_are_not_known_can_be_typed_or_listed() {
    let head = Head::new(120, 0);
    let samples = named("left right s t u v w x", head.blinking());
    assert_unchanged(&samples, "no channel is an EOG or a frontal electrode");

    let listed = IcaSettings { eyes: vec!["LEFT".into()], ..IcaSettings::default() };
    let cleaned = clean_pieces(&samples, &[Piece::default()], listed);
    assert!(head.blinks_left(&channel(&cleaned, 0)) < 0.01);

    let mut channels = samples.channels().to_vec();
    channels[1].role = ChannelRole::Eog;
    let cleaned = clean(&Multichannel::held(channels, head.blinking()).unwrap());
    assert!(head.blinks_left(&channel(&cleaned, 0)) < 0.01);
}

#[test]
fn several_eog_channels_show_glances_too_and_are_then_dropped() {
    let head = Head::new(120, 1);
    let length = head.blinks.len();
    let [left, right] = [1, 2].map(|seed| pulses(length, 120.0, 0.12, [4.0, 9.0], seed));
    let glances = Vec::from_iter(left.iter().zip(&right).map(|(left, right)| left - right));
    let with_eog = |blinks: f64| {
        let mut all = head.with(&glances, [0.5, -0.5, 0.2, -0.2, 0.1, -0.1, 0.0, 0.0]);
        for (samples, share) in all.iter_mut().zip(BLINK_SPREAD) {
            samples
                .iter_mut()
                .zip(&head.blinks)
                .for_each(|(x, blink)| *x += blinks * share * blink);
        }
        all.push(
            head.blinks.iter().zip(&head.brain[0]).map(|(b, x)| 0.2 * x - blinks * b).collect(),
        );
        all.push(glances.iter().zip(&head.brain[1]).map(|(g, x)| 0.2 * x + g).collect());
        clean(&named(&format!("{FRONTAL} vEOG hEOG"), all))
    };
    let cleaned = with_eog(1.0);
    assert!(cleaned.notes[0].contains("removed 2 of"), "{:?}", cleaned.notes);
    assert_eq!(cleaned.guides_dropped, ["vEOG", "hEOG"]);
    assert!(head.blinks_left(&channel(&cleaned, 0)) < 0.01);
    assert!(with_eog(0.0).notes[0].contains("removed nothing"));
}

#[test]
fn a_recording_without_blinks_loses_nothing() {
    for seed in 0..20 {
        for seconds in [10, 30] {
            for names in [FRONTAL, NUMBERED] {
                assert_unchanged(&named(names, Head::new(seconds, seed).brain), "found no blinks");
            }
        }
    }
}

#[test]
fn other_pulses_are_not_taken_for_blinks() {
    let head = Head::new(120, 2);
    let heartbeats = pulses(head.blinks.len(), 300.0, 0.012, [0.8, 0.9], 0);
    let cases = [
        (&heartbeats, BLINK_SPREAD, Verdict::TooBrief),
        (&head.blinks, [0.5, 0.5, 0.9, 1.0, 0.9, 0.8, 0.4, 0.3], Verdict::Elsewhere),
        (&head.blinks, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], Verdict::OneElectrode),
    ];
    for (source, spread, verdict) in cases {
        let cleaned =
            assert_unchanged(&named(FRONTAL, head.with(source, spread)), "found no blinks");
        assert!(cleaned.decompositions[0].components.iter().any(|each| each.verdict == verdict));
    }
}

#[test]
fn what_only_an_eog_sees_is_no_blink_unless_the_forehead_is_flat() {
    let head = Head::new(120, 7);
    let names = "Fp1 EOG F3 F4 C3 C4 O1 O2";
    let twitches = head.with(&head.blinks, [0.02, 1.0, 0.2, 0.1, 0.0, 0.0, 0.0, 0.0]);
    assert!(clean(&named(names, twitches)).notes[0].contains("found no blinks"));
    let mut blinking = head.blinking();
    blinking[0].fill(0.0);
    assert!(clean(&named(names, blinking)).notes[0].contains("removed 1 of"));
}

#[test]
fn drift_spoils_nothing_and_stays_in_its_own_channel() {
    let head = Head::new(120, 3);
    let drift = |channel: usize, n: usize| {
        let (seconds, channel) = (n as f64 / HEAD_RATE, channel as f64);
        5000.0 * channel
            + 4.0 * (channel - 3.0) * seconds
            + 100.0 * (TAU * seconds / 200.0 + channel).sin()
    };
    let mut drifting = head.blinking();
    for (channel, samples) in drifting.iter_mut().enumerate() {
        samples.iter_mut().enumerate().for_each(|(n, sample)| *sample += drift(channel, n));
    }
    let mut first = channel(&clean(&named(FRONTAL, drifting)), 0);
    first.iter_mut().enumerate().for_each(|(n, sample)| *sample -= drift(0, n));
    assert!(head.blinks_left(&first) < 0.03, "{}", head.blinks_left(&first));
}

#[test]
fn pieces_that_are_each_too_short_are_searched_together() {
    let head = Head::new(120, 4);
    let piece = |index| Piece { start: f64::from(index) * 9.0, offset: f64::from(index) * 6.0 };
    let pieces = Vec::from_iter((0..20).map(piece));
    let cleaned = clean_pieces(&named(FRONTAL, head.blinking()), &pieces, IcaSettings::default());
    assert!(head.blinks_left(&channel(&cleaned, 0)) < 0.02);
}

#[test]
fn what_cannot_be_separated_is_left_with_the_reason() {
    assert_unchanged(&named(FRONTAL, Head::new(9, 0).blinking()), "needs 10 s");
    let mut channels = Head::new(30, 0).blinking();
    assert_unchanged(&named("Fp1 Fp2", channels[..2].to_vec()), "needs 3 channels");
    channels[2..].iter_mut().for_each(|samples| samples.fill(3.0));
    assert_unchanged(&named(FRONTAL, channels), "flat");
}

#[test]
fn a_flat_channel_and_a_copied_one_do_no_harm() {
    let head = Head::new(120, 5);
    let mut channels = head.blinking();
    channels.extend([vec![7.0; head.blinks.len()], channels[2].clone()]);
    let cleaned = clean(&named(&format!("{FRONTAL} Pz Fz"), channels));
    assert!(head.blinks_left(&channel(&cleaned, 0)) < 0.01);
    tests::assert_close("flat", channel(&cleaned, 8), vec![7.0; head.blinks.len()], 1e-9);
}

/// Samples that do not say how long they are, as a long file's need not.
struct Unmeasured(Multichannel);

impl BlockSource for Unmeasured {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        self.0.open(channels)
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        None
    }
}

#[test]
fn a_long_recording_is_judged_by_a_bounded_part_on_any_number_of_threads() {
    let head = Head::new(2400, 6);
    let held = named(FRONTAL, head.blinking());
    let streamed =
        Multichannel::streamed(held.channels().clone(), Arc::new(Unmeasured(held.clone())));
    let [one, three] = [(1, held), (3, streamed)].map(|(threads, samples)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| clean(&samples))
    });
    assert!(!one.samples.is_held());
    assert!(one.decompositions[0].components[0].activity.len() < head.blinks.len() / 3);
    assert!(channel(&one, 0) == channel(&three, 0));
    assert!(head.blinks_left(&channel(&one, 0)) < 0.01);
}
