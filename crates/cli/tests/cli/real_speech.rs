//! The `speech` recipe on real corpora.

use std::path::PathBuf;

use dsp_core::Filter;
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::Value;

use crate::live::{assert_same, piped};
use crate::real_data::run;
use crate::real_guard::{Outcome, files_in, samples};
use crate::workspace::Workspace;

#[test]
#[ignore = "needs BISPEC_DATA"]
fn the_headline_score_holds() {
    let arguments = "evaluate @ravdess --recipe speech --cv split:@splits/ravdess-6fold.csv";
    let result = run(&Workspace::new(), arguments);
    assert_eq!(result["n"], 1440);
    // The README says 65%. Another processor's rounding may change a few decisions.
    let uar = result["uar"].as_f64().unwrap();
    assert!((0.64..0.665).contains(&uar), "{uar}");
}

fn clips_of(actors: std::ops::RangeInclusive<u32>) -> Vec<PathBuf> {
    actors.flat_map(|actor| files_in(&format!("ravdess/Actor_{actor:02}"))).collect()
}

/// The seventh and eighth characters of a name are its emotion, and the last two its actor.
fn emotion_and_actor(path: &std::path::Path) -> (&str, &str) {
    let name = path.file_stem().unwrap().to_str().unwrap();
    (&name[6..8], &name[18..])
}

