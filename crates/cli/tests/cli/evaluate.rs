use serde_json::json;

use crate::workspace::{Workspace, codes};

const BY_SUBJECT: &str = "evaluate voices --recipe paper-entire --pattern {label}/{subject}_*";

#[test]
fn subjects_are_held_out_by_default_and_overlap_is_reported() {
    let here = Workspace::with_voices();
    let result = here.json(BY_SUBJECT);
    assert_eq!((&result["cv"], &result["n"]), (&json!("subjects:4"), &json!(24)));
    assert_eq!(result["classes"], json!(["high", "low"]));
    assert_eq!(result["confusion"], json!([[12, 0], [0, 12]]));
    assert_eq!((&result["accuracy"], &result["uar"]), (&json!(1.0), &json!(1.0)));
    assert!(codes(&here.json(&format!("{BY_SUBJECT} --cv kfold:3"))).contains(&"subject-overlap"));
    assert!(!codes(&result).contains(&"subject-overlap"));

    here.write("split.csv", "Subject;Fold\r\nS01;train\r\ns2;train\r\ns3;train\r\ns4;test\r\n");
    assert_eq!(here.json(&format!("{BY_SUBJECT} --cv split:split.csv"))["n"], 6);
}

#[test]
fn threads_change_no_byte() {
    let here = Workspace::with_voices();
    let run = |threads| {
        here.ok(&format!("{BY_SUBJECT} --classifier simple-logistic --json --threads {threads}"))
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn copies_cannot_inflate_a_score() {
    // Classes alternate along a line, so only a row's own copy would ever give the right answer.
    let rows = (0..80).map(|i| format!("r{i},{},{}\n", ["a", "b"][i % 2], i % 40));
    let here = Workspace::new();
    here.write("t.csv", "id,label,x\n".to_owned() + &rows.collect::<String>());
    let result = here.json("evaluate t.csv --classifier knn --cv loo");
    assert_eq!(result["accuracy"], 0.0);
    assert!(codes(&result).contains(&"duplicates"));
}

#[test]
fn awkward_tables_give_a_result_that_says_so() {
    let here = Workspace::new();
    let rows =
        "a,Anger,1,1,5\nb,anger ,01,2,5\nc,anger,1,3,5\nd,joy,1,7,5\ne,joy,1,8,5\nf,rare,1,9,5\n";
    here.write("t.csv", format!("id,label,subject,x,same\n{rows}"));
    let result = here.json("evaluate t.csv");
    assert_eq!(result["classes"], json!(["anger", "joy", "rare"]));
    for code in ["merged-names", "one-subject", "small-class", "unsplit-class", "constant-column"] {
        assert!(codes(&result).contains(&code), "{code}");
    }
    assert!(!result.to_string().contains("null"));
}
