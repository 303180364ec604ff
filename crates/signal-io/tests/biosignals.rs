//! Biosignal files as clinics and labs save them.

use std::sync::Arc;

use dsp_core::{Annotation, Signal, Source};
use signal_io::{Bytes, Channels, InMemory, Piece, Recording};
use tests::{EdfSignal, assert_close, edf};

fn open(name: &str, contents: impl Into<Vec<u8>>, rate: Option<f64>) -> Result<Recording, String> {
    Recording::open(InMemory::file(name, contents.into()), Channels::Separate, rate)
        .map_err(|error| error.to_string())
}

fn samples(recording: &Recording) -> Vec<Vec<f64>> {
    recording
        .channels
        .iter()
        .map(|channel| Signal::collect(channel).unwrap().samples().to_vec())
        .collect()
}

fn described(recording: &Recording) -> Vec<String> {
    recording
        .channels
        .iter()
        .map(|c| format!("{} {} {}", c.info().name, c.rate(), c.info().unit))
        .collect()
}

fn ramp(name: &'static str, unit: &'static str, top: f64, length: i16) -> EdfSignal {
    EdfSignal { name, unit, top, values: (0..length).collect() }
}

#[test]
fn edf_keeps_each_rate_and_gives_volts_and_distinct_names() {
    let signals = [
        ramp("EEG", "uV", 1000.0, 8),
        ramp("dummy", "", 0.0, 2),
        ramp("EEG", "mV", 1.0, 8),
        ramp("SpO2", "%", 100.0, 2),
    ];
    let mut bytes = edf(&signals, &[0, 1], &[(0.5, 1.25, "Anfall ü")]);
    for count in [b"2 ", b"-1"] {
        bytes[236..238].copy_from_slice(count);
        let recording = open("a.EDF", bytes.clone(), None).unwrap();
        assert_eq!(described(&recording), ["EEG 4 V", "EEG-2 4 V", "SpO2 1 %"]);
        let microvolts = samples(&recording)[..2].concat().into_iter().map(|volts| volts * 1e6);
        assert_close("µV", microvolts, (0..16).map(|n| f64::from(n % 8)), 1e-9);
        assert_eq!(
            recording.annotations,
            [Annotation { onset: 0.5, duration: 1.25, text: "Anfall ü".into() }]
        );
        assert!(recording.notes[0].contains("`dummy`"));
    }
}

#[test]
fn edf_gaps_and_annotation_only_files_load() {
    let gappy =
        open("a.edf", edf(&[ramp("Cz", "uV", 9.0, 16)], &[0, 1, 10, 11], &[]), None).unwrap();
    assert_eq!(
        gappy.pieces,
        [Piece { start: 0.0, offset: 0.0 }, Piece { start: 10.0, offset: 2.0 }]
    );
    let stages =
        open("h.edf", edf(&[], &[0], &[(0.0, 30.0, "W"), (30.0, 60.0, "N1")]), None).unwrap();
    assert!(stages.channels.is_empty() && stages.annotations[1].duration == 60.0);
}

#[test]
fn edf_that_claims_too_much_is_refused() {
    let bytes = edf(&[ramp("Cz", "uV", 9.0, 16)], &[0, 1], &[]);
    for (at, claim, expected) in [
        (236, "99999999", "cut off"),
        (252, "9999", "limit is 1024"),
        (244, "0       ", "no duration"),
    ] {
        let mut bytes = bytes.clone();
        bytes[at..at + claim.len()].copy_from_slice(claim.as_bytes());
        assert!(open("a.edf", bytes, None).err().unwrap().contains(expected), "{expected}");
    }
}

#[test]
fn wfdb_leads_are_chosen_by_name_and_damage_is_noticed() {
    let record = |header: &str| -> Arc<dyn Bytes> {
        let data = [100i16, -200, 300, 400].iter().flat_map(|x| x.to_le_bytes()).collect();
        InMemory::with_siblings(
            ("r.hea", header.into()),
            [("r.dat", data), ("r.atr", vec![1, 5 << 2, 0, 0])],
        )
    };
    let header = "r 2 360 2\r\nr.dat 16 100 12 0 100 400 0 V5\r\nr.dat 16 200(0)/uV 12 0 -200 200 0 MLII\r\n";
    let open = |header: &str, name: &str| {
        Recording::open(record(header), Channels::Named(&[name.into()]), None)
    };
    let lead = open(header, "II|mlii").unwrap();
    assert_close("MLII", samples(&lead)[0].iter().map(|volts| volts * 1e6), [-1.0, 2.0], 1e-12);
    assert_eq!(
        lead.annotations,
        [Annotation { onset: 1.0 / 360.0, duration: 0.0, text: "V".into() }]
    );
    for (from, to, name, expected) in [
        ("", "", "V1", "V5, MLII"),
        ("400", "401", "V5", "checksum"),
        ("360 2", "360 3", "V5", "cut off"),
        ("r.dat", "../r.dat", "V5", "not beside it"),
    ] {
        assert!(
            open(&header.replace(from, to), name).err().unwrap().to_string().contains(expected),
            "{expected}"
        );
    }
}

