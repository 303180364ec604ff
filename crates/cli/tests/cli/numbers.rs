//! Labels that are numbers, through each command.

use std::ops::Range;

use learn_core::seeded;
use rand::Rng;
use serde_json::Value;

use crate::clinic::{items, number};
use crate::live::piped;
use crate::workspace::{Workspace, buzz, codes};

/// Eight visits of each person, whose `severity` follows `marker`. `write` gives its text.
fn visits(people: Range<usize>, write: impl Fn(f64) -> String) -> String {
    let mut text = String::from("subject;sex;week;marker;other;severity\n");
    for person in people {
        let mut rng = seeded(person as u64, 0);
        let offset = rng.gen_range(-2.0..2.0);
        for week in 0..8 {
            let [marker, other, noise] = [(); 3].map(|()| rng.gen_range(-1.0..1.0));
            let severity = write(12.0 + 5.0 * marker + offset + 2.0 * noise);
            text += &format!(
                "p{person};{};{week};{marker:.4};{other:.4};{severity}\n",
                ["f", "m"][person % 2]
            );
        }
    }
    text
}

fn decimal(value: f64) -> String {
    format!("{value:.2}")
}

fn clinic() -> Workspace {
    let here = Workspace::new();
    here.write("old.csv", visits(0..30, decimal));
    here.write("new.csv", visits(30..50, decimal));
    here
}

const SCORE: &str = "evaluate old.csv --target severity";

#[test]
fn decimals_are_numbers_however_they_are_written() {
    let here = clinic();
    let result = here.json(SCORE);
    assert_eq!((&result["classifier"], &result["beats_mean"]), (&"ridge".into(), &true.into()));
    assert!(result["trustworthy"] == true && result.get("uar").is_none());
    // The marker explains 8.3 of a variance of 11.
    assert!((0.68..0.82).contains(&number(&result["r2"])), "{}", result["r2"]);

    here.write("old.csv", visits(0..30, decimal).replace('.', ","));
    assert_eq!(here.json(SCORE)["r2"], result["r2"]);
    here.write("named.csv", visits(0..30, decimal).replace("severity", "label"));
    assert_eq!(here.json("evaluate named.csv")["r2"], result["r2"]);
    assert_eq!(here.json("evaluate named.csv --target label")["r2"], result["r2"]);
    assert_eq!(items(&here.json("evaluate named.csv --bins 3")["classes"]).len(), 3);
}

#[test]
fn labels_that_could_be_either_are_asked_about() {
    let here = clinic();
    here.write("old.csv", visits(0..30, |value| format!("{value:.0}")));
    here.fails(SCORE, 1, &["whole numbers", "--task numbers"]);
    assert!(number(&here.json(&format!("{SCORE} --task numbers"))["ccc"]) > 0.8);
    assert!(items(&here.json(&format!("{SCORE} --task classes"))["classes"]).len() > 10);

    here.write("old.csv", visits(0..30, |value| format!("{:.0}", value / 4.0)));
    assert!(here.json(SCORE).get("uar").is_some());
    here.fails(
        &format!("{SCORE} --classifier ridge"),
        1,
        &["`ridge` cannot learn classes", "--task"],
    );
    assert!(number(&here.json(&format!("{SCORE} --task numbers"))["weighted_kappa"]) > 0.7);

    let slip = |value: f64| if value < 6.0 { "<6".into() } else { decimal(value) };
    here.write("old.csv", visits(0..30, slip).replace("severity", "label"));
    here.fails("evaluate old.csv", 1, &["`<6` is not a number"]);
    here.fails("evaluate new.csv --target severty", 1, &["no column `severty`", "severity"]);
}

#[test]
fn what_needs_classes_is_refused() {
    let here = clinic();
    for option in ["--abstain 0.5", "--positive 3 --sensitivity 0.9", "--adapt --baseline 3"] {
        here.fails(&format!("{SCORE} {option}"), 1, &["needs classes"]);
    }
    here.fails(&format!("{SCORE} --classifier lda"), 1, &["`lda` cannot learn numbers"]);
    here.ok("train old.csv --target severity -o model.json");
    for option in ["--abstain 0.5", "--episodes", "--classes 3"] {
        here.fails(&format!("predict model.json new.csv {option}"), 1, &["needs classes"]);
    }
}

