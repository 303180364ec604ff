//! What is one person's, or one recording's, stays on one side of the split.

use rand::Rng;
use serde_json::Value;
use tests::{EdfSignal, edf};

use crate::workspace::{Workspace, codes};

/// Half a minute of a rhythm that is the person's own, and says nothing of any class.
fn recording(person: usize, run: usize, patient: &str) -> Vec<u8> {
    let mut of_person = learn_core::seeded(person as u64, 0);
    let rhythms: [(f64, f64); 3] =
        std::array::from_fn(|_| (of_person.gen_range(0.1..2.5), of_person.gen_range(30.0..200.0)));
    let mut rng = learn_core::seeded(person as u64, 1 + run as u64);
    let sample = |n: u32| {
        let tones: f64 =
            rhythms.iter().map(|(speed, size)| size * (speed * f64::from(n)).sin()).sum();
        (tones + rng.gen_range(-150.0..150.0)) as i16
    };
    let signal =
        EdfSignal { name: "Cz", unit: "uV", top: 100.0, values: (0..3000).map(sample).collect() };
    let mut file = edf(&[signal], &Vec::from_iter(0..30), &[]);
    file[8..88].copy_from_slice(format!("{patient:80}").as_bytes());
    file
}

/// Sixteen people with three recordings each. In `path`, `C` is the class, `P` the person, `R` the
/// run, and `N` a number that no other file has.
fn study(path: &str, patient: &str) -> (Workspace, Value) {
    let here = Workspace::new();
    for (person, run) in (0..16).flat_map(|person| (0..3).map(move |run| (person, run))) {
        let fill = |text: &str| {
            let text = text.replace('P', &format!("{person:02}")).replace('R', &run.to_string());
            text.replace('N', &(run * 16 + person).to_string())
                .replace('C', ["ill", "well"][person % 2])
        };
        here.write(&format!("in/{}.edf", fill(path)), recording(person, run, &fill(patient)));
    }
    let result = here.json("evaluate in --classifier knn");
    (here, result)
}

#[track_caller]
fn assert_honest(result: &Value, groups: usize) {
    assert_eq!(result["intervals"]["count"], groups);
    assert!(result["intervals"]["uar"]["low"].as_f64().unwrap() < 0.5, "{}", result["uar"]);
}

#[test]
fn a_standards_names_and_a_headers_patient_are_believed() {
    for (path, patient) in [
        ("C/sub-P_run-R_eeg", "X X X X"),
        ("C/chbP_0R", "X X X X"),
        ("C/N", "MQZ-P M 02-MAY-1951 Secret_P"),
        ("C/N", "X X X Secret_P"),
        ("C/N", "Secret P"),
    ] {
        let (here, result) = study(path, patient);
        assert_honest(&result, 16);
        assert_eq!(result["trustworthy"], true, "{path}: {:?}", codes(&result));
        here.ok("extract in -o t.csv");
        let shown = [
            here.ok("info in"),
            result.to_string(),
            here.read("t.csv"),
            here.read("t.csv.bispec.json"),
        ];
        assert!(
            !shown.concat().to_lowercase().contains("secret") && !shown.concat().contains("MQZ-")
        );
    }
}

#[test]
fn what_paths_suggest_is_used_and_called_an_assumption() {
    for path in ["C/pP_R", "C/someoneP/runR", "C/abPcd_R"] {
        let (here, result) = study(path, "Anonymous");
        assert_honest(&result, 16);
        assert_eq!(
            (codes(&result)[0], &result["trustworthy"]),
            ("assumed-subjects", &false.into())
        );
        assert!(result["protocol"].as_str().unwrap().contains("assumed"));
        assert!(here.ok("evaluate in").contains("may be inflated"));
    }
}

