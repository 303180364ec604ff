//! The `speech` recipe on RAVDESS.

use std::path::PathBuf;

use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::Value;

use crate::real_data::run;
use crate::real_guard::{files_in, samples};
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

#[test]
#[ignore = "needs BISPEC_DATA"]
fn found_utterances_score_as_the_true_cuts_do() {
    let here = Workspace::new();
    let mut manifest = String::from("path,label,subject\n");
    for path in clips_of(1..=12) {
        let (emotion, actor) = emotion_and_actor(&path);
        manifest += &format!("{},e{emotion},a{actor}\n", path.display());
    }
    here.write("train.csv", manifest);
    here.ok("train train.csv --recipe speech -o model.json");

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