#[test]
fn a_saved_model_is_scored_by_what_it_predicts() {
    let here = clinic();
    here.ok("train old.csv --target severity -o model.json");
    let rows = here.json("predict model.json new.csv --explain -o out.csv");
    let text = here.read("new.csv");
    let truths =
        text.lines().skip(1).map(|line| line.rsplit(';').next().unwrap().parse::<f64>().unwrap());
    let errors: f64 = items(&rows)
        .iter()
        .zip(truths)
        .map(|(row, truth)| (number(&row["value"]) - truth).abs())
        .sum();
    let saved = here.json("evaluate model.json new.csv --target severity");
    assert!((number(&saved["mae"]) - errors / 160.0).abs() < 1e-9);
    let across = here.json(&format!("{SCORE} --test new.csv"));
    assert!((number(&across["mae"]) - errors / 160.0).abs() < 0.01);

    assert!(here.read("out.csv").starts_with("id,value,low,high,unfamiliar,explanation\n"));
    let far = items(&rows).iter().find(|row| number(&row["value"]) > 15.0).unwrap();
    let first = &far["explanation"]["features"][0];
    assert!(
        first["name"] == "marker" && number(&first["effect"]) > 2.0 && far.get("label").is_none()
    );
    assert_eq!(items(&here.json("predict model.json new.csv --per-subject")).len(), 20);
    assert_eq!(here.json("evaluate model.json old.csv --target severity")["trustworthy"], false);
}

#[test]
fn every_extra_speaks_of_the_concordance() {
    let here = clinic();
    let call = format!(
        "{SCORE} --classifier ridge,knn --by sex --permutations 19 --report r.html --predictions p.csv"
    );
    let result = here.json(&call);
    assert!(!result.to_string().contains("uar\"") && !result.to_string().contains("\"uar"));
    assert!(number(&result["ranking"][1]["behind_best"]["ccc_difference"]) > 0.0);
    assert_eq!(result["importance"][0]["name"], "marker");
    assert_eq!(result["permutations"]["p_value"], 0.05);
    assert!(number(&result["by"]["sex"][0]["against_rest"]["p_value"]) > 0.01);
    let page = here.read("r.html");
    for part in ["Predicted against true", "Bland–Altman", "course", ">week<", "Worst errors"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("NaN") && !page.contains("UAR"));
    here.ok(&call);

    let adapted = here.json(&format!("{SCORE} --adapt=4 --adapt-labels"));
    assert!(number(&adapted["ccc"]) > number(&adapted["adaptation"]["unadapted_ccc"]) + 0.02);
}

#[test]
fn the_audit_finds_a_second_score_and_a_site_that_gives_the_number_away() {
    let here = clinic();
    let with_column = |name: &str, cell: &dyn Fn(usize, f64) -> String| {
        let mut text = String::new();
        for (row, line) in visits(0..30, decimal).lines().enumerate() {
            let severity = line.rsplit(';').next().unwrap().parse().ok();
            text += &format!(
                "{line};{}\n",
                severity.map_or(name.into(), |severity| cell(row, severity))
            );
        }
        here.write("old.csv", text);
    };
    let noisy = |row: usize, severity: f64| decimal(severity + 2.0 * (row as f64).sin());
    with_column("motor_severity", &noisy);
    assert_eq!(codes(&here.json(SCORE))[0], "label-in-features");
    here.fails("train old.csv --target severity -o m.json", 1, &["motor_severity"]);
    with_column("glucose", &noisy);
    assert!(codes(&here.json(SCORE)).contains(&"close-feature"));
    with_column("is_ill", &|_, severity| u8::from(severity > 13.0).to_string());
    assert_eq!(codes(&here.json(SCORE))[0], "label-in-features");
    with_column("severity_item3", &|row, severity| decimal(severity + 8.0 * (row as f64).sin()));
    assert_eq!(codes(&here.json(SCORE))[0], "label-in-features");
    with_column("site", &|_, severity| if severity > 12.0 { "ward" } else { "home" }.into());
    assert!(codes(&here.json(SCORE)).contains(&"label-from-factor"));
}

