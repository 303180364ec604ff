//! `bispec clean`, and the search for blinks in a model.

#[path = "../../../prepare/tests/head/mod.rs"]
mod head;

use std::sync::Arc;

use head::Head;
use serde_json::{Value, json};
use signal_io::{Channels, Recording};
use tests::{EdfSignal, edf};

use crate::workspace::Workspace;

const NAMES: [&str; 8] = ["Fp1", "EOG", "F3", "F4", "C3", "C4", "O1", "O2"];
const ICA: &str = "[[prepare]]\nkind = 'ica'\n";
const FEATURES: &str = "[segments]\nkind = 'windows'\nseconds = 4\n[[features]]\nkind = 'time'\n";

/// A minute of `channels`, in steps of 0.1 µV, with a gap of 5 s in the middle.
fn recording(names: [&'static str; 8], channels: Vec<Vec<f64>>) -> Vec<u8> {
    let signal = |(name, samples): (&'static str, Vec<f64>)| {
        let values = samples.iter().map(|sample| (10.0 * sample).round() as i16).collect();
        EdfSignal { name, unit: "uV", top: 100.0, values }
    };
    let signals = Vec::from_iter(names.into_iter().zip(channels).map(signal));
    let starts = Vec::from_iter((0..30).chain(35..65));
    edf(&signals, &starts, &[(2.0, 20.0, "rest"), (40.0, 20.0, "task")])
}

fn open(here: &Workspace, name: &str) -> Recording {
    Recording::open(Arc::new(here.path(name)), Channels::Separate, None).unwrap()
}

fn microvolts(recording: &Recording, channel: usize) -> Vec<f64> {
    recording.samples.signals().unwrap()[channel].samples().iter().map(|x| x * 1e6).collect()
}

fn with_blinks() -> (Workspace, Head) {
    let (here, head) = (Workspace::new(), Head::new(60, 0));
    here.write("raw.edf", recording(NAMES, head.blinking()));
    (here, head)
}

#[test]
fn the_file_has_all_but_the_blinks_and_the_report_each_component() {
    let (here, head) = with_blinks();
    let said = here.ok("clean raw.edf -o clean.edf --report page.html");
    assert!(said.contains("removed 1 of 8 components as blinks"), "{said}");
    let [raw, cleaned] = ["raw.edf", "clean.edf"].map(|name| open(&here, name));
    assert_eq!(cleaned.samples.channels(), raw.samples.channels());
    assert_eq!((&cleaned.pieces, &cleaned.annotations), (&raw.pieces, &raw.annotations));
    assert_eq!(cleaned.clock, raw.clock);
    assert!(head.blinks_left(&microvolts(&cleaned, 0)) < 0.02);
    tests::assert_close("EOG", microvolts(&cleaned, 1), microvolts(&raw, 1), 0.01);

    let page = here.read("page.html");
    assert_eq!(page.matches(" is largest at ").count(), 8);
    assert_eq!(page.matches("Removed: it holds blinks").count(), 1);
    assert!(page.contains(">Before<") && page.contains(">After<"));

    here.ok("clean raw.edf -o one.edf --threads 1");
    assert!(
        std::fs::read(here.path("one.edf")).unwrap()
            == std::fs::read(here.path("clean.edf")).unwrap()
    );
}

#[test]
fn a_recipe_is_followed_and_one_without_ica_is_pointed_out() {
    let (here, head) = with_blinks();
    let output = here.command("clean raw.edf --recipe eeg -o clean.edf").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("`eeg` has no step `ica`"));
    assert!(head.blinks_left(&microvolts(&open(&here, "clean.edf"), 0)) > 0.9);

    let montage = "[[prepare]]\nkind = 'bipolar'\npairs = [['Fp1', 'F3'], ['C3', 'O1']]\n";
    here.write("mine.toml", format!("[[prepare]]\nkind = 'filter'\nlow = 0.5\n{ICA}{montage}"));
    let result =
        here.json("clean raw.edf --recipe mine.toml --resample 100 -o clean.edf --report a.html");
    assert_eq!(result["channels"], json!(["Fp1-F3", "C3-O1", "EOG"]));
    assert_eq!(result["warning"], Value::Null);
    assert_eq!(open(&here, "clean.edf").samples.known_lengths().unwrap(), [6000, 6000, 7680]);
    assert!(
        String::from_utf8_lossy(&std::fs::read(here.path("clean.edf")).unwrap())
            .contains("HP:0.5Hz")
    );

    here.write("strict.toml", format!("{ICA}reference = 'EOG'\nthreshold = 1.0"));
    assert!(
        here.ok("clean raw.edf --recipe strict.toml -o clean.edf")
            .contains("leave out `reference`")
    );
}

