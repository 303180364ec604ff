use serde_json::{Value, json};

use crate::workspace::{Workspace, buzz};

fn labels(predictions: &Value) -> Vec<&str> {
    predictions.as_array().unwrap().iter().map(|entry| entry["label"].as_str().unwrap()).collect()
}

#[test]
fn a_model_predicts_files_folders_and_tables_alike() {
    let here = Workspace::with_voices();
    here.ok("train voices --recipe classic -o model.json");
    let from_folder = here.json("predict model.json voices");
    assert_eq!(labels(&from_folder), [["high"; 12], ["low"; 12]].concat());

    here.ok("extract voices --recipe classic -o t.npy");
    assert_eq!(here.json("predict model.json t.npy"), from_folder);
    here.ok("train t.npy --recipe classic -o again.json");
    assert_eq!(here.read("again.json"), here.read("model.json"));

    let several = here.json("predict model.json voices/high/s1_1.wav voices/low");
    assert_eq!(
        (&several[0]["id"], &several[1]["id"]),
        (&json!("voices/high/s1_1.wav"), &json!("voices/low/s1_1.wav"))
    );
    assert_eq!(several[0]["probabilities"], from_folder[0]["probabilities"]);

    here.ok("extract voices --recipe paper-entire -o other.csv");
    here.fails("predict model.json other.csv", 1, &["other settings"]);
    here.fails("evaluate other.csv --recipe paper-voiced", 1, &["extracted by paper-entire"]);
}

#[test]
fn another_rate_is_resampled_down_and_never_up() {
    let here = Workspace::with_voices();
    here.ok("train voices --features spectral --classifier tree -o model.json");
    here.wav("fast.wav", 22_050, &buzz(265.0, 9, 22_050));
    here.wav("slow.wav", 4000, &buzz(265.0, 9, 4000));
    assert_eq!(labels(&here.json("predict model.json fast.wav")), ["high"]);
    here.fails("predict model.json slow.wav", 1, &["slow.wav", "4000 Hz", "upper band"]);
    assert!(here.ok("info model.json").contains("if spectral."));
}

#[test]
fn a_timeline_follows_a_change_and_names_its_pauses() {
    let here = Workspace::with_voices();
    here.ok("train voices --recipe paper-voiced -o model.json");
    here.wav(
        "long.wav",
        8000,
        &[buzz(116.0, 5, 8000), vec![0.0; 2666], buzz(266.0, 5, 8000)].concat(),
    );
    let command = "predict model.json long.wav --timeline --step 0.33325";
    let timeline = here.json(&format!("{command} -o timeline.csv"));
    assert_eq!(labels(&timeline), ["low", "high"]);
    assert_eq!((&timeline[1]["recording"], &timeline[1]["end"]), (&json!("long.wav"), &json!(1.0)));
    assert!(here.read("timeline.csv").starts_with(
        "id,label,high,low,unfamiliar,onset,duration\n\"long.wav#t=0.000,0.333\",low,"
    ));
    let warnings = here.command(command).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&warnings).contains("skipped long.wav#t=0.333,0.66"));
}

#[test]
fn damaged_models_are_refused() {
    let here = Workspace::with_voices();
    here.ok("train voices --recipe paper-entire --classifier tree -o model.json");
    let model = here.read("model.json");
    let cases = [
        (model[..model.len() / 2].to_owned(), "not a whole bispec-model"),
        (model.replace("\"format_version\":2", "\"format_version\":99"), "upgrade bispec"),
        (model.replace("\"classes\":2", "\"classes\":99999999999"), "inconsistent"),
        (model.replace("\"frame_seconds\":0.032", "\"frame_seconds\":1e9"), "frame length"),
        ("[".repeat(100_000), "not a whole bispec-model"),
    ];
    for (text, expected) in cases {
        here.write("bad.json", text);
        here.fails("predict bad.json voices", 1, &[expected]);
    }
    here.fails("train voices -o voices/low/s1_1.wav", 2, &["only an earlier model"]);
}

#[test]
fn predict_goes_on_past_bad_files_and_doubts_unfamiliar_ones() {
    let here = Workspace::with_voices();
    here.ok("train voices --recipe classic -o model.json");
    here.wav("quiet.wav", 8000, &Vec::from_iter(buzz(266.0, 2, 8000).iter().map(|x| x / 100.0)));
    ["a.wav", "b.wav"].into_iter().for_each(|name| here.write(name, ""));
    let command = "predict model.json a.wav voices/high/s1_1.wav quiet.wav b.wav";
    here.fails(command, 1, &["2 of 4", "a.wav", "b.wav"]);
    let rest = here.json(&format!("{command} --skip-bad"));
    assert_eq!((&rest[0]["unfamiliar"], &rest[1]["unfamiliar"]), (&Value::Null, &json!(true)));
    assert_eq!(
        here.json("predict model.json voices/high --classes low")[0]["probabilities"],
        json!({ "high": 0.0, "low": 1.0 })
    );

    here.ok("extract voices -o t.csv");
    here.fails("train voices -o t.csv", 2, &["only an earlier model"]);
    here.fails("predict model.json voices -o t.csv", 2, &["only an earlier list of predictions"]);
}