/// Six people's voices, each labelled with its pitch in hundreds of Hz.
fn voices() -> Workspace {
    let here = Workspace::new();
    let mut manifest = String::from("path,subject,height\n");
    for take in 0..36 {
        let pitch = 110.0 + 4.0 * f64::from(take * 7 % 36);
        here.wav(&format!("{take}.wav"), 16000, &buzz(pitch, take, 16000));
        manifest += &format!("{take}.wav,p{},{}\n", take % 6, pitch / 100.0);
    }
    here.write("manifest.csv", manifest);
    here
}

#[test]
fn recordings_shards_streams_and_conversations_serve_numbers() {
    let here = voices();
    let recipe = "--recipe speech --augment 1 --target height";
    let whole = here.json(&format!("evaluate manifest.csv {recipe} --stress"));
    assert!(number(&whole["ccc"]) > 0.8 && whole["stress"][0]["ccc"] == whole["ccc"]);
    for shard in 1..=2 {
        here.ok(&format!("extract manifest.csv {recipe} --shard {shard}/2 -o {shard}.csv"));
    }
    let sharded = here.json(&format!("evaluate 1.csv 2.csv {recipe}"));
    assert!((number(&sharded["ccc"]) - number(&whole["ccc"])).abs() < 1e-9);

    here.ok(&format!("train manifest.csv {recipe} -o model.json"));
    let utterance = |pitch| [vec![0.0; 16000], buzz(pitch, 50, 16000), vec![0.0; 16000]].concat();
    here.wav("talk.wav", 16000, &[utterance(125.0), utterance(230.0)].concat());
    let values = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| number(&row["value"])));
    let file =
        values(items(&here.json("predict model.json talk.wav --utterances --report r.html")));
    assert!(file.len() == 2 && file[0] < file[1], "{file:?}");
    assert!(here.read("r.html").contains("90% interval"));
    let live = piped(&here, "", &std::fs::read(here.path("talk.wav")).unwrap(), 4096);
    assert!(values(&live).len() == 2 && values(&live)[0] < values(&live)[1]);

    let followed = here.json("conversation talk.wav --model model.json --report c.html -o c.csv");
    assert_eq!(values(items(&followed["utterances"])), file);
    assert!((file[0]..file[1]).contains(&number(&followed["summaries"][0]["value"])));
    assert!(
        here.read("c.html").contains("s value") && here.read("c.csv").contains(",value,low,high,")
    );
    for ending in ["tsv", "edf", "TextGrid"] {
        here.ok(&format!("predict model.json talk.wav --utterances -o out.{ending}"));
    }
    assert!(here.read("out.tsv").starts_with("onset\tduration\tvalue\tlow\thigh"));
}

#[test]
fn labels_that_would_be_misread_are_refused() {
    let here = Workspace::new();
    let refuses = |write: &dyn Fn(f64) -> String, phrase: &str| {
        here.write("t.csv", visits(0..30, write).replace("severity", "label"));
        here.fails("evaluate t.csv", 1, &[phrase]);
    };
    refuses(
        &|value| format!("{},{:03}", value as u32, (value.fract() * 1000.0) as u32),
        "thousands or decimals",
    );
    refuses(
        &|value| if value < 6.0 { "-999".into() } else { decimal(value) },
        "code for a missing one",
    );
    refuses(&|value| if value < 6.0 { "<6".into() } else { format!("{value:.0}") }, "--task");
    refuses(&|value| if value < 6.0 { String::new() } else { decimal(value) }, "no label is known");
    assert!(!items(&here.json("evaluate t.csv --skip-bad")["skipped"]).is_empty());
}

