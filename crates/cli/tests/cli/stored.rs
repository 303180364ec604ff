//! Files that a release wrote, which every later release must open with the same result.
//!
//! Never regenerate `tests/stored`. For a new format version, add a folder beside the old ones.

use serde_json::Value;

use crate::workspace::{Workspace, buzz};

fn probabilities(predictions: &Value) -> Vec<f64> {
    let rows = predictions.as_array().unwrap().iter();
    rows.flat_map(|row| {
        row["probabilities"].as_object().unwrap().values().map(|p| p.as_f64().unwrap())
    })
    .collect()
}

#[test]
fn version_1_opens_whole() {
    let here = Workspace::new();
    for file in
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1").read_dir().unwrap()
    {
        let file = file.unwrap();
        std::fs::copy(file.path(), here.path(file.file_name().to_str().unwrap())).unwrap();
    }
    for (name, pitch) in [("a", 120.0), ("b", 190.0), ("c", 270.0)] {
        here.wav(&format!("new/{name}.wav"), 8000, &buzz(pitch, 7, 8000));
    }
    let expected: Value = serde_json::from_str(&here.read("expected.json")).unwrap();
    for (model, predictions) in expected.as_object().unwrap() {
        let actual = here.json(&format!("predict {model} new"));
        tests::assert_close(model, probabilities(&actual), probabilities(predictions), 1e-4);
    }
    let from_csv = here.json("predict knn.json table.csv");
    for table in ["table.csv", "table.arff", "table.npy"] {
        assert_eq!(here.json(&format!("predict knn.json {table}")), from_csv);
        let summary = here.json(&format!("info {table}"));
        assert_eq!(
            (&summary["rates"][0]["name"], &summary["subjects"][3]["name"]),
            (&"8000".into(), &"s4".into())
        );
    }
    assert_eq!(here.json("recipe recipe.toml")["search"]["classifier"]["c"][1], 1);
    // These have every setting spelled out, so each line must come back.
    for name in ["paper-voiced", "speech", "speech-encoder", "classic", "eeg", "ecg", "emg"] {
        let printed = here.ok(&format!("recipe {name}.toml"));
        assert!(
            here.read(&format!("{name}.toml")).lines().all(|line| printed.contains(line)),
            "{name}"
        );
    }
}
