//! Columns, labels and findings reach the result as they were, whichever way they travel.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tests::edf;

use crate::biosignals::{heart, night};
use crate::workspace::{Workspace, buzz, codes};

const STAGES: [(f64, f64, &str); 2] = [(0.0, 120.0, "W"), (120.0, 120.0, "N3")];

fn write_nights(here: &Workspace) {
    for person in 1..=3 {
        let file = edf(&night(person, "uV", 100.0), &Vec::from_iter(0..240), &STAGES);
        here.write(&format!("in/{person}.edf"), file);
    }
}

#[test]
fn two_sets_of_one_kind_never_share_a_columns_name() {
    let here = Workspace::with_voices();
    let features = "--features wavelet:wavelet=haar,levels=3,wavelet:levels=5";
    let table = here.json(&format!("extract voices {features} -o t.csv"));
    let columns = table["columns"].as_array().unwrap();
    assert_eq!(BTreeSet::from_iter(columns.iter().map(Value::as_str)).len(), columns.len());

    // A training row is its own nearest neighbour only if every column is read where it was fitted.
    here.write("r.toml", "calibrate = false");
    let nearest = "--recipe r.toml --classifier knn:k=3,vote=inverse-distance";
    here.ok(&format!("train voices {features} {nearest} --pattern {{label}}_* -o m.json"));
    let certain = |model: &str| {
        for row in here.json(&format!("predict {model} voices")).as_array().unwrap() {
            let label = row["label"].as_str().unwrap();
            assert!(
                row["id"].as_str().unwrap().contains(label) && row["probabilities"][label] == 1.0
            );
        }
    };
    certain("m.json");
}

#[test]
fn findings_travel_with_a_table() {
    let here = Workspace::new();
    write_nights(&here);
    here.write("in/3-events.csv", "onset,duration,label\n0,120,W\n120,110,N3\n230,5,Arousal\n");
    here.write("in/unused.csv", "a,b\n1,2\n");
    let direct = here.json("evaluate in --recipe eeg");
    for code in ["assumed-subjects", "channels", "listing", "recording"] {
        assert!(codes(&direct).contains(&code), "{code}");
    }
    for table in ["t.csv", "t.arff", "t.npy"] {
        here.ok(&format!("extract in --recipe eeg -o {table}"));
        assert_eq!(here.json(&format!("evaluate {table} --recipe eeg")), direct);
    }
    for shard in 1..=3 {
        here.ok(&format!("extract in --recipe eeg --shard {shard}/3 -o {shard}.csv"));
    }
    assert_eq!(here.json("evaluate 1.csv 2.csv 3.csv --recipe eeg"), direct);

    let table = here.read("t.csv");
    here.write("t.csv", &table[..table.trim_end().rfind('\n').unwrap()]);
    assert!(codes(&here.json("audit t.csv")).contains(&"assumed-subjects"));
    here.write(
        "t.csv",
        table.replace(",1,", ",ann,").replace(",2,", ",bob,").replace(",3,", ",bob,"),
    );
    assert!(!codes(&here.json("audit t.csv")).contains(&"assumed-subjects"));
}

#[test]
fn a_manifests_labels_are_not_dropped_for_the_types_of_beats() {
    let here = Workspace::new();
    let mut manifest = "path,label,subject,annotations\n".to_owned();
    for (person, label) in (1..=4).zip(["healthy", "sick", "healthy", "sick"]) {
        let (signal, marks) = heart(person);
        here.write(&format!("{person}.csv"), signal);
        here.write(&format!("marks{person}.csv"), marks);
        manifest += &format!("{person}.csv,{label},p{person},marks{person}.csv\n");
    }
    here.write("list.csv", manifest);
    let model = here.json("train list.csv --recipe ecg --rate 250 -o m.json");
    assert_eq!(model["classes"], json!(["healthy", "sick"]));
    assert!(
        model["findings"].to_string().contains("its own label is used, and not its annotations")
    );

    here.write(
        "beats.toml",
        here.ok("recipe ecg").replace("[segments]\n", "[segments]\nlabel_from = 'annotations'\n"),
    );
    let model = here.json("train list.csv --recipe beats.toml --rate 250 -o m.json");
    assert_eq!(model["classes"], json!(["N", "V"]));
}

#[test]
fn a_rare_class_with_a_weight_does_not_stop_the_audit() {
    let here = Workspace::new();
    let row = |i: usize| {
        let class = if i % 6001 == 7 { "Q" } else { ["N", "V"][i % 2] };
        format!("r{i},{class},s{},{}\n", i / 3000, (i % 2) as f64 + (i as f64).sin())
    };
    here.write(
        "t.csv",
        "id,label,subject,x\n".to_owned() + &(0..30_000).map(row).collect::<String>(),
    );
    here.write("r.toml", "[classifier]\nkind = 'logistic'\nclass_weights = { Q = 5 }");
    let result = here.json("evaluate t.csv --recipe r.toml");
    assert_eq!((&result["n"], &result["per_class"][1]["n"]), (&json!(30_000), &json!(5)));
    assert!(!codes(&result).contains(&"not-checked"));
}

