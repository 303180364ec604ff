//! Thresholds and abstaining, from training to every kind of output.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::clinic::{items, number, patients, with_planted_rhythm};
use crate::real_data::run;
use crate::workspace::{Workspace, codes};

fn clinic() -> Workspace {
    let here = Workspace::new();
    here.write("old.csv", patients(0..60, 0));
    here.write("new.csv", patients(60..160, 0));
    here
}

#[test]
fn a_saved_threshold_decides_each_row() {
    let here = clinic();
    let trained = here.json("train old.csv --positive ILL --sensitivity 0.95 -o m.json");
    let threshold = number(&trained["operating_point"]["threshold"]["at_least"]);
    assert_eq!(here.json("info m.json")["operating_point"], trained["operating_point"]);
    let decisions = here.json("predict m.json new.csv");
    let mut overruled = 0;
    for row in items(&decisions) {
        let probability = number(&row["probabilities"]["ill"]);
        assert_eq!(row["label"] == "ill", probability >= threshold);
        overruled += usize::from(row["label"] == "ill" && probability < 0.5);
    }
    assert!(overruled > 50, "{overruled}");

    let scored = here.json("evaluate m.json new.csv");
    let found = items(&decisions)
        .iter()
        .zip(here.labels("new.csv"))
        .filter(|(row, truth)| row["label"] == "ill" && truth == "ill");
    assert_eq!(
        number(&scored["operating_point"]["sensitivity"]["value"]),
        found.count() as f64 / 200.0
    );
    here.fails("predict m.json new.csv --classes ill", 1, &["threshold for `ill`"]);
}

#[test]
fn a_goal_needs_a_known_class_and_one_rate() {
    let here = clinic();
    here.fails("train old.csv --sensitivity 0.9 -o m.json", 2, &["--positive"]);
    here.fails("evaluate old.csv --positive ill", 2, &["either a sensitivity or"]);
    here.fails("evaluate old.csv --positive ill --sensitivity 95", 2, &["at most 1"]);
    here.fails("evaluate old.csv --positive sick --specificity 0.9", 1, &["`sick`", "ill, well"]);
}

/// What a model says live of the first 16 s of a recording.
fn streamed(here: &Workspace, arguments: &str) -> Vec<Value> {
    let recording = signal_io::Recording::open(
        std::sync::Arc::new(here.path("eeg/s3/run.edf")),
        signal_io::Channels::Separate,
        None,
    )
    .unwrap();
    let signals = recording.samples.signals().unwrap();
    let mut command =
        here.command(&format!("predict m.json - --json --pcm f32le:6 --rate 128 {arguments}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let frames =
        (0..16 * 128).flat_map(|at| signals.iter().map(move |signal| signal.samples()[at] as f32));
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&Vec::from_iter(frames.flat_map(f32::to_le_bytes)))
        .unwrap();
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn streams_and_episodes_follow_the_threshold_and_abstain() {
    let here = with_planted_rhythm(0.5);
    here.write("r.toml", "[signal]\nchannels = 'separate'\n[segments]\nkind = 'windows'\nseconds = 4\n[[features]]\nkind = 'time'");
    here.ok("train eeg/s0 eeg/s1 eeg/s2 --recipe r.toml --positive b --sensitivity 0.97 -o m.json");
    let windows = here.json("predict m.json eeg/s3");
    let is_overruled =
        |row: &Value| row["label"] == "b" && number(&row["probabilities"]["b"]) < 0.5;
    assert!(items(&windows)[..4].iter().any(is_overruled));
    for options in ["", "--abstain 0.6"] {
        let windows = here.json(&format!("predict m.json eeg/s3 {options}"));
        let labels = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["label"].clone()));
        assert_eq!(labels(&streamed(&here, options)), labels(&items(&windows)[..4]));
        let episodes = here.json(&format!("predict m.json eeg/s3 --episodes {options}"));
        for window in items(&windows) {
            let holds = |episode: &&Value| number(&episode["end"]) > number(&window["start"]);
            assert_eq!(items(&episodes).iter().find(holds).unwrap()["label"], window["label"]);
        }
    }
    assert_eq!(streamed(&here, "--explain")[0]["explanation"]["class"], windows[0]["label"]);

    here.ok("predict m.json eeg/s3/run.edf --abstain 1 -o events.tsv --report r.html");
    assert!(here.read("events.tsv").lines().skip(1).all(|line| line.contains("\tn/a\t")));
    assert!(here.read("r.html").contains("100.0% that is unanswered"));
}

#[test]
fn unsure_and_unfamiliar_rows_get_no_class() {
    let here = clinic();
    here.write("new.csv", patients(60..160, 0) + "wild,well,Patient-0x,f,0,0,0,0,0,0\n");
    here.ok("train old.csv -o m.json");
    let decisions = here.json("predict m.json new.csv --abstain 0.8 -o p.csv");
    let mut answered = 0.0;
    let mut right = 0.0;
    for (row, truth) in items(&decisions).iter().zip(here.labels("new.csv")) {
        let ill = number(&row["probabilities"]["ill"]);
        let is_sure = ill.max(1.0 - ill) >= 0.8 && row["unfamiliar"].is_null();
        assert_eq!((row["label"].is_string(), row["abstained"].is_null()), (is_sure, is_sure));
        answered += f64::from(is_sure);
        right += f64::from(row["label"] == *truth);
    }
    assert!(here.read("p.csv").contains("\nwild,,"));
    let unconditional = here.json("predict m.json new.csv --abstain 0");
    assert!(unconditional[1000]["label"].is_null());
    assert!(
        items(&unconditional)
            .iter()
            .all(|row| row["label"].is_string() == row["unfamiliar"].is_null())
    );

    let scored =
        here.json("evaluate m.json new.csv --abstain 0.8 --report r.html --predictions h.csv");
    assert_eq!(here.read("h.csv").matches(",false\n").count() as f64, answered);
    assert_eq!(number(&scored["abstention"]["answered"]["value"]), answered / 1001.0);
    assert_eq!(number(&scored["abstention"]["accuracy"]["value"]), right / answered);
    assert!(right / answered > number(&scored["accuracy"]) + 0.05);
    let page = here.read("r.html");
    assert!(
        page.contains("Accuracy against the share answered")
            && page.contains("Precision against recall")
    );
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn a_threshold_for_fibrillation_holds_on_unseen_records() {
    let arguments =
        "evaluate @cinc2017/REFERENCE.csv --recipe rhythm --positive A --sensitivity 0.95";
    let result = run(&Workspace::new(), arguments);
    let point = &result["operating_point"];
    println!("{point}");
    assert!((0.92..=0.98).contains(&number(&point["sensitivity"]["value"])));
    assert!(number(&point["specificity"]["value"]) >= 0.865);
    assert!(!codes(&result).contains(&"threshold"));
}
