//! Recordings too long to hold, and parts of them.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dsp_core::{Segment, SegmentExtractor, Signal};
use signal_io::{
    Bytes, Channels, InMemory, Input, Multichannel, Recording, Spooling, open_samples,
};
use tests::{EdfSignal, edf};

/// Two channels of this many samples are more than is ever held.
const LENGTH: usize = 2_200_000;
const RATE: f64 = 1000.0;

fn value(channel: usize, n: usize) -> i16 {
    ((n * (7 + channel) + n / 1000) % 1999) as i16 - 999
}

fn interleaved() -> impl Iterator<Item = i16> {
    (0..2 * LENGTH).map(|at| value(at % 2, at / 2))
}

/// A file that counts the bytes read from it. Any other name is a WFDB signal file beside it.
struct Counted {
    name: String,
    contents: Arc<[u8]>,
    signal_file: Arc<[u8]>,
    read: Arc<AtomicUsize>,
}

struct CountingReader(Cursor<Arc<[u8]>>, Arc<AtomicUsize>);

impl Read for CountingReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out).inspect(|&count| _ = self.1.fetch_add(count, Ordering::Relaxed))
    }
}

impl Seek for CountingReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Bytes for Counted {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        let reader = CountingReader(Cursor::new(self.contents.clone()), self.read.clone());
        Ok((Box::new(reader), self.contents.len() as u64))
    }

    fn name(&self) -> String {
        self.name.clone()
    }

    fn sibling(&self, name: &str) -> Option<Arc<dyn Bytes>> {
        let contents = self.signal_file.clone();
        let file = Self {
            name: name.into(),
            contents,
            signal_file: Arc::default(),
            read: self.read.clone(),
        };
        name.ends_with(".dat").then(|| Arc::new(file) as _)
    }
}

fn npy(shape: &str, values: impl Iterator<Item = i16>) -> Vec<u8> {
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '>i2', 'fortran_order': False, 'shape': {shape}}}")
    );
    let start = [&b"\x93NUMPY\x01\x00\x76\x00"[..], header.as_bytes()].concat();
    start.into_iter().chain(values.flat_map(i16::to_be_bytes)).collect()
}

/// WFDB's format 212, in which two numbers share three bytes.
fn packed_212() -> Vec<u8> {
    let frame = |n: usize| {
        let [a, b] = [0, 1].map(|channel| value(channel, n) as u16 & 0xFFF);
        [a as u8, (a >> 8 | b >> 8 << 4) as u8, b as u8]
    };
    (0..LENGTH).flat_map(frame).collect()
}

fn wfdb_header(first_checksum: i16) -> Vec<u8> {
    format!(
        "r 2 1000 {LENGTH}\nr.dat 212 1/x 12 0 0 {first_checksum} 0 a\nr.dat 212 1/x 12 0 0 0 0 b\n"
    )
    .into()
}

/// Each format's name, contents, and any signal file.
fn files() -> Vec<(&'static str, Vec<u8>, Vec<u8>)> {
    let channel = |index: usize| (0..LENGTH).map(move |n| value(index, n));
    let signal =
        |name, index| EdfSignal { name, unit: "", top: 1000.0, values: channel(index).collect() };
    let rows: String =
        (0..LENGTH).map(|n| format!("{},{}\r\n", value(0, n), value(1, n))).collect();
    vec![
        ("a.edf", edf(&[signal("a", 0), signal("b", 1)], &Vec::from_iter(0..2200), &[]), vec![]),
        ("r.hea", wfdb_header(channel(0).fold(0, i16::wrapping_add)), packed_212()),
        ("rows.npy", npy(&format!("({LENGTH}, 2)"), interleaved()), vec![]),
        ("columns.npy", npy(&format!("(2, {LENGTH})"), channel(0).chain(channel(1))), vec![]),
        ("a.csv", format!("a,b\r\n{rows}").into(), vec![]),
    ]
}

fn holds(samples: &Multichannel, range: std::ops::Range<usize>) -> bool {
    let expected = |channel| range.clone().map(move |n| f64::from(value(channel, n)));
    let signals = samples.signals().unwrap();
    (0..2).all(|channel| signals[channel].samples().iter().copied().eq(expected(channel)))
}

#[test]
fn every_format_streams_and_a_part_costs_only_that_part() {
    for (name, contents, signal_file) in files() {
        let read = Arc::new(AtomicUsize::new(0));
        let size = contents.len() + signal_file.len();
        let bytes: Arc<dyn Bytes> = Arc::new(Counted {
            name: name.into(),
            contents: contents.into(),
            signal_file: signal_file.into(),
            read: read.clone(),
        });
        // Text cannot be skipped through, so only a part near its start is cheap.
        let first = if name.ends_with(".csv") { 1_001 } else { 2_000_001 };
        let start = first as f64 / RATE;
        let samples = open_samples(&bytes, Channels::Separate, Some(RATE)).unwrap();
        assert!(holds(&samples.part(start..start + 3.0).unwrap(), first..first + 3000), "{name}");
        assert!(read.load(Ordering::Relaxed) < size / 10, "{name}: {read:?} of {size}");

        let recording = Recording::open(bytes, Channels::Separate, Some(RATE)).unwrap();
        assert!(holds(&recording.samples, 0..LENGTH), "{name}");
        assert!(holds(&recording.samples.part(2199.5..9e9).unwrap(), 2_199_500..LENGTH), "{name}");
    }
}

#[test]
fn damage_late_in_a_long_file_is_still_found() {
    let record = InMemory::with_siblings(("r.hea", wfdb_header(1)), [("r.dat", packed_212())]);
    let recording = Recording::open(record, Channels::Separate, None);
    assert!(recording.unwrap_err().to_string().contains("checksum"));

    let text = "x\n".to_owned() + &"1.25\n".repeat(200_000) + "oops\n1\n";
    let error =
        Recording::open(InMemory::file("a.txt", text.into()), Channels::Separate, Some(RATE));
    assert!(error.unwrap_err().to_string().contains("line 200002"));
}

/// Sums each channel in a pass of its own, as feature sets do.
struct Sums;

impl SegmentExtractor for Sums {
    fn columns(&self) -> Vec<String> {
        vec!["a".into(), "b".into()]
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, dsp_core::Error> {
        let sum = |channel| Ok(Signal::collect(channel)?.samples().iter().sum());
        segment.samples.split().iter().map(|channel| sum(channel as _)).collect()
    }
}

#[test]
fn a_long_recording_that_is_measured_whole_is_read_once() {
    let contents = npy(&format!("({LENGTH}, 2)"), interleaved());
    let size = contents.len();
    let read = Arc::new(AtomicUsize::new(0));
    let bytes: Arc<dyn Bytes> = Arc::new(Counted {
        name: "rows.npy".into(),
        contents: contents.into(),
        signal_file: Arc::default(),
        read: read.clone(),
    });
    let samples = open_samples(&bytes, Channels::Separate, Some(RATE)).unwrap();
    let sums = Spooling(&Sums).extract(&Segment::new(Segment::WHOLE, samples)).unwrap();
    let expected =
        [0, 1].map(|channel| (0..LENGTH).map(|n| f64::from(value(channel, n))).sum::<f64>());
    assert_eq!(sums, expected);
    assert!(read.load(Ordering::Relaxed) < size * 11 / 10);
}