#[test]
fn a_model_remembers_its_target() {
    let here = clinic();
    here.ok("train old.csv --target severity -o model.json");
    here.write("new.csv", here.read("new.csv").replace("sex", "label"));
    assert!(number(&here.json("evaluate model.json new.csv")["ccc"]) > 0.8);
    here.write("one.csv", visits(60..61, decimal).replace("sex", "label"));
    assert_eq!(here.json("adapt model.json one.csv -o personal.json")["adapted"], true);
    here.write("one.csv", visits(60..61, |value| decimal(100.0 * value)));
    assert_eq!(here.json("adapt model.json one.csv -o personal.json")["adapted"], false);
    here.write("one.csv", visits(60..61, decimal).replace("severity", "label"));
    here.fails("adapt model.json one.csv -o personal.json", 1, &["no column `severity`"]);
}

#[test]
fn knowing_the_person_is_not_taken_for_skill() {
    let here = Workspace::new();
    let mut rng = seeded(0, 0);
    let mut text = String::from("subject,session,a,b,label\n");
    let visits: [f64; 120] = std::array::from_fn(|_| rng.gen_range(-1.0..1.0));
    for row in 0..480_u32 {
        let [a, b, noise]: [f64; 3] = [(); 3].map(|()| rng.gen_range(0.0..1.0));
        let visit = visits[row as usize / 4];
        text += &format!(
            "p{},visit{},{a},{b},{}\n",
            row / 16,
            row / 4 % 4,
            f64::from(row / 16 * 7 % 30) + visit + noise
        );
    }
    here.write("noise.csv", text);
    for split in ["--adapt=3 --adapt-labels", "--cv sessions"] {
        let result = here.json(&format!("evaluate noise.csv {split}"));
        assert!(number(&result["ccc"]) > 0.9 && result["beats_mean"] == false, "{split}");
        assert!(
            result["people"]["between"].is_null()
                && number(&result["people"]["within"]["pearson"]).abs() < 0.2,
            "{split}: {}",
            result["people"]
        );
    }
}

#[test]
fn the_permutation_test_covers_what_is_found_between_people() {
    let here = Workspace::new();
    let mut rng = seeded(0, 0);
    let mut line = |row: u32| {
        let level = f64::from(row / 8 * 7 % 20);
        format!(
            "p{},{},{}\n",
            row / 8,
            level + rng.gen_range(0.0..6.0),
            level + rng.gen_range(0.0..12.0)
        )
    };
    here.write(
        "t.csv",
        String::from("subject,a,label\n") + &String::from_iter((0..160).map(&mut line)),
    );
    let shuffled = &here.json("evaluate t.csv --permutations 19")["permutations"];
    assert!(
        number(&shuffled["mean_ccc"]).abs() < 0.15 && shuffled["p_value"] == 0.05,
        "{shuffled}"
    );
}

#[test]
fn a_window_has_the_mean_of_a_traced_measurement() {
    let here = Workspace::new();
    let line = |sample: u32| {
        format!(
            "{},{},{}\n",
            f64::from(sample) / 100.0,
            f64::from(sample).sin(),
            f64::from(sample) / 4.0
        )
    };
    here.write(
        "grip.csv",
        String::from("time,emg,label\n") + &String::from_iter((0..400).map(line)),
    );
    assert_eq!(here.windows("grip.csv", 2).len(), 2);
    let means = here.labels("t.csv").into_iter().map(|label| label.parse().unwrap());
    tests::assert_close("means", Vec::from_iter(means), vec![199.0 / 8.0, 599.0 / 8.0], 1e-5);
}

#[test]
fn every_built_in_recipe_has_a_learner_for_numbers() {
    for (name, ..) in recipe::BUILT_IN {
        let recipe = recipe::Recipe::built_in(name).unwrap().for_task(learn_core::Task::Numbers);
        recipe.check().unwrap();
        let rows = (0..6).map(|row| ([f64::from(row)], "", ""));
        let table = learn_core::FeatureTable::from_rows(["x"], rows)
            .unwrap()
            .with_numbers(vec![0.5, 1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(recipe.blueprint().unwrap().check_labels(&table.unwrap()), Ok(()), "{name}");
    }
}