#[test]
fn only_an_earlier_cleaned_recording_is_replaced() {
    let (here, head) = with_blinks();
    here.write("other.edf", recording(NAMES, head.brain));
    here.fails("clean raw.edf -o raw.edf", 2, &["raw.edf", "is an input"]);
    here.fails("clean raw.edf -o other.edf", 2, &["other.edf", "already exists"]);
    here.fails("clean . -o new.edf", 2, &["2 recordings", "give one"]);
    for _ in 0..2 {
        here.ok("clean raw.edf -o out/clean.edf");
    }
    here.fails("clean out/clean.edf -o out/clean.edf", 2, &["is an input"]);
    here.fails("clean out -o out/clean.edf", 2, &["is an input"]);

    // Neither kind of EDF passes for the other.
    here.write("mine.toml", FEATURES);
    here.ok("train out --recipe mine.toml -o model.json");
    here.fails("predict model.json raw.edf -o out/clean.edf", 2, &["already exists"]);
    here.ok("predict model.json raw.edf -o predicted.edf");
    here.fails("clean raw.edf -o predicted.edf", 2, &["already exists"]);
}

#[test]
fn a_saved_model_removes_blinks_by_an_eog_that_only_its_type_showed() {
    let here = Workspace::new();
    let names = ["X1", "EXG1", "C1", "C2", "C3", "C4", "O1", "O2"];
    let types =
        names.map(|name| format!("{name}\t{}\n", if name == "EXG1" { "VEOG" } else { "EEG" }));
    for subject in [3, 4] {
        let stem = format!("study/sub-{subject}");
        here.write(&format!("{stem}_channels.tsv"), format!("name\ttype\n{}", types.concat()));
        here.write(&format!("{stem}_eeg.edf"), recording(names, Head::new(60, subject).blinking()));
    }
    here.write("mine.toml", format!("{ICA}{FEATURES}"));
    let removal = "removed 1 of 8 components as blinks, seen in EOG EXG1";
    let says = |arguments: &str, phrase: &str| {
        let output = here.command(arguments).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let said = Vec::from_iter(said.split_whitespace()).join(" ");
        assert!(output.status.success() && said.contains(phrase), "{arguments}: {said}");
    };
    says("extract study --recipe mine.toml -o table.csv", removal);
    assert!(!here.columns("table.csv").iter().any(|column| column.contains("EXG1")));
    says("train study --recipe mine.toml -o model.json", removal);
    says("evaluate study --recipe mine.toml --cv kfold:2", removal);

    // These state no types.
    let head = Head::new(60, 2);
    here.write("blinking.edf", recording(names, head.blinking()));
    here.write("still.edf", recording(names, head.brain));
    says("predict model.json blinking.edf", removal);
    says("predict model.json still.edf", "found no blinks in EOG EXG1");
}

/// What `tests/peers/cleaning.py` prints of a file, and of what `clean` made of it.
fn by_peers(check: &str, input: &str, options: &str) -> Value {
    let here = Workspace::new();
    let input = tests::data(input);
    tests::output(here.command(&format!("clean -o clean.edf {options}")).arg(&input));
    let mut peer = tests::python("tests/peers/cleaning.py");
    serde_json::from_slice(&tests::output(peer.arg(check).arg(input).arg(here.path("clean.edf"))))
        .unwrap()
}

#[test]
#[ignore = "needs BISPEC_DATA and MNE"]
fn real_blinks_go_and_alpha_stays() {
    let cases = [
        ("eeglab/eeglab_data.set", "", 0.9),
        ("eeglab/eeglab_data.set", "--channels FPz,F3,Fz,F4,C3,Cz,C4,O1,Oz,O2", 0.9),
        ("imagery/S001R06.edf", "", 0.75),
        ("imagery/S001R10.edf", "", 0.75),
        ("imagery/S001R14.edf", "", 0.75),
    ];
    for (input, options, least) in cases {
        let found = by_peers("blinks", input, options);
        println!("{input} {options}: {found}");
        assert!(found["cut"].as_f64().unwrap() >= least, "{input}: {found}");
        assert!((0.95..1.05).contains(&found["alpha"].as_f64().unwrap()), "{input}: {found}");
    }
}

#[test]
#[ignore = "needs BISPEC_DATA, MNE, pyEDFlib and edfio"]
fn three_other_programs_read_the_file() {
    let here = Workspace::new();
    here.write("nothing.toml", "");
    let options = format!("--recipe {}", here.path("nothing.toml").display());
    for input in ["eeglab/eeglab_data.set", "imagery/S001R06.edf"] {
        let found = by_peers("same", input, &options);
        for reader in ["mne", "pyedflib", "edfio"] {
            assert!(found[reader].as_f64().unwrap() <= 0.51, "{input}: {found}");
        }
    }
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn no_channel_is_emptied_for_the_sake_of_its_blinks() {
    let result = Workspace::new().json(&format!(
        "clean {} -o out.edf",
        tests::data("formats/edf/edfio/short_psg.edf").display()
    ));
    assert!(result.to_string().contains("too few to tell blinks from the EEG"), "{result}");
}
