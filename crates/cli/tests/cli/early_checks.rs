//! What is bound to fail does so before any recording is measured.

use tests::edf;

use crate::biosignals::night;
use crate::workspace::Workspace;

/// The cache gains an entry for each recording that is measured.
#[track_caller]
fn fails_unmeasured(here: &Workspace, arguments: &str, code: i32, phrase: &str) {
    here.fails(&format!("{arguments} --cache cache"), code, &[phrase]);
    assert!(!here.path("cache").exists(), "{arguments}");
}

#[test]
fn a_recipes_values_are_checked_first() {
    let here = Workspace::with_voices();
    here.write("r.toml", "[classifier]\nkind = 'forest'\ntrees = 0");
    fails_unmeasured(&here, "evaluate voices --recipe r.toml", 1, "trees is 0");
    fails_unmeasured(&here, "train voices --classifier forest:trees=0 -o m.json", 2, "trees is 0");
}

#[test]
fn a_recipe_is_checked_against_the_corpus() {
    let here = Workspace::with_voices();
    let cases = [
        ("[[prepare]]\nkind = 'filter'\nlow = 5000", "between 0 and 4000 Hz"),
        ("[[prepare]]\nkind = 'ica'\nreference = 'EOG'", "`EOG`"),
        ("[[reduce]]\nkind = 'columns'\nkeep = ['mfcc']", "mfcc"),
        ("[classifier]\nkind = 'knn'\nclass_weights = { middle = 2 }", "one of high, low"),
    ];
    for (text, phrase) in cases {
        here.write("r.toml", format!("[[features]]\nkind = 'time'\n{text}"));
        fails_unmeasured(&here, "evaluate voices --recipe speech,r.toml", 1, phrase);
    }
    fails_unmeasured(&here, "train voices --normalise per-speaker -o m.json", 1, "at least 8");
}

#[test]
fn the_split_is_checked_against_the_corpus() {
    let here = Workspace::with_voices();
    here.write("split.csv", "subject,fold\ns1,train\ns2,train\ns3,test\n");
    here.write("other.csv", "path,label\nvoices/low/s1_1.wav,x\nvoices/low/s1_2.wav,low\n");
    let named = "--pattern {label}/{subject}_*";
    let cases = [
        ("evaluate other.csv --cv loso".into(), "needs subjects"),
        ("evaluate other.csv --recipe emg --cv within:2".into(), "needs subjects"),
        ("evaluate other.csv --cv column:fold".into(), "no column `fold`"),
        ("evaluate other.csv --by site".into(), "no column `site`"),
        ("audit voices --cv kfold:25".into(), "there are 24"),
        ("train voices --classes low -o m.json".into(), "only class"),
        ("evaluate voices --test other.csv".into(), "fewer than two classes"),
        (format!("evaluate voices {named} --cv subjects:5"), "there are 4"),
        (format!("evaluate voices {named} --recipe emg --cv split:split.csv"), "subject s4"),
    ];
    for (arguments, phrase) in cases {
        fails_unmeasured(&here, &arguments, 1, phrase);
    }
}

#[test]
fn an_outputs_path_is_checked() {
    let here = Workspace::with_voices();
    here.write("file", "not a folder");
    std::fs::create_dir(here.path("folder.json")).unwrap();
    for arguments in [
        "extract voices -o file/t.csv",
        "evaluate voices --report file/deeper/r.html",
        "evaluate voices --predictions file/p.csv",
        "cluster voices -o file/c.csv",
        "train voices -o folder.json",
    ] {
        fails_unmeasured(&here, arguments, 1, "cannot be written");
    }
}

#[test]
fn a_report_that_cannot_be_written_does_not_lose_the_score() {
    let here = Workspace::with_voices();
    // The cache's folder takes the report's name after that has been checked.
    let arguments = "evaluate voices --report r.html --cache r.html --predictions p.csv --json";
    let output = here.command(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("r.html: cannot be written"));
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["uar"], 1.0);
    assert_eq!(here.read("p.csv").lines().count(), 25);
}

#[test]
fn a_recording_that_gives_no_rows_need_not_be_in_the_split() {
    let here = Workspace::new();
    for (person, stages) in [(1, ["W", "N3"]), (2, ["W", "N3"]), (3, ["?", "?"])] {
        let notes = [(0.0, 120.0, stages[0]), (120.0, 120.0, stages[1])];
        let file = edf(&night(person, "uV", 100.0), &Vec::from_iter(0..240), &notes);
        here.write(&format!("in/{person}.edf"), file);
    }
    let segments =
        "[segments]\nkind = 'windows'\nseconds = 30\nlabels = { W = ['W'], N3 = ['N3'] }";
    here.write("r.toml", format!("[[features]]\nkind = 'time'\n{segments}"));
    here.write("split.csv", "subject,fold\n1,train\n2,test\n");
    assert_eq!(here.json("evaluate in --recipe r.toml --cv split:split.csv")["n"], 8);
}
