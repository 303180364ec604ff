//! Several corpora at once.

use serde_json::{Value, json};

use crate::workspace::{Workspace, buzz, codes};

const OPTIONS: &str = "--pattern {label}/{subject}_* --features time --augment 0";

/// Three corpora whose people are all called s1 to s3, and whose classes have other names.
fn with_corpora() -> Workspace {
    let here = Workspace::new();
    let corpora = [
        ("a", 0, vec![("anger", 260.0), ("sadness", 110.0), ("calm", 170.0)]),
        ("b", 100, vec![("Angry", 260.0), ("Sad", 110.0), ("neutral", 170.0)]),
        ("c", 200, vec![("ANG", 260.0), ("SAD", 110.0)]),
    ];
    for (corpus, first_take, classes) in corpora {
        for (class, pitch) in classes {
            for (subject, take) in (1..=3).flat_map(|s| (1..=2).map(move |take| (s, take))) {
                let own_pitch =
                    pitch + f64::from(3 * subject + take) + f64::from(first_take) / 70.0;
                let samples = buzz(own_pitch, first_take + take, 8000);
                here.wav(&format!("{corpus}/{class}/s{subject}_{take}.wav"), 8000, &samples);
            }
        }
    }
    here
}

fn each<'a>(result: &'a Value, key: &str) -> Vec<&'a Value> {
    result["tests"].as_array().unwrap().iter().map(|test| &test[key]).collect()
}

#[test]
fn training_pools_the_corpora_and_keeps_their_people_apart() {
    let here = with_corpora();
    let trained = here.json(&format!("train a b c -o m.json {OPTIONS}"));
    assert_eq!(trained["classes"], json!(["anger", "calm", "neutral", "sadness"]));
    assert_eq!(trained["trained_on"]["subjects"], 9);
    assert_eq!(trained["trained_on"]["rows"], 48);
    assert!(trained["findings"].to_string().contains("`Angry` as `anger`"));
    assert_eq!(here.json("predict m.json c/SAD")[0]["label"], "sadness");

    let mapped = format!("train a b c -o m.json --map calm=neutral {OPTIONS}");
    assert_eq!(here.json(&mapped)["classes"], json!(["anger", "neutral", "sadness"]));
    let chosen = here.json(&format!("{mapped} --classes neutral,angry"));
    assert_eq!(chosen["classes"], json!(["anger", "neutral"]));
    assert_eq!(chosen["trained_on"]["rows"], 30);
}

#[test]
fn each_corpus_is_left_out_in_turn() {
    let here = with_corpora();
    let all =
        here.json(&format!("evaluate a b c --map calm=neutral --predictions p.csv {OPTIONS}"));
    assert_eq!(each(&all, "test"), ["a", "b", "c"]);
    assert_eq!(each(&all, "n"), [18, 18, 12]);
    assert_eq!(all["tests"][0]["classes"], json!(["anger", "neutral", "sadness"]));
    let last = here.json(&format!("evaluate a b --test c --map calm=neutral {OPTIONS}"));
    assert_eq!(all["tests"][2], last);

    let predictions = here.read("p.csv");
    let header = "id,label,predicted,anger,neutral,sadness,subject,fold";
    assert_eq!(predictions.lines().next(), Some(header));
    assert_eq!(predictions.lines().count(), 1 + 48);
    assert!(predictions.trim_end().ends_with(",c/s3,3"), "{predictions}");
}

#[test]
fn repeated_tests_are_scored_as_each_alone_is() {
    let here = with_corpora();
    let both = here.json(&format!("evaluate a --test b --test c {OPTIONS}"));
    let alone = ["b", "c"].map(|test| here.json(&format!("evaluate a --test {test} {OPTIONS}")));
    assert_eq!(both["tests"], json!(alone));
    assert!(codes(&alone[0]).contains(&"merged-names"));
    let text = here.ok(&format!("evaluate a --test b --test c --report r.html {OPTIONS}"));
    assert!(text.contains("Mean UAR") && here.read("r.html").contains("tested on c"), "{text}");
}

#[test]
fn a_split_pools_the_corpora_and_can_score_each() {
    let here = with_corpora();
    let result = here.json(&format!("evaluate a b --cv loso --by corpus {OPTIONS}"));
    assert_eq!(result["per_subject"].as_array().unwrap().len(), 6);
    assert_eq!(result["by"]["corpus"][1]["value"], "b");
}

#[test]
fn tables_and_recordings_can_be_mixed() {
    let here = with_corpora();
    here.ok(&format!("extract b -o b.csv {OPTIONS}"));
    let uars = |inputs| json!(each(&here.json(&format!("evaluate {inputs} {OPTIONS}")), "uar"));
    assert_eq!(uars("b.csv a"), uars("b a"));
}

#[test]
fn slips_are_refused() {
    let here = with_corpora();
    here.fails(&format!("train a b ./a -o m.json {OPTIONS}"), 1, &["./a is given twice"]);
    here.fails(&format!("evaluate a b --map clam=neutral {OPTIONS}"), 1, &["clam", "calm"]);
    here.fails("evaluate a b --map calm", 2, &["FROM=TO"]);
    let emptied = format!("train a b c -o m.json --classes calm,neutral {OPTIONS}");
    here.fails(&emptied, 1, &["c has none of the chosen classes"]);
    here.write("b/Sad/s1_9.wav", "not a sound");
    here.ok(&format!("train a b -o m.json --classes anger,calm {OPTIONS}"));
    here.fails(&format!("evaluate a b {OPTIONS}"), 1, &["b: ", "s1_9.wav", "--skip-bad"]);
}
