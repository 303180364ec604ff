//! EDF, WFDB and BIDS as clinics and archives keep them, with their annotations.

use extract::Options;
use tests::{EdfSignal, Scratch, edf};

use crate::common::{
    assert_refused, built_in, channel, cut, file, labels, names, open, open_with, parsed, summary,
    windows,
};

fn plain(seconds: usize) -> Vec<u8> {
    file(&[channel("Cz", seconds)], &[])
}

/// The file with `text` written over it from byte `at`.
fn patched(mut bytes: Vec<u8>, at: usize, text: impl AsRef<[u8]>) -> Vec<u8> {
    bytes[at..at + text.as_ref().len()].copy_from_slice(text.as_ref());
    bytes
}

fn replaced(bytes: Vec<u8>, from: &str, to: impl AsRef<[u8]>) -> Vec<u8> {
    let at = bytes.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    patched(bytes, at, to)
}

const START: usize = 168;

#[test]
fn a_hypnogram_is_aligned_by_its_date_and_by_fractions_of_a_second() {
    let here = Scratch::new();
    let stages = edf(&[], &[0], &[(0.0, 2.0, "W")]);
    let two_days = edf(&[channel("Cz", 4)], &[0, 1, 90_000, 90_001], &[]);
    here.write("a/n.edf", patched(two_days, START, "01.01.2021.00.00"));
    here.write("a/n-hypnogram.edf", patched(stages.clone(), START, "02.01.2022.00.00"));
    assert_eq!(windows(&here, "a", 2), ["90000 W"]);

    // A date that was blanked in one file alone does not move the stages away.
    here.write("a/n-hypnogram.edf", patched(stages, START, "01.01.8521.00.00"));
    assert_eq!(windows(&here, "a", 2), ["0 W"]);

    here.write("b/n.edf", replaced(plain(20), "+0\x14\x14\0\0\0", "+0.75\x14\x14"));
    here.write("b/n-annotations.edf", edf(&[], &[0], &[(4.75, 2.0, "A"), (18.75, 2.0, "B")]));
    assert_eq!(windows(&here, "b", 2), ["4 A", "18 B"]);
}

#[test]
fn triggers_are_not_measured_and_a_linked_channel_is_no_part_of_a_label() {
    let here = Scratch::new();
    let marks = [(4.0, 2.0, "fit@@Cz"), (4.0, 2.0, "fit@@Pz"), (6.0, 2.0, "Sleep stage ?")];
    here.write(
        "a.edf",
        file(&[channel("Cz", 10), channel("Trigger", 10), channel("STI 014", 10)], &marks),
    );
    assert_eq!(windows(&here, "a.edf", 2), ["4 fit"]);
    assert!(cut(&here, "a.edf", 2).table.columns().iter().all(|name| name.starts_with("Cz.")));
}

#[test]
fn flat_and_railed_stretches_are_left_out_and_counted() {
    let here = Scratch::new();
    let mut damaged = channel("Cz", 20);
    damaged.values[200..600].fill(0);
    damaged.values[1250..1300].fill(1000);
    damaged.values[1300..1350].fill(-1000);
    let dead = EdfSignal { values: vec![7; 2000], ..channel("Pz", 20) };
    here.write("a.edf", file(&[damaged, dead], &[(0.0, 20.0, "W")]));
    assert_eq!(windows(&here, "a.edf", 2), ["0 W", "6 W", "8 W", "10 W", "14 W", "16 W", "18 W"]);
    cut(&here, "a.edf", 2).save(here.path("t.csv")).unwrap();
    let findings = summary(&here, "t.csv").findings;
    assert!(findings.iter().any(|finding| finding.message.contains("unusable: 3")), "{findings:?}");
}

