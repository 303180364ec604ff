//! Scoring a saved model, which must notice what it was trained on.

use rand::Rng;

use crate::clinic::{items, number, patients};
use crate::workspace::{Workspace, codes};

fn trained() -> Workspace {
    let here = Workspace::new();
    here.write("old.csv", patients(0..30, 0));
    here.ok("train old.csv -o m.json");
    here
}

/// `table` with each row but the header changed.
fn with_rows(table: &str, change: impl Fn(usize, Vec<&str>) -> String) -> String {
    let mut lines = table.lines();
    let header = format!("{}\n", lines.next().unwrap());
    lines
        .enumerate()
        .fold(header, |text, (row, line)| text + &change(row, line.split(',').collect()) + "\n")
}

#[test]
fn new_people_are_scored_as_predict_decides_them() {
    let here = trained();
    here.write("new.csv", patients(30..60, 0));
    let scored = here.json("evaluate m.json new.csv --permutations 19");
    let decisions = here.json("predict m.json new.csv");
    let right = items(&decisions)
        .iter()
        .zip(here.labels("new.csv"))
        .filter(|(row, truth)| row["label"] == **truth);
    assert_eq!(number(&scored["accuracy"]), right.count() as f64 / 300.0);
    assert!(scored["trustworthy"] == true && scored["cv"] == "saved-model", "{scored}");
    assert_eq!(scored["permutations"]["p_value"], 0.05);
    assert!(
        !here.read("m.json").to_lowercase().contains("patient")
            && !here.read("m.json").contains("v0p")
    );
}

#[test]
fn subjects_of_one_name_in_two_inputs_are_warned_of() {
    let here = trained();
    for (name, people) in [("a.csv", 30..40), ("b.csv", 39..50), ("c.csv", 50..60)] {
        here.write(name, patients(people, 0));
    }
    assert!(codes(&here.json("evaluate m.json a.csv b.csv")).contains(&"cross-corpus"));
    assert!(!codes(&here.json("evaluate m.json a.csv c.csv")).contains(&"cross-corpus"));
}

#[test]
fn training_rows_are_known_though_renamed_and_rounded() {
    let here = trained();
    let disguised = with_rows(&patients(0..3, 0), |row, cells| {
        let rounded = cells[4..].iter().map(|cell| format!(",{:.3}", cell.parse::<f64>().unwrap()));
        format!("x{row},{},other{},f{}", cells[1], row / 10, String::from_iter(rounded))
    });
    here.write("mixed.csv", disguised + patients(30..60, 0).split_once('\n').unwrap().1);
    let scored = here.json("evaluate m.json mixed.csv");
    assert!(scored["trustworthy"] == false && codes(&scored).contains(&"training-rows"));
    let parts = Vec::from_iter(
        items(&scored["by"]["in training"])
            .iter()
            .map(|part| (part["value"].as_str().unwrap(), number(&part["n"]))),
    );
    assert_eq!(parts, [("new", 300.0), ("same recording", 30.0)]);
}

#[test]
fn training_people_are_known_in_new_rows_and_other_spellings() {
    let here = trained();
    here.write("again.csv", patients(28..60, 1).replace("Patient-", "PATIENT-0"));
    let scored = here.json("evaluate m.json again.csv");
    assert_eq!(codes(&scored)[0], "training-people");
    assert!(
        scored["findings"][0]["message"].as_str().unwrap().contains(": PATIENT-028, PATIENT-029.")
    );
    assert!(!codes(&scored).contains(&"training-rows"));

    here.write("more.csv", patients(100..110, 0));
    here.ok("train old.csv more.csv -o pooled.json");
    assert_eq!(codes(&here.json("evaluate pooled.json again.csv"))[0], "training-people");
}

