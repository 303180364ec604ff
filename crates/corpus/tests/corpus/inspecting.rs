//! What is found in files as clinics, archives and devices write them.

use corpus::{Corpus, Count, NO_PROGRESS, Reading, Recordings, Summary};
use tests::{EdfSignal, Scratch, buzz, edf};

#[track_caller]
fn inspect(here: &Scratch, name: &str, rate: Option<f64>) -> Summary {
    let path = here.path(name);
    assert!(!corpus::is_table(&path, rate), "{name} is taken for a feature table");
    let reading = Reading { rate, ..Reading::default() };
    let recordings = Recordings::new(Corpus::open(path, None).unwrap(), &reading).unwrap();
    recordings.inspect(&[], NO_PROGRESS).unwrap()
}

fn names(counts: &[Count]) -> Vec<&str> {
    counts.iter().map(|count| &*count.name).collect()
}

fn mentions(summary: &Summary, phrase: &str) -> bool {
    let mut texts = summary
        .findings
        .iter()
        .flat_map(|finding| finding.details.iter().chain([&finding.message]));
    texts.any(|text| text.contains(phrase))
}

fn noise(length: u32) -> impl Iterator<Item = i16> {
    (0..length).map(|n| (n * n % 997) as i16 - 500)
}

/// An EDF file with one channel at 100 Hz.
fn plain(seconds: u32, annotations: &[(f64, f64, &str)]) -> Vec<u8> {
    let values = noise(100 * seconds).collect();
    let channel = EdfSignal { name: "Cz", unit: "uV", top: 100.0, values };
    edf(&[channel], &Vec::from_iter(0..seconds), annotations)
}

/// The file with `to` written over it, starting where `from` first does.
fn replaced(mut bytes: Vec<u8>, from: &str, to: impl AsRef<[u8]>) -> Vec<u8> {
    let at = bytes.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    bytes[at..at + to.as_ref().len()].copy_from_slice(to.as_ref());
    bytes
}

/// A line of text for each sample of noise, from its number and its value.
fn rows(length: u32, row: impl Fn(usize, f64) -> String) -> String {
    noise(length).enumerate().map(|(n, x)| row(n, f64::from(x) / 499.0) + "\n").collect()
}

#[test]
fn every_record_is_read_whatever_the_count_the_ending_or_the_rounding() {
    let here = Scratch::new();
    for (name, count) in [("low.edf", "10"), ("zero.rec", "0 ")] {
        here.write(name, replaced(plain(60, &[]), "60      1", count));
        let summary = inspect(&here, name, None);
        assert_eq!(summary.seconds.as_ref().unwrap().total, 60.0);
        assert!(mentions(&summary, "all 60"));
    }
    let rounded = replaced(plain(9, &[]), "+5\x14\x14\0\0\0\0", "+5.001\x14\x14");
    here.write("rounded.edf", replaced(rounded, "EDF+C", "EDF+D"));
    assert_eq!(inspect(&here, "rounded.edf", None).findings, []);
}

#[test]
fn a_micro_sign_in_another_encoding_keeps_its_meaning() {
    let here = Scratch::new();
    for unit in [&b"\x83\xcaV"[..], b"microV", b"\xb5V", "ÂµV".as_bytes()] {
        here.write("u.edf", replaced(plain(4, &[]), "uV", unit));
        assert_eq!(names(&inspect(&here, "u.edf", None).channel_names), ["Cz (100 Hz, V)"]);
    }
}

#[test]
fn a_records_parts_and_excerpts_are_not_further_recordings() {
    let here = Scratch::new();
    let samples = Vec::from_iter(noise(400).flat_map(i16::to_le_bytes));
    for path in ["db/108", "db/109", "db/x_mitdb/x_108"] {
        let name = path.rsplit('/').next().unwrap();
        here.write(
            &format!("{path}.hea"),
            format!("{name} 1 100\n{name}.dat 16 200 16 0 0 0 0 MLII\n"),
        );
        here.write(&format!("{path}.dat"), &samples);
    }
    let summary = inspect(&here, "db", None);
    assert!(summary.recordings == 2 && mentions(&summary, "x_mitdb"));

    here.wav("sounds/a.wav", 2000, &buzz(100.0, 0, 2000));
    here.write("sounds/a.hea", "a 1 2000\na.wav 16+44 1 16 0 0 0 0 PCG\n");
    assert_eq!(inspect(&here, "sounds", None).recordings, 1);

    here.write("db/REFERENCE.csv", "108,N\n109,A\n");
    assert_eq!(names(&inspect(&here, "db/REFERENCE.csv", None).classes), ["A", "N"]);
}

#[test]
fn clocks_counters_markers_and_remarks_are_no_channels() {
    let arrival = |n: usize| 1.7e9 + (n / 120) as f64 * 0.48 + (n % 120) as f64 * 2e-5;
    let bursts = rows(15_000, |n, x| format!("{}, {x}, {:.6}", n % 256, arrival(n)));
    let dated = rows(15_000, |n, x| {
        let time = format!("2024-01-01 10:00:{:06.3}", n as f64 / 250.0);
        let remark = if n % 700 == 699 { format!("\n{time},,,/blink") } else { String::new() };
        format!("{time},{x},90.0{remark}")
    });
    let marked = rows(15_000, |n, x| format!("{:.3},{x},{}", 1.6e9 + n as f64 / 250.0, n % 2));
    let here = Scratch::new();
    for text in [
        format!("%Sample Rate = 250 Hz\nSample Index, Cz, Timestamp\n{bursts}"),
        format!("package, Cz, received\n{bursts}"),
        format!("TimeStamp,Cz,Battery,Elements\n{dated}"),
        format!("timestamps,Cz,Marker0\n{marked}"),
    ] {
        here.write("in/a.csv", &text);
        for rate in [None, Some(250.0)] {
            let summary = inspect(&here, "in", rate);
            assert_eq!(names(&summary.channel_names), ["Cz (250 Hz)"], "{text:.90}");
            assert_eq!(summary.seconds.as_ref().unwrap().total, 60.0);
            assert!(!mentions(&summary, "gaps"), "{text:.90}");
        }
    }
}

#[test]
fn laboratory_programs_exports_give_their_channels() {
    let pairs = |unit: f64| rows(500, |n, x| format!("{}\t{x}\t{}", n as f64 / 250.0 / unit, -x));
    let here = Scratch::new();
    for text in [
        format!("Interval=\t0.004 s\nChannelTitle=\tCH1\tCH2\nRange=\t10 V\t2 mV\n{}", pairs(1.0)),
        format!(
            "a.acq\n4 msec/sample\n2 channels\nECG\nmV\nEMG\nmV\nmin\tCH1\tCH2\n\t500\t500\n{}",
            pairs(60.0)
        ),
        format!("Frequency: 50 Hz\ntime\tCH1\tCH2\n{}", pairs(1.0)),
    ] {
        here.write("a.txt", &text);
        let summary = inspect(&here, "a.txt", None);
        assert_eq!(names(&summary.channel_names), ["CH1 (250 Hz)", "CH2 (250 Hz)"], "{text:.60}");
        assert_eq!(summary.seconds.as_ref().unwrap().total, 2.0);
    }
}
