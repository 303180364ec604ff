//! Ways to split and to sum up, and the defaults that keep a score and a label honest.

use rand::Rng;
use serde_json::{Value, json};
use tests::{EdfSignal, edf};

use crate::biosignals::night;
use crate::workspace::{Workspace, buzz, codes};

/// Writes `t.csv`: the cells that `describe` gives each row, and eight features around its centre.
fn write_table(
    here: &Workspace,
    header: &str,
    rows: usize,
    describe: impl Fn(usize) -> (String, f64),
) {
    let mut rng = learn_core::seeded(rows as u64, 0);
    let mut text = format!("id,{header},a,b,c,d,e,f,g,h\n");
    for row in 0..rows {
        let (cells, centre) = describe(row);
        let values: String =
            (0..8).map(|_| format!(",{}", centre + rng.gen_range(-1.0..1.0))).collect();
        text += &format!("{row},{cells}{values}\n");
    }
    here.write("t.csv", text);
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn each_person_can_have_a_model_of_their_own() {
    let here = Workspace::new();
    // The classes lie the other way round for every second person.
    write_table(&here, "label,subject", 160, |row| {
        (format!("c{},p{}", row % 2, row / 40), 2.0 * ((row + row / 40) % 2) as f64)
    });
    assert!(number(&here.json("evaluate t.csv")["uar"]) < 0.6);
    let within = here.json("evaluate t.csv --cv within:4");
    assert_eq!((&within["uar"], &within["n"]), (&json!(1.0), &json!(160)));
    assert!(
        codes(&within).contains(&"within-subject") && !codes(&within).contains(&"subject-overlap")
    );
}

#[test]
fn one_recording_is_split_into_blocks_with_gaps() {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let values = (0..60_000).map(|_| rng.gen_range(-500..500)).collect();
    let turns = Vec::from_iter(
        (0..30).map(|turn| (20.0 * f64::from(turn), 20.0, ["a", "b"][turn as usize % 2])),
    );
    here.write(
        "r.edf",
        edf(
            &[EdfSignal { name: "Cz", unit: "uV", top: 1.0, values }],
            &Vec::from_iter(0..600),
            &turns,
        ),
    );
    here.write(
        "r.toml",
        "[segments]\nkind = 'windows'\nseconds = 10\nstep = 0.5\n[[features]]\nkind = 'spectral'",
    );
    // The signal is noise, so only windows that overlap could give a class away.
    let result = here
        .json("evaluate r.edf --recipe r.toml --classifier knn --cv within:20 --predictions p.csv");
    assert!(number(&result["uar"]) < 0.6, "{}", result["uar"]);
    let folds = Vec::from_iter(
        here.read("p.csv")
            .lines()
            .skip(1)
            .map(|line| line.rsplit(',').next().unwrap().parse::<u32>().unwrap()),
    );
    assert!(folds.is_sorted() && folds.last() == Some(&20));
}

#[test]
fn a_column_gives_the_folds_and_another_a_breakdown() {
    let here = Workspace::new();
    write_table(&here, "label,subject,Set,site,k", 120, |row| {
        let person = row / 10;
        let side = ["Train", "train", "dev", "test"][person % 4];
        let site = ["north", "south"][usize::from(person == 11)];
        let centre = 3.0 * ((row + usize::from(site == "south")) % 2) as f64;
        (format!("c{},p{person},{side},{site},{}", row % 2, person % 3), centre)
    });
    let result = here.json("evaluate t.csv --cv column:set --by site --predictions p.csv");
    assert_eq!(result["n"], 30);
    for (name, value) in
        [("value", json!("north")), ("n", json!(20)), ("accuracy", json!(1.0)), ("uar", json!(1.0))]
    {
        assert_eq!(result["by"]["site"][0][name], value);
    }
    assert_eq!(result["by"]["site"][1]["uar"], 0.0);
    let written = here.read("p.csv");
    assert!(
        written.starts_with("id,label,predicted,c0,c1,subject,fold\n30,")
            && written.ends_with(",p11,1\n")
    );

    let numbered = here.json("evaluate t.csv --cv column:k --predictions p.csv --report r.html");
    assert_eq!((&numbered["n"], &numbered["features"]), (&json!(120), &json!(8)));
    assert!(here.read("r.html").contains("Worst errors"));
    here.fails("evaluate t.csv --cv column:part", 1, &["no column `part`", "Set, site"]);
}

#[test]
fn a_manifests_columns_travel_with_its_table() {
    let here = Workspace::with_voices();
    let mut manifest = "path,label,part\n".to_owned();
    for (label, subject) in
        ["high", "low"].into_iter().flat_map(|label| (1..=4).map(move |s| (label, s)))
    {
        manifest += &format!(
            "voices/{label}/s{subject}_1.wav,{label},{}\n",
            if subject < 4 { "train" } else { "val" }
        );
    }
    here.write("m.csv", manifest);
    here.ok("extract m.csv -o t.csv");
    for input in ["m.csv", "t.csv"] {
        assert_eq!(here.json(&format!("evaluate {input} --cv column:part"))["n"], 2);
    }
}

#[test]
fn each_person_gets_one_decision() {
    let here = Workspace::new();
    write_table(&here, "label,subject", 400, |row| {
        (format!("c{},p{}", row / 20 % 2, row / 20), 0.35 * (row / 20 % 2) as f64)
    });
    let result = here.json("evaluate t.csv --permutations 19");
    assert!(number(&result["uar"]) < 0.9);
    assert_eq!(
        (&result["per_person"]["n"], &result["per_person"]["uar"]),
        (&json!(20), &json!(1.0))
    );
    assert_eq!(result["permutations"]["p_value"], 0.05);
    here.ok("train t.csv -o m.json");
    let people = here.json("predict m.json t.csv --per-subject");
    assert_eq!(
        (people.as_array().unwrap().len(), &people[1]["id"], &people[1]["label"]),
        (20, &json!("p1"), &json!("c1"))
    );
}

#[test]
fn a_rare_class_is_found_by_default() {
    let here = Workspace::new();
    write_table(&here, "label", 2000, |row| {
        if row % 33 == 0 { ("ill".into(), 0.3) } else { ("well".into(), 0.0) }
    });
    assert!(number(&here.json("evaluate t.csv")["per_class"][0]["recall"]) > 0.6);
}

#[test]
fn measurements_are_not_classes_until_they_are_binned() {
    let here = Workspace::new();
    write_table(&here, "label", 170, |row| {
        (format!("{}", (row % 85) as f64 / 10.0), (row % 85) as f64 / 10.0)
    });
    here.fails("train t.csv --task classes -o m.json", 1, &["85 different numbers", "--bins"]);
    assert_eq!(
        here.json("evaluate t.csv --bins 2")["classes"],
        json!(["4.2 or more", "under 4.2"])
    );
    assert_eq!(here.json("evaluate t.csv --bins at:1,5")["per_class"][0]["n"], 80);
}

#[test]
fn evaluation_meets_the_windows_that_prediction_does() {
    let here = Workspace::new();
    for person in 1..=3 {
        let stages = [(0.0, 100.0, "W"), (100.0, 140.0, "N3")];
        here.write(
            &format!("in/{person}.edf"),
            edf(&night(person, "uV", 100.0), &Vec::from_iter(0..240), &stages),
        );
    }
    let result = here.json("evaluate in --recipe eeg");
    here.ok("train in --recipe eeg -o m.json");
    assert_eq!(result["n"], here.json("predict m.json in").as_array().unwrap().len());
    assert_eq!((&result["per_class"][0]["n"], &result["time_left_out"]), (&json!(15), &json!(0.0)));
    // Everyone falls asleep at the same moment.
    assert!(codes(&result).contains(&"label-from-time"));

    here.write("r.toml", "[segments]\nkind = 'windows'\nseconds = 30\nmixed = 'leave-out'\n[[features]]\nkind = 'time'");
    assert!(here.ok("evaluate in --recipe r.toml").contains("12.5%"));
}

#[test]
fn level_and_background_are_audited() {
    let here = Workspace::new();
    for take in 0..40 {
        let (class, gain) = [("near", 1.0), ("far", 0.3)][take as usize % 2];
        let samples = buzz(100.0 + 3.0 * f64::from(take), take, 8000);
        here.wav(
            &format!("in/{class}/{take}.wav"),
            8000,
            &Vec::from_iter(samples.iter().map(|x| x * gain)),
        );
    }
    // The default recipe ignores gain.
    assert!(!codes(&here.json("evaluate in")).contains(&"label-from-level"));
    let result = here.json("evaluate in --recipe classic");
    let found = codes(&result);
    assert!(
        found.contains(&"label-from-level") && found.contains(&"label-from-noise"),
        "{found:?}"
    );
    assert_eq!(result["trustworthy"], false);
}

#[test]
fn confidence_falls_as_input_grows_unfamiliar() {
    let here = Workspace::new();
    write_table(&here, "label,subject", 400, |row| {
        (format!("c{},p{}", row % 2, row / 40), (row % 2) as f64)
    });
    here.ok("train t.csv -o m.json");
    let judge = |centre: f64| {
        write_table(&here, "label", 100, |_| ("c1".into(), centre));
        let rows = here.json("predict m.json t.csv -o p.csv");
        let confidence: f64 =
            rows.as_array().unwrap().iter().map(|row| number(&row["probabilities"]["c1"])).sum();
        (confidence / 100.0, here.read("p.csv").matches(",true\n").count())
    };
    let [usual, far, farther] = [1.0, 3.0, 30.0].map(judge);
    assert!(usual.0 > 0.9 && usual.1 <= 5, "{usual:?}");
    assert!(
        far.0 < 0.8 && far.1 > 80 && farther.0 < far.0 && farther.1 == 100,
        "{far:?} {farther:?}"
    );
}

#[test]
fn repeated_notes_are_merged() {
    let here = Workspace::new();
    for person in 1..=6 {
        let brief = format!("blink {person}");
        let notes = [(0.0, 120.0, "W"), (120.0, 110.0, "N3"), (230.0, 1.0, &*brief)];
        here.write(
            &format!("in/{person}.edf"),
            edf(&night(person, "uV", 100.0), &Vec::from_iter(0..240), &notes),
        );
    }
    let result = here.json("evaluate in --recipe eeg");
    let findings = result["findings"].as_array().unwrap();
    let notes = Vec::from_iter(findings.iter().filter(|finding| finding["code"] == "recording"));
    assert_eq!((notes.len(), notes[0]["details"].as_array().unwrap().len()), (1, 6));
    assert!(findings.is_sorted_by_key(|finding| {
        ["critical", "warning", "note"].iter().position(|s| finding["severity"] == *s)
    }));
}

#[test]
fn a_person_with_one_class_cannot_have_a_model_of_their_own() {
    let here = Workspace::new();
    write_table(&here, "label,subject", 80, |row| (format!("c{},p{}", row / 40, row / 10), 0.0));
    here.fails("evaluate t.csv --cv within:2", 1, &["p0 has only one label"]);
}