#[test]
fn rows_that_are_equal_by_luck_are_no_training_rows() {
    let here = Workspace::new();
    for questions in [4, 10, 16] {
        for (name, first) in [("old.csv", 0), ("new.csv", 400)] {
            let mut rng = learn_core::seeded(first, 0);
            let mut table = String::from("label,subject")
                + &String::from_iter((0..questions).map(|n| format!(",q{n}")));
            for person in first..first + 400 {
                table += &format!("\n{},p{person}", person % 2);
                table.extend((0..questions).map(|_| {
                    format!(",{}", u8::from(rng.gen_bool(0.4 + 0.2 * (person % 2) as f64)))
                }));
            }
            here.write(name, table);
        }
        here.ok("train old.csv -o m.json");
        assert_eq!(here.json("evaluate m.json new.csv")["trustworthy"], true, "{questions}");
    }
    assert!(codes(&here.json("evaluate m.json old.csv")).contains(&"training-rows"));
}

#[test]
fn the_classes_need_not_all_be_there() {
    let here = trained();
    let cohort = patients(30..60, 0).replace(",well,", ",healthy,");
    here.write(
        "controls.csv",
        String::from_iter(cohort.split_inclusive('\n').filter(|row| !row.contains(",ill,"))),
    );
    here.fails("evaluate m.json controls.csv", 1, &["ill, well", "--map"]);
    let scored = here.json("evaluate m.json controls.csv --map healthy=well --report r.html");
    assert_eq!(scored["n"], 240);
    assert!(number(&scored["confusion"][1][0]) > 0.0);
}

#[test]
fn what_only_training_can_do_is_refused() {
    let here = trained();
    here.fails("evaluate m.json", 2, &["after the model"]);
    here.fails("evaluate m.json old.csv --cv loso", 2, &["a saved model cannot go with a split"]);
    here.fails("evaluate m.json old.csv --classifier knn", 2, &["its own recipe"]);
    here.fails(
        "evaluate m.json old.csv --positive ill --sensitivity 0.9",
        2,
        &["choosing a threshold"],
    );
}

#[test]
fn columns_that_follow_from_each_other_make_no_training_rows() {
    let here = Workspace::new();
    for (name, first) in [("old.csv", 0), ("new.csv", 1000)] {
        let mut rng = learn_core::seeded(first, 0);
        let mut table = format!("label,subject,height,weight,bmi,area\n0,blank{first},0,0,0,0");
        for person in first..first + 1000 {
            let height = f64::from(rng.gen_range(1500..1900)) / 1000.0;
            let weight = f64::from(rng.gen_range(500..1000)) / 10.0;
            let [bmi, area] = [weight / height / height, (weight * height).sqrt() / 6.0];
            table += &format!("\n{},p{person},{height},{weight},{bmi},{area}", person % 2);
        }
        here.write(name, table);
    }
    here.ok("train old.csv -o m.json");
    assert!(!codes(&here.json("evaluate m.json new.csv")).contains(&"training-rows"));
    assert!(codes(&here.json("evaluate m.json old.csv")).contains(&"training-rows"));
}

#[test]
fn a_validation_that_would_keep_one_class_of_several_is_refused() {
    let here = Workspace::new();
    here.write("old.csv", patients(0..20, 0));
    here.write("new.csv", patients(20..40, 0).replace(",ill,", ",sick,"));
    here.ok("train old.csv -o m.json");
    here.fails("evaluate m.json new.csv", 1, &["sick", "map them"]);
    here.ok("evaluate m.json new.csv --map sick=ill");
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn seizures_are_still_found_when_their_clips_are_joined() {
    let here = Workspace::new();
    let clip = |number| {
        std::fs::read_to_string(tests::data(&format!("bonn/E_S/S00{number}.txt"))).unwrap()
    };
    here.write("long.txt", String::from_iter((1..=6).map(clip)));
    here.ok(&format!(
        "train {} --recipe eeg -o m.json",
        tests::data("bonn/three-class.csv").display()
    ));
    let decisions = here.json("predict m.json long.txt --rate 173.61");
    assert!(decisions.to_string().matches(r#""label":"seizure""#).count() >= 3, "{decisions}");
}
