//! An output replaces only an earlier output of its own kind.

use tests::edf;

use crate::biosignals::night;
use crate::workspace::Workspace;

#[test]
fn nothing_that_belongs_to_a_corpus_or_a_table_is_written_over() {
    let here = Workspace::new();
    let seconds = Vec::from_iter(0..240);
    for person in 1..=2 {
        here.write(&format!("in/{person}.edf"), edf(&night(person, "uV", 100.0), &seconds, &[]));
        here.write(
            &format!("in/{person}-events.csv"),
            "onset,duration,label\n0,120,W\n120,120,N3\n",
        );
    }
    here.write("in/1_eeg.json", r#"{"SamplingFrequency": 100}"#);
    here.write("in/participants.csv", "participant_id,age\n1,30\n2,41\n");
    here.write("in/about.html", "<!doctype html><title>The study</title>");
    here.write("in/montage.svg", "<svg/>");
    here.write("split.csv", "subject,fold\n1,train\n2,test\n");
    here.write("theirs.csv", "id,label,0,1\na,0,0.25,0.5\n");
    here.ok("extract in --recipe eeg -o t.csv");
    here.ok("train in --recipe eeg -o m.json");

    let writers = [
        (".csv", "extract in --recipe eeg -o"),
        (".csv", "evaluate in --recipe eeg --predictions"),
        (".csv", "predict m.json in -o"),
        (".csv", "cluster in --recipe eeg -o"),
        (".html", "evaluate in --recipe eeg --report"),
        (".svg", "plot in/1.edf -o"),
        ("", "train in --recipe eeg -o"),
    ];
    let kept = "in/1-events.csv in/1_eeg.json in/participants.csv in/about.html in/montage.svg in/2.edf \
                split.csv theirs.csv t.csv.bispec.json";
    for name in kept.split(' ') {
        let before = std::fs::read(here.path(name)).unwrap();
        for (_, command) in writers.iter().filter(|(ending, _)| name.ends_with(ending)) {
            here.fails(&format!("{command} {name}"), 2, &[name, "choose another name"]);
        }
        assert_eq!(std::fs::read(here.path(name)).unwrap(), before);
    }
    here.fails("train t.csv -o theirs.csv.bispec.json", 2, &["table's description"]);

    here.write("u.csv.bispec.json", "someone's notes");
    here.fails("extract in --recipe eeg -o u.csv", 2, &["u.csv.bispec.json"]);
    assert!(!here.path("u.csv").exists());
}

#[test]
fn a_command_can_be_run_again_or_into_an_empty_file() {
    let here = Workspace::with_voices();
    here.write("m.json", "");
    for command in [
        "extract voices --recipe paper-entire -o t.csv",
        "extract voices --recipe paper-entire -o t.arff",
        "extract voices --recipe paper-entire -o t.npy",
        "train t.csv -o m.json",
        "evaluate t.csv --report r.html --predictions p.csv",
        "predict m.json t.csv -o p.csv",
        "cluster t.csv --report r.html -o p.csv",
        "plot voices/low/s1_1.wav -o p.svg",
    ] {
        here.ok(command);
        here.ok(command);
    }
}