/// Forty things of arbitrary classes, each with the rows that `rows_of` gives.
fn table(
    header: &str,
    rows_of: impl Fn(usize, &mut dyn FnMut() -> f64) -> Vec<(String, Vec<f64>)>,
) -> Value {
    let mut rng = learn_core::seeded(1, 0);
    let mut text = format!(
        "{header},label,{}\n",
        Vec::from_iter((0..12).map(|at| format!("x{at}"))).join(",")
    );
    for thing in 0..40 {
        for (name, values) in rows_of(thing, &mut || rng.gen_range(-1.0..1.0)) {
            let cells: Vec<String> = values.iter().map(f64::to_string).collect();
            text += &format!("{name},{},{}\n", ["a", "b"][thing / 20], cells.join(","));
        }
    }
    let here = Workspace::new();
    here.write("t.csv", text);
    here.json("evaluate t.csv --classifier knn")
}

/// Four rows around one point, each moved by up to `spread`.
fn family(
    random: &mut dyn FnMut() -> f64,
    spread: f64,
    name: impl Fn(usize) -> String,
) -> Vec<(String, Vec<f64>)> {
    let centre: Vec<f64> = (0..12).map(|_| random()).collect();
    (0..4)
        .map(|copy| (name(copy), centre.iter().map(|x| x + spread * random()).collect()))
        .collect()
}

#[test]
fn several_copies_do_not_hide_each_other() {
    let result =
        table("id", |thing, random| family(random, 0.05, |copy| (4 * thing + copy).to_string()));
    assert_honest(&result, 40);
    assert!(codes(&result).contains(&"near-duplicates"));
}

#[test]
fn names_and_columns_tell_what_the_features_do_not() {
    let endings = ["", "-v2", "_noise", "_pitch+2"];
    let named = table("id", |thing, random| {
        family(random, 0.6, |copy| format!("{thing}{}.wav", endings[copy]))
    });
    assert_honest(&named, 40);
    for column in ["pid", "user_id", "Person ID"] {
        assert_honest(
            &table(column, |thing, random| family(random, 0.6, |_| thing.to_string())),
            40,
        );
    }
}

#[test]
fn overlapping_windows_are_kept_together() {
    let windows = |overlap: usize| {
        table("id", move |thing, random| {
            let samples: Vec<Vec<f64>> =
                (0..12).map(|_| (0..80).map(|_| random()).collect()).collect();
            let means =
                |from: usize| samples.iter().map(|row| row[from..from + 4].iter().sum()).collect();
            (0..20)
                .map(|window| ((20 * thing + window).to_string(), means(window * (4 - overlap))))
                .collect()
        })
    };
    for overlap in [2, 3] {
        let result = windows(overlap);
        assert!(result["uar"].as_f64().unwrap() < 0.58, "{overlap}: {}", result["uar"]);
    }
    assert!(!codes(&windows(0)).contains(&"near-duplicates"));
}

#[test]
fn a_patient_is_one_person_under_several_codes_and_a_placeholder_is_nobody() {
    assert_honest(&study("C/N", "MQZ-P-R M 02-MAY-1951 Secret_P").1, 16);
    let (_, result) = study("C/N", "0000 X X anon");
    assert!(codes(&result).contains(&"no-subjects"));
}

#[test]
fn an_identifier_is_a_subject_only_if_it_recurs() {
    let mice = table("mouse_id", |thing, random| family(random, 0.6, |_| thing.to_string()));
    assert_honest(&mice, 40);
    let rows = table("uid", |thing, random| family(random, 0.6, |at| (4 * thing + at).to_string()));
    assert!(codes(&rows).contains(&"no-subjects"));
}

#[test]
fn oversampling_does_not_pass_for_a_result() {
    let jittered = table("pid", |thing, random| {
        let centre: Vec<f64> = (0..12).map(|_| random()).collect();
        let copy =
            |at| (format!("{thing}x{at}"), centre.iter().map(|x| x + 0.02 * random()).collect());
        (0..33).map(copy).collect()
    });
    assert!(jittered["uar"].as_f64().unwrap() < 0.7, "{}", jittered["uar"]);

    let interpolated = table("pid", |thing, random| {
        let ends: Vec<[f64; 2]> = (0..12).map(|_| [random(), random()]).collect();
        let at = |share: f64| ends.iter().map(|[a, b]| a + share * (b - a)).collect();
        [0.0, 0.3, 1.0].map(|share| (format!("{thing}x{share}"), at(share))).to_vec()
    });
    assert!(codes(&interpolated).contains(&"made-up-rows"));
}