/// WFDB annotations: each is a code, the samples since the last, and a text.
fn marks(all: &[(u16, u16, &str)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &(code, step, text) in all {
        bytes.extend((code << 10 | step).to_le_bytes());
        if !text.is_empty() {
            bytes.extend((63 << 10 | text.len() as u16).to_le_bytes());
            bytes.extend(text.bytes().chain(std::iter::repeat_n(0, text.len() % 2)));
        }
    }
    bytes
}

fn write_record(here: &Scratch, path: &str, samples: &[i16], annotations: &[(u16, u16, &str)]) {
    let name = path.rsplit('/').next().unwrap();
    here.write(
        &format!("{path}.hea"),
        format!("{name} 1 100\n{name}.dat 16 200 16 0 0 0 0 MLII\n"),
    );
    here.write(
        &format!("{path}.dat"),
        Vec::from_iter(samples.iter().flat_map(|x| x.to_le_bytes())),
    );
    if !annotations.is_empty() {
        here.write(&format!("{path}.atr"), marks(annotations));
    }
}

#[test]
fn wfdb_gives_notes_own_codes_rare_beats_and_dropouts() {
    let here = Scratch::new();
    let mut samples = channel("", 8).values;
    write_record(&here, "beats", &samples, &[25, 41, 35, 30].map(|code| (code, 100, "")));
    let upsampling = Options { allow_upsample: true, ..Options::default() };
    let beats = open_with(&here, "beats.hea", &upsampling).dataset(&built_in("ecg")).unwrap();
    assert_eq!(labels(&beats), ["N", "V", "S", "Q"]);

    write_record(&here, "notes", &samples, &[(22, 0, "W"), (22, 200, "2 LA"), (22, 200, "R")]);
    assert_eq!(windows(&here, "notes.hea", 2), ["0 W", "2 2", "4 R"]);

    let definitions =
        ["## annotation type definitions", "42 blink A blink", "## end of definitions"];
    let defined = [definitions.map(|text| (22, 0, text)).to_vec(), vec![(42, 50, "")]].concat();
    write_record(&here, "defined", &samples, &defined);
    assert_eq!(names(&summary(&here, "defined.hea").annotations), ["blink"]);

    samples[250..300].fill(i16::MIN);
    write_record(&here, "invalid", &samples, &[]);
    assert_eq!(windows(&here, "invalid.hea", 2), ["0 ", "3 ", "5 "]);
}

#[test]
fn chb_mit_is_labelled_by_its_seizure_files() {
    let here = Scratch::new();
    for name in ["chb01/chb01_01", "chb02/chb02_01", "chb21/chb21_01"] {
        here.write(&format!("db/{name}.edf"), plain(4));
    }
    let seizure = [(22, 0, "## time resolution: 256"), (32, 512, ""), (33, 512, "")];
    here.write("db/chb02/chb02_01.edf.seizures", marks(&seizure));
    assert_eq!(
        windows(&here, "db", 2)[1..5],
        ["2 non-seizure", "0 non-seizure", "2 seizure", "0 non-seizure"]
    );
    assert_eq!(names(&summary(&here, "db").subjects), ["chb01", "chb02"]);
}

#[test]
fn bids_events_are_read_in_all_their_forms() {
    let here = Scratch::new();
    let recording = "bids/sub-01/eeg/sub-01_task-x_eeg.edf";
    here.write(recording, plain(12));
    here.write("bids/sourcedata/P01.edf", plain(12));
    here.write("bids/task-y_events.tsv", "onset\tduration\ttrial_type\n0\t2\tother\n");
    for events in [
        "onset\tduration\ttrial_type\ttarget\n0\t2\tgo\tleft\n4\t2\tstop\tleft\n",
        "onset\tduration\ttrial_type\n0\t12\tn/a\n0\t2\tgo\nn/a\t2\tgo\n4\t2\tstop\n",
        "onset\tduration\tvalue\tsample\n0\t2\tgo\t0\n4\t2\tstop\t400\n",
    ] {
        here.write("bids/task-x_events.tsv", events);
        for input in ["bids", recording] {
            assert_eq!(windows(&here, input, 2), ["0 go", "4 stop"], "{events}");
        }
    }
    here.write(
        "bids/sub-01/eeg/sub-01_task-x_events.tsv",
        "onset\tduration\ttrial_type\n2\t2\town\n",
    );
    assert_eq!(windows(&here, "bids", 2), ["2 own"]);
}

#[test]
fn stages_may_be_listed_numbered_or_timed_by_the_clock() {
    let here = Scratch::new();
    here.write("n.edf", patched(plain(90), START, "01.01.2023.59.30"));
    for stages in [
        "W\nW\nN3\n",
        "Scored by A\r\nW\r\nW\r\nN3\r\n",
        "epoch,Stage\n0,W\n1,W\n2,N3\n",
        "0\nW\nW\nN3\n",
        "stage,duration\nW,60\nN3,30\n",
        "Time [hh:mm:ss]\tEvent\tDuration[s]\n23.59.30\tW\t60\n00.00.30\tN3\t30\n",
        "onset (ms),duration (ms),label\n0,60000,W\n60000,30000,N3\n",
        "1\tW\n2\tW\n3\tN3\n",
        "Epoch length: 15 s\nW\nW\nW\nW\nN3\nN3\n",
        "Time;Stage\n23:59:30;W\n00:00:00;W\n00:00:30;N3\n",
        "11:59:30 PM,W\n12:00:00 AM,W\n12:00:30 AM,N3\n",
        "start,end,label\n2020-01-01 23:59:30,2020-01-02 00:00:30,W\n2020-01-02 00:00:30,2020-01-02 00:01:00,N3\n",
        "onset,duration,stage\n00:00:00,00:01:00,W\n00:01:00,00:00:30,N3\n",
    ] {
        here.write("n-hypnogram.txt", stages);
        assert_eq!(windows(&here, "n.edf", 30), ["0 W", "30 W", "60 N3"], "{stages}");
    }
    here.write("n-hypnogram.txt", "W\n\nN3\n");
    assert_eq!(windows(&here, "n.edf", 30), ["0 W", "60 N3"]);
    for unclear in
        ["start,end,label\n0:00,1:00,W\n1:00,1:30,N3\n", "onset,duration,label\n0,1:00,W\n"]
    {
        here.write("n-hypnogram.txt", unclear);
        assert_refused(
            open(&here, "n.edf").dataset(&built_in("eeg")),
            &["line 2", "hours or minutes"],
        );
    }
    here.write("n-hypnogram.txt", "W\n".repeat(18));
    assert_refused(
        open(&here, "n.edf").dataset(&built_in("eeg")),
        &["n-hypnogram.txt", "Epoch length"],
    );
}

#[test]
fn an_annotation_that_is_not_text_is_refused_only_as_a_class() {
    let here = Scratch::new();
    let labelled = file(&[channel("Cz", 4)], &[(0.0, 2.0, "aaa"), (2.0, 2.0, "rest")]);
    here.write("a.edf", replaced(labelled, "aaa", b"a\xe4a"));
    let cut_by = |labels: &str| {
        let segments = format!("segments = {{ kind = 'windows', seconds = 2, labels = {labels} }}");
        open(&here, "a.edf").dataset(&parsed(&(segments + "\nfeatures = [{ kind = 'time' }]")))
    };
    assert_refused(cut_by("{}"), &["a.edf", "`a\u{fffd}a` is not UTF-8"]);
    assert_eq!(labels(&cut_by("{ rest = [] }").unwrap()), ["rest"]);
    assert_eq!(labels(&cut_by("{ fit = ['a\u{fffd}a'] }").unwrap()), ["fit"]);
}
