//! Augmentation and the stress test.

use std::f64::consts::TAU;

use rand::Rng;
use serde_json::Value;

use crate::workspace::{Workspace, codes};

/// Six people's 20 s at 200 Hz for each class. The classes differ plainly in strength, and less
/// plainly in rhythm.
fn with_rhythms() -> Workspace {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    for (class, hertz, gain) in [("slow", 9.0, 1.0), ("fast", 11.0, 1.5)] {
        for person in 1..=6 {
            let sample = |n: u32| {
                let wave = (TAU * hertz * f64::from(n) / 200.0).sin();
                format!("{}\n", gain * (wave + rng.gen_range(-0.5..0.5)))
            };
            here.write(
                &format!("in/{class}/s{person}_1.txt"),
                String::from_iter((0..4000).map(sample)),
            );
        }
    }
    here.write("plain.toml", "[segments]\nkind = 'windows'\n[[features]]\nkind = 'time'\n");
    here
}

const INPUT: &str = "in --rate 200 --pattern {label}/{subject}_*";

fn uar_under(result: &Value, kind: &str) -> f64 {
    let rows = result["stress"].as_array().unwrap();
    rows.iter().find(|row| row["kind"] == kind).unwrap()["uar"].as_f64().unwrap()
}

#[test]
fn the_stress_test_shows_a_weakness_that_augmentation_mends() {
    let here = with_rhythms();
    let evaluate = format!("evaluate {INPUT} --recipe plain.toml");
    let plain = here.json(&format!("{evaluate} --stress"));
    assert_eq!(plain["uar"], here.json(&evaluate)["uar"]);
    assert_eq!(plain["uar"], uar_under(&plain, "clean"));
    assert!(uar_under(&plain, "clean") > 0.95 && uar_under(&plain, "gain") < 0.8, "{plain}");

    here.write("gains.toml", here.read("plain.toml") + "[augment]\ncopies = 8\nkinds = ['gain']");
    let augmented = here.json(&format!("evaluate {INPUT} --recipe gains.toml --stress"));
    assert_eq!(augmented["n"], plain["n"]);
    assert!(uar_under(&augmented, "gain") > uar_under(&plain, "gain") + 0.1, "{augmented}");

    let text = here.ok(&format!("{evaluate} --stress --report r.html"));
    assert!(text.contains("drift: A wandering baseline") && !text.contains("room"), "{text}");
    assert!(here.read("r.html").contains("Where it breaks"));
}

#[test]
fn copies_are_seeded_and_cached() {
    let here = with_rhythms();
    let train = |options: &str| {
        here.ok(&format!("train {INPUT} -o m.json {options}"));
        serde_json::from_str::<Value>(&here.read("m.json")).unwrap()["parameters"].clone()
    };
    let first = train("--recipe plain.toml --augment 2 --threads 1");
    assert_eq!(first, train("--recipe plain.toml --augment 2 --cache kept"));
    assert_eq!(first, train("--recipe plain.toml --augment 2 --cache kept"));
    let folders = std::fs::read_dir(here.path("kept")).unwrap();
    let entries = folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap());
    assert_eq!(entries.count(), 12 * 3);

    here.write("other.toml", here.read("plain.toml") + "[augment]\nseed = 1\n");
    assert_ne!(first, train("--recipe other.toml --cache kept"));
    assert_eq!(train("--recipe other.toml --augment 0"), train("--recipe plain.toml"));
}

#[test]
fn a_table_has_degraded_copies_only_on_request() {
    let here = with_rhythms();
    here.ok(&format!("extract {INPUT} --recipe plain.toml --augment 2 -o copied.csv"));
    let [from_table, direct] = ["copied.csv", INPUT]
        .map(|input| here.json(&format!("evaluate {input} --recipe plain.toml --augment 2")));
    assert_eq!(from_table, direct);
    assert!(codes(&here.json("evaluate copied.csv --recipe plain.toml")).contains(&"augmentation"));
    here.ok("extract copied.csv --augment 0 -o bare.csv");
    assert!(
        here.ok("evaluate bare.csv --recipe plain.toml --augment 1").contains("holds no degraded")
    );

    here.write("copies.toml", here.read("plain.toml") + "[augment]");
    here.ok(&format!("extract {INPUT} --recipe copies.toml -o t.csv"));
    assert_eq!(here.labels("t.csv").len(), 12 * 20);
    let result = here.json("evaluate t.csv --recipe plain.toml --augment 2");
    assert!(codes(&result).contains(&"augmentation"));
    here.fails("evaluate t.csv --stress", 2, &["a stress test needs recordings"]);
}

#[test]
fn tuning_the_speech_features_keeps_their_cleaning_and_copies() {
    let here = Workspace::with_voices();
    let tuned = here.ok("train voices --features speech:pitch_floor=80 -o m.json");
    assert!(tuned.contains("Degraded copies") && here.read("m.json").contains("equalise"));
}
