//! Fusion and adaptation on real recordings.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::real_data::run;
use crate::workspace::Workspace;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn the_face_and_adaptation_each_add_to_speech() {
    let here = Workspace::new();
    let common =
        "evaluate @ravdess-av.csv --cv split:@splits/ravdess-6fold.csv --augment 0 --cache c";
    let fused = run(&here, &format!("{common} --recipe speech-face"));
    assert!(number(&fused["uar"]) > 0.77, "{}", fused["uar"]);
    for alone in fused["modalities"].as_array().unwrap() {
        assert!(number(&alone["fusion_gain"]["interval"]["low"]) > 0.05, "{alone}");
    }
    let adapted = run(&here, &format!("{common} --recipe speech --adapt"));
    assert!(
        number(&adapted["adaptation"]["gain"]["uar_difference"]) > 0.03,
        "{}",
        adapted["adaptation"]
    );
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn an_armband_is_adapted_to_without_labels() {
    let result = run(
        &Workspace::new(),
        "evaluate @emg-gestures.zip --recipe emg --pattern {subject}/* --rate 1000 --classes 1,2,3,4,5,6 --adapt",
    );
    assert!(number(&result["uar"]) > 0.89, "{} {}", result["uar"], result["adaptation"]);
}

/// Everyone rests at the start and at the end, so a model that told the time would score well
/// overall. It would not between the first task and the last.
#[test]
#[ignore = "needs BISPEC_DATA"]
fn the_wrist_tells_stress_from_the_rests_between_tasks() {
    let here = Workspace::new();
    let result =
        run(&here, "evaluate @wrist/manifest.csv --recipe wrist --cv loso --predictions p.csv");
    assert!(number(&result["uar"]) > 0.67, "{}", result["uar"]);

    let sheet = delimited::Sheet::parse(&here.read("p.csv"), &["id"]).unwrap();
    let mut outcomes: BTreeMap<&str, Vec<bool>> = BTreeMap::new();
    for person in sheet.rows().chunk_by(|a, b| a.text(5) == b.text(5)) {
        let is_stress = |row: &delimited::Row| row.text(1) == "stress";
        let tasks = person.iter().position(is_stress).unwrap()
            ..=person.iter().rposition(is_stress).unwrap();
        for row in &person[tasks] {
            outcomes.entry(row.text(1)).or_default().push(row.text(1) == row.text(2));
        }
    }
    let recall =
        |hits: &Vec<bool>| hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64;
    let uar = (recall(&outcomes["rest"]) + recall(&outcomes["stress"])) / 2.0;
    println!("{} in all, and {uar} between the tasks", result["uar"]);
    assert!(uar > 0.6, "{uar}");
}
