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

#[test]
#[ignore = "needs BISPEC_DATA"]
fn a_raw_recording_is_adapted_on_and_one_gesture_is_not() {
    let here = Workspace::new();
    let corpus = corpus::Corpus::open(tests::data("emg-gestures.zip"), None).unwrap();
    let mut people: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for entry in &corpus.entries {
        let text = std::io::read_to_string(entry.bytes.clone().open().unwrap().0).unwrap();
        people.entry(entry.id.split('/').next().unwrap()).or_default().push(text);
    }
    people.retain(|_, sessions| sessions.len() == 2);
    let people = Vec::from_iter(people.into_values());
    for (person, sessions) in people[..8].iter().enumerate() {
        here.write(&format!("train/p{person}/a.txt"), &sessions[0]);
        here.write(&format!("train/p{person}/b.txt"), &sessions[1]);
    }
    let gestures = "--recipe emg --rate 1000 --classes 1,2,3,4,5,6";
    here.ok(&format!("train train --pattern {{subject}}/* {gestures} -o m.json"));

    let mut gain = 0.0;
    let mut mirrored_alike = 0;
    for sessions in &people[8..14] {
        // The class is the last column.
        let rows = || sessions[0].lines().filter_map(|line| line.rsplit_once('\t'));
        let one = rows().filter(|(_, class)| ["class", "3"].contains(class));
        here.write(
            "one.txt",
            String::from_iter(one.map(|(row, _)| format!("{}\n", row.split_once('\t').unwrap().1))),
        );
        assert_eq!(here.json("adapt m.json one.txt --rate 1000 -o p.json")["adapted"], false);

        here.write("raw.txt", String::from_iter(rows().map(|(row, _)| format!("{row}\n"))));
        here.ok("adapt m.json raw.txt --rate 1000 -o p.json");
        here.write("later.txt", &sessions[1]);
        here.ok(&format!("extract later.txt {gestures} -o t.csv"));
        let truth = here.labels("t.csv");
        let accuracy = |model: &str| {
            let decisions = here.json(&format!("predict {model} t.csv"));
            (0..truth.len()).filter(|&row| decisions[row]["label"] == truth[row]).count() as f64
                / truth.len() as f64
        };
        gain += (accuracy("p.json") - accuracy("m.json")) / 6.0;

        // On the other arm the channels are reversed, and the model should decide just the same.
        let reordered = |text: &str, order: [usize; 8]| {
            let reorder = |(index, line): (usize, &str)| {
                let cells = Vec::from_iter(line.split('\t'));
                let channels = if index == 0 {
                    cells[1..9].to_vec()
                } else {
                    order.map(|at| cells[at]).to_vec()
                };
                channels.join("\t") + "\n"
            };
            String::from_iter(text.lines().enumerate().map(reorder))
        };
        let labels = |order: [usize; 8]| {
            here.write("first.txt", reordered(&sessions[0], order));
            here.write("second.txt", reordered(&sessions[1], order));
            let is_adapted =
                here.json("adapt m.json first.txt --rate 1000 -o o.json")["adapted"] == true;
            let decisions = here.json("predict o.json second.txt --rate 1000");
            is_adapted.then(|| {
                Vec::from_iter(decisions.as_array().unwrap().iter().map(|row| row["label"].clone()))
            })
        };
        mirrored_alike += usize::from(
            labels([8, 7, 6, 5, 4, 3, 2, 1]) == Some(labels([1, 2, 3, 4, 5, 6, 7, 8]).unwrap()),
        );
        assert_eq!(labels([1, 5, 2, 7, 3, 6, 8, 4]), None);
    }
    assert!(mirrored_alike >= 5, "{mirrored_alike} of 6");
    println!("raw recordings gain {gain}");
    assert!(gain > 0.0, "{gain}");
}