#[test]
fn text_gives_the_same_signal_however_it_was_saved() {
    let clean = "time (s),a (mV),b,label\n0.00,1.5,-2,rest\n0.01,2.5,4,rest\n0.02,3.5,6,fist\n";
    let forms = [
        clean.into(),
        format!("\u{feff}Recorded on Monday\n\n{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t").replace("label", " Class "),
        clean.replace("(s)", "(ms)").replace("0.01", "10").replace("0.02", "20"),
        clean
            .replace("time (s),a (mV),b,label", "'Elapsed time','a','b','label'\n'seconds','mV',,"),
        format!("{clean}0.03,4."),
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        let recording = open("s.csv", form.clone(), None)
            .unwrap_or_else(|e| panic!("{e}: {}", form.escape_ascii()));
        assert_eq!(described(&recording), ["a 100 V", "b 100 "]);
        assert_close(
            "samples",
            samples(&recording).concat(),
            [0.0015, 0.0025, 0.0035, -2.0, 4.0, 6.0],
            1e-12,
        );
        let runs: Vec<_> = recording.annotations.iter().map(|a| (a.onset, &*a.text)).collect();
        assert_eq!(runs, [(0.0, "rest"), (0.02, "fist")]);
        assert_eq!(
            recording.notes.iter().any(|note| note.contains("cut short")),
            form.ends_with(b"4.")
        );
    }
}

#[test]
fn text_that_is_unclear_names_the_cause() {
    let cases = [
        ("1\n2\n3\n", None, "no sample rate"),
        ("time,x\n1,5\n2,6\n3,7\n", None, "no unit"),
        ("time,a,b\n#REF!,1,2\n0.01,3,4\n0.02,5,6\n0.03,7,8\n", None, "line 2, column 1"),
        ("oops,1.5,2\n0.01,3,4\n0.02,5,6\n0.03,7,8\n", Some(9.0), "line 1, column 1"),
        (
            "label,a,b\nx,1,2\nx,3,4\nTotal,4,6\n",
            Some(9.0),
            "line 4, column 1: this row seems to sum",
        ),
        ("1,5\n2,25\n", Some(9.0), "decimals"),
        ("a,b\n1,2\n3,4\n5,oops\n7,8\n", Some(9.0), "line 4"),
        ("a,b\n1,2\n3,4\n5,6,7\n7,8\n", Some(9.0), "3 cells"),
    ];
    for (text, rate, expected) in cases {
        assert!(open("s.txt", text, rate).err().unwrap().contains(expected), "{text}");
    }
    let uneven = open("s.txt", "time x\n1 5\n2 6\n4 7\n4 1\n5 1\n", Some(1000.0)).unwrap();
    assert!(uneven.channels[0].rate() == 1000.0 && uneven.notes[0].contains("uneven"));
}

#[test]
fn a_labs_own_columns_are_never_taken_as_channels() {
    let text = "Time (min),trial,subject,N_1,T 3,label_id,class,note\n0,1,s1,5,1,0,,\n0.001,1,s1,6,2,1,\"rest, eyes open\",ok\n0.002,1,s1,7,3,1,\"rest, eyes open\",\n";
    let recording = open("s.csv", text, None).unwrap();
    assert_eq!(Vec::from_iter(recording.channels.iter().map(|c| &*c.info().name)), ["N_1", "T 3"]);
    assert_close("rate", [recording.channels[0].rate()], [1000.0 / 60.0], 1e-9);
    assert_eq!(
        (recording.subject.as_deref(), &*recording.annotations[0].text),
        (Some("s1"), "rest, eyes open")
    );
    assert!(recording.notes[0].ends_with("trial, label_id, note"));
    assert!(
        open("s.csv", text.replace("0.002,1,s1", "0.002,1,s2"), None)
            .err()
            .unwrap()
            .contains("another subject")
    );
    assert_eq!(
        open("s.csv", "t,x,label\n0,1,a;b\n0.1,2,c\n", None).unwrap().annotations[0].text,
        "a;b"
    );
    assert!(open("s.csv", "#DIV/0!\n1\n2\n", Some(9.0)).err().unwrap().contains("#DIV"));
}

#[test]
fn a_dropout_is_a_gap_and_does_not_lower_the_rate() {
    let rows: String =
        (0..300).chain(380..500).map(|n| format!("{},{}\n", f64::from(n) / 200.0, n % 7)).collect();
    let recording = open("s.csv", format!("time,x\n{rows}"), None).unwrap();
    assert_eq!(recording.channels[0].rate(), 200.0);
    assert_close("gap", [recording.pieces[1].start, recording.pieces[1].offset], [1.9, 1.5], 1e-9);
}