/// Leaves `model.json`, whose classes are `e01` to `e08`.
fn train_on(here: &Workspace, actors: std::ops::RangeInclusive<u32>) {
    let mut manifest = String::from("path,label,subject\n");
    for path in clips_of(actors) {
        let (emotion, actor) = emotion_and_actor(&path);
        manifest += &format!("{},e{emotion},a{actor}\n", path.display());
    }
    here.write("train.csv", manifest);
    here.ok("train train.csv --recipe speech -o model.json");
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn other_corpora_are_scored_well_above_chance_and_without_false_confidence() {
    let arguments = "evaluate @ravdess --test @emodb --test @nemo/manifest.csv --test @urdu \
                     --classes anger,happiness,neutral,sadness";
    let result = run(&Workspace::new(), arguments);
    for (test, least) in result["tests"].as_array().unwrap().iter().zip([0.65, 0.35, 0.43]) {
        assert!(test["uar"].as_f64().unwrap() > least, "{} {}", test["test"], test["uar"]);
        assert!(overconfidence(test) < 0.1, "{} {}", test["test"], overconfidence(test));
    }
}

/// By how much an evaluation's mean confidence is over its accuracy.
fn overconfidence(result: &Value) -> f64 {
    let number = |value: &Value, key: &str| value[key].as_f64().unwrap();
    let bins = result["reliability"].as_array().unwrap();
    let total: f64 = bins.iter().map(|bin| number(bin, "n") * number(bin, "confidence")).sum();
    total / number(result, "n") - number(result, "accuracy")
}

#[test]
#[ignore = "needs BISPEC_DATA, and downloads facebook/w2v-bert-2.0"]
fn the_encoder_carries_over_to_another_language() {
    let here = Workspace::new();
    let mut manifest = String::from("path,label,subject\n");
    let classes = [("01", "neutral"), ("03", "happiness"), ("04", "sadness"), ("05", "anger")];
    for path in clips_of(1..=8) {
        let (emotion, actor) = emotion_and_actor(&path);
        if let Some((_, class)) = classes.iter().find(|(code, _)| *code == emotion) {
            manifest += &format!("{},{class},a{actor}\n", path.display());
        }
    }
    here.write("train.csv", manifest);
    let result = run(&here, "evaluate train.csv --test @emodb --recipe speech-encoder --augment 0");
    assert!(result["uar"].as_f64().unwrap() > 0.8, "{}", result["uar"]);
    assert!(overconfidence(&result) < 0.1);
}

type Change = fn(&[f64]) -> Vec<f64>;

/// Made otherwise than the recipe's own degradations are.
const MICROPHONES: [(&str, Change); 5] = [
    ("quiet", |x| x.iter().map(|x| x * 0.1).collect()),
    ("telephone", |x| {
        let band = Filter::butterworth(2, Some(300.0), Some(3400.0), 16_000.0).unwrap();
        band.zero_phase(x).unwrap()
    }),
    ("hiss", |x| {
        let mut rng = learn_core::seeded(x.len() as u64, 0);
        let level = (dsp_core::dot(x, x) / x.len() as f64).sqrt();
        x.iter().map(|x| x + level * rng.gen_range(-0.2..0.2)).collect()
    }),
    ("muffled", |x| x.windows(6).map(|part| part.iter().sum::<f64>() / 6.0).collect()),
    ("thin", |x| x.windows(2).map(|pair| pair[1] - 0.97 * pair[0]).collect()),
];

#[test]
#[ignore = "needs BISPEC_DATA"]
fn other_microphones_are_borne_and_a_ruinous_one_is_warned_of() {
    let here = Workspace::new();
    train_on(&here, 1..=18);
    // The names do not say who speaks, which is the harder case for the guard.
    let outcome = |name: &str, change: Change| {
        for (index, path) in clips_of(19..=24).iter().enumerate() {
            let changed = change(&Vec::from_iter(samples(path).into_iter().map(f64::from)));
            let file = format!("{name}/e{}/{index}.wav", emotion_and_actor(path).0);
            here.wav(&file, 16_000, &Vec::from_iter(changed.iter().map(|&x| x as f32)));
        }
        let outcome = Outcome::of(&here, &format!("model.json {name} --skip-bad"));
        println!("{name}: {outcome:.3?}");
        assert!(outcome.confidence < outcome.accuracy + 0.1, "{name}: {outcome:?}");
        outcome
    };
    let clean = outcome("clean", <[f64]>::to_vec);
    assert!(clean.accuracy > 0.61 && clean.flagged <= 0.05 && !clean.is_warned, "{clean:?}");
    for (name, change) in MICROPHONES {
        let changed = outcome(name, change);
        assert!(changed.accuracy > 0.54, "{name}: {changed:?}");
    }
    let one_bit = outcome("one-bit", |x| x.iter().map(|x| 0.5f64.copysign(*x)).collect());
    assert!(one_bit.is_warned && one_bit.flagged >= 0.3, "{one_bit:?}");
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn found_utterances_score_as_the_true_cuts_do() {
    let here = Workspace::new();
    train_on(&here, 1..=12);

    let mut rng = learn_core::seeded(0, 0);
    let mut unheard = clips_of(13..=18);
    unheard.shuffle(&mut rng);
    let mut talk = Vec::new();
    let mut spans = Vec::new();
    for (index, path) in unheard.iter().enumerate() {
        let clip = samples(path);
        here.wav(&format!("cuts/{index:03}.wav"), 16_000, &clip);
        spans.push(talk.len() as f64 / 16_000.0..(talk.len() + clip.len()) as f64 / 16_000.0);
        talk.extend(clip);
        talk.resize(talk.len() + rng.gen_range(0..16_000), 0.0);
    }
    here.wav("talk.wav", 16_000, &talk);

    let cuts = here.json("predict model.json cuts");
    let found = here.json("predict model.json talk.wav");
    let live = piped(&here, "", &std::fs::read(here.path("talk.wav")).unwrap(), 3001);
    // A file's probabilities are also lowered if its rows are unfamiliar together.
    assert_same(&live, &found, 1.0);
    let found = found.as_array().unwrap();
    let mut lead_of_cuts = 0.0;
    for (index, (path, span)) in unheard.iter().zip(&spans).enumerate() {
        let overlap = |row: &Value| {
            let end = row["end"].as_f64().unwrap().min(span.end);
            end - row["start"].as_f64().unwrap().max(span.start)
        };
        let nearest = found.iter().max_by(|a, b| overlap(a).total_cmp(&overlap(b))).unwrap();
        assert!(overlap(nearest) > 0.5, "{}", path.display());
        let truth = format!("e{}", emotion_and_actor(path).0);
        lead_of_cuts +=
            f64::from(cuts[index]["label"] == truth) - f64::from(nearest["label"] == truth);
    }
    let count = unheard.len() as f64;
    println!("{} found in {count}; the true cuts get {lead_of_cuts} more right", found.len());
    assert!(lead_of_cuts / count < 0.03, "{lead_of_cuts}");
    assert!((found.len() as f64) < 1.1 * count, "{}", found.len());
}
