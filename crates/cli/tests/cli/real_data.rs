//! The recipes on real recordings. The bounds lie well under the documented scores: they catch a
//! broken step, and are not goals to tune for.

use serde_json::Value;

use crate::workspace::{Workspace, codes};

/// `@` stands for the folder of data.
pub(crate) fn run(here: &Workspace, arguments: &str) -> Value {
    let folder = tests::data("").display().to_string();
    let mut command = here.command("--json");
    serde_json::from_slice(&tests::output(
        command.args(arguments.split(' ').map(|word| word.replace('@', &folder))),
    ))
    .unwrap()
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn each_recipe_does_its_job() {
    let cases = [
        ("@emodb --cv subjects:5", 339, "uar", 0.78),
        ("@bonn/three-class.csv --recipe eeg --cv kfold:5", 500, "accuracy", 0.96),
        (
            "@mitdb --recipe ecg --classes N,S,V,F --cv split:@splits/mitdb-ds1-ds2.csv",
            49_705,
            "j_kappa",
            0.72,
        ),
        (
            "@emg-gestures.zip --recipe emg --pattern {subject}/* --rate 1000 --classes 1,2,3,4,5,6",
            3869,
            "uar",
            0.78,
        ),
        ("@mitdb --recipe ecg --classes N,S,V,F --test @qtdb", 18_273, "j_kappa", 0.74),
        ("@imagery --recipe imagery --classes T1,T2 --cv kfold:3", 45, "accuracy", 0.88),
    ];
    for (arguments, rows, score, least) in cases {
        let result = run(&Workspace::new(), &format!("evaluate {arguments}"));
        assert!(
            result["n"] == rows && result[score].as_f64() > Some(least),
            "{arguments}: {} {}",
            result["n"],
            result[score]
        );
        assert!(!codes(&result).contains(&"order-leak"), "{arguments}");
    }
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn an_ecg_with_no_annotations_is_classified_beat_by_beat() {
    let here = Workspace::new();
    let path = |record: u32, ending: &str| tests::data(&format!("mitdb/{record}.{ending}"));
    here.write(
        "list.csv",
        "path\n".to_owned()
            + &[106, 116, 208, 223]
                .map(|record| format!("{}\n", path(record, "hea").display()))
                .concat(),
    );
    ["hea", "dat"].into_iter().for_each(|ending| {
        here.write(&format!("119.{ending}"), std::fs::read(path(119, ending)).unwrap())
    });
    run(&here, "train list.csv --recipe ecg -o model.json");
    let beats = run(&here, "predict model.json 119.hea");
    let count = |class: &str| {
        beats.as_array().unwrap().iter().filter(|beat| beat["label"] == class).count()
    };
    // The cardiologists marked 1,543 and 444.
    assert!(
        count("N").abs_diff(1543) < 15 && count("V").abs_diff(444) < 15,
        "{} {}",
        count("N"),
        count("V")
    );
}
