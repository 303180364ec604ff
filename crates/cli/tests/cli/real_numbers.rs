//! Labels that are numbers, on real recordings and tables.

use crate::clinic::number;
use crate::real_data::run;
use crate::workspace::{Workspace, codes};

#[test]
#[ignore = "needs BISPEC_DATA"]
fn the_level_of_emotion_is_found_in_new_speakers() {
    let result =
        run(&Workspace::new(), "evaluate @baved/manifest.csv --recipe speech --task numbers");
    assert!(number(&result["ccc"]) > 0.70 && result["beats_mean"] == true, "{}", result["ccc"]);
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn a_forest_only_recognises_the_patients_with_parkinsons_disease() {
    let here = Workspace::new();
    let whole = run(&here, "evaluate @tables/parkinsons-updrs.tsv --target total_UPDRS");
    assert!(whole["findings"][0]["message"].as_str().unwrap().contains("motor_UPDRS"));
    assert_eq!((&whole["cv"], &whole["trustworthy"]), (&"subjects:5".into(), &false.into()));

    let text = std::fs::read_to_string(tests::data("tables/parkinsons-updrs.tsv")).unwrap();
    let without_time_and_motor_score = |line: &str| {
        let cells = Vec::from_iter(line.split('\t'));
        [&cells[..3], &cells[5..]].concat().join("\t") + "\n"
    };
    here.write("voice.tsv", String::from_iter(text.lines().map(without_time_and_motor_score)));
    let call = "evaluate voice.tsv --target total_UPDRS --classifier forest:trees=30";
    let held_out = here.json(call);
    assert!(number(&held_out["r2"]) < -0.3 && held_out["beats_mean"] == false);
    assert!(codes(&held_out).contains(&"split-gap"));
    let shuffled = here.json(&format!("{call} --cv kfold:5"));
    assert!(number(&shuffled["r2"]) > 0.88 && shuffled["trustworthy"] == false);
}