#[test]
fn a_timelines_window_gives_what_the_same_audio_gives_as_a_clip() {
    let here = Workspace::with_voices();
    let cleaning = "prepare = [{ kind = 'filter', low = 60 }, { kind = 'normalise' }]";
    here.write(
        "r.toml",
        format!("{cleaning}\nsignal.pre_emphasis = 0.5\n[[features]]\nkind = 'time'"),
    );
    here.ok("train voices --recipe r.toml -o m.json");
    let quiet: Vec<f32> = buzz(180.0, 5, 12_000).iter().map(|sample| sample / 30.0).collect();
    let loud = buzz(190.0, 6, 12_000);
    here.wav("clips/1.wav", 12_000, &quiet);
    here.wav("clips/2.wav", 12_000, &loud);
    here.wav("both.wav", 12_000, &[quiet, loud].concat());

    let probabilities = |arguments: &str| {
        let rows = here.json(&format!("predict m.json {arguments}"));
        Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row["probabilities"].clone()))
    };
    assert_eq!(probabilities("both.wav --window 0.33333 --step 0.33333"), probabilities("clips"));
}

#[test]
fn recipes_are_compared_without_a_window_that_one_cannot_measure() {
    let here = Workspace::with_voices();
    here.wav("voices/low/s1_1.wav", 8000, &[&buzz(113.0, 1, 8000)[..1600], &[0.0; 800]].concat());
    for (name, kind) in [("a", "time"), ("b", "bispectrum")] {
        let windows = "[segments]\nkind = 'windows'\nseconds = 0.1";
        here.write(&format!("{name}.toml"), format!("[[features]]\nkind = '{kind}'\n{windows}"));
    }
    assert_eq!(here.json("evaluate voices --recipe a.toml")["n"], 72);
    let result = here.json("evaluate voices --recipe a.toml,b.toml");
    for run in result["ranking"].as_array().unwrap() {
        assert_eq!(
            (&run["n"], &run["skipped"][0]["id"]),
            (&json!(71), &json!("low/s1_1.wav#t=0.200,0.300"))
        );
    }
}

#[test]
fn info_knows_annotated_files_in_a_manifest_of_any_order() {
    let here = Workspace::new();
    write_nights(&here);
    here.write("in/0.edf", edf(&night(1, "uV", 100.0), &Vec::from_iter(0..240), &[]));
    here.write("list.csv", "path\nin/3.edf\nin/2.edf\nin/1.edf\nin/0.edf\n");
    let summary = here.json("info list.csv");
    assert_eq!(summary["unlabelled"], json!(["in/0.edf"]));
    assert_eq!(summary["duplicates"], json!([["in/1.edf", "in/0.edf"]]));
}

#[test]
fn a_plot_keeps_to_the_clock_after_a_gap() {
    let here = Workspace::new();
    let signals = night(1, "uV", 100.0);
    here.write("whole/r.edf", edf(&signals, &Vec::from_iter(0..240), &[]));
    here.write("gap/r.edf", edf(&signals, &Vec::from_iter((0..120).chain(500..620)), &[]));
    let lines = |folder: &str, start: u32| {
        here.ok(&format!(
            "plot {folder}/r.edf --kind spectrum --start {start} --seconds 20 -o p.svg"
        ));
        let drawn = here.read("p.svg");
        Vec::from_iter(
            drawn.split(" d=\"").skip(1).map(|rest| rest.split('"').next().map(String::from)),
        )
    };
    assert_eq!(lines("gap", 510), lines("whole", 130));
    assert_ne!(lines("gap", 510), lines("whole", 10));
}

#[test]
fn a_brief_class_is_not_dropped_from_a_model_and_milliseconds_are_not_seconds() {
    let here = Workspace::new();
    here.write(
        "r.toml",
        "features = [{ kind = 'time' }]\nsegments = { kind = 'windows', seconds = 10 }",
    );
    for person in 1..=2 {
        let sample = |n: i32| format!("{}\n", f64::from(n * person).powi(2).sin());
        here.write(&format!("in/p{person}.csv"), String::from_iter((0..6000).map(sample)));
        let events = "onset,duration,label\n0,28,wake\n28,2,seizure\n30,30,sleep\n";
        here.write(&format!("in/p{person}-events.csv"), events);
    }
    let train = "train in --rate 100 --recipe r.toml -o model.json";
    here.fails(train, 1, &["seizure", "shorter windows"]);
    here.ok(&format!("{train} --classes wake,sleep"));
    here.write("in/p2-events.csv", "onset,duration,label\n0,30000,wake\n30000,30000,sleep\n");
    here.fails(train, 1, &["p2.csv", "milliseconds"]);
}
