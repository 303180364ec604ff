//! Reading a file as one signal, and the files for which that would hide a choice.

use std::io::{Cursor, Write};

use dsp_core::{Signal, Source};
use signal_io::{Error, MonoProblem, read_mono};
use tests::{EdfSignal, edf};

/// Saves `contents` under `name` and reads it. Any error must name the file.
fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Signal, MonoProblem> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    read_mono(&path).map_err(|error| {
        assert_eq!(error.path, path);
        assert_eq!(error.to_string(), format!("{}: {}", path.display(), error.problem));
        error.problem
    })
}

fn stereo_wav(frames: &[[f32; 2]]) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 8000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for &sample in frames.as_flattened() {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

fn ramp(name: &'static str) -> EdfSignal {
    EdfSignal { name, unit: "V", top: 1000.0, values: (0..8).collect() }
}

/// A `.npy` file of doubles.
fn npy(shape: &str, values: &[f64]) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:117}\n").bytes());
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    bytes
}

#[test]
fn audio_channels_are_averaged() {
    let signal = read("a.wav", stereo_wav(&[[0.75, 0.25], [-0.5, 0.0]])).unwrap();
    assert_eq!(signal.samples(), [0.5, -0.25]);
    assert_eq!(signal.rate(), 8000.0);
}

#[test]
fn audio_channels_that_cancel_give_the_loudest() {
    let signal = read("a.wav", stereo_wav(&[[-0.25, 0.5], [0.25, -0.5]])).unwrap();
    assert_eq!(signal.samples(), [0.5, -0.5]);
}

#[test]
fn a_biosignal_of_one_channel_is_read_at_its_rate() {
    let signal = read("a.edf", edf(&[ramp("ECG")], &[0, 1], &[])).unwrap();
    assert_eq!(signal.samples(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    assert_eq!(signal.rate(), 4.0);

    let signal = read("a.csv", "time (s),ecg\n0.00,3\n0.01,1\n0.02,2\n").unwrap();
    assert_eq!(signal.samples(), [3.0, 1.0, 2.0]);
    assert_eq!(signal.rate(), 100.0);
}

#[test]
fn several_biosignal_channels_are_refused_by_name() {
    let problem = read("a.edf", edf(&[ramp("Fp1"), ramp("Fp2")], &[0, 1], &[])).unwrap_err();
    assert!(problem.to_string().contains("2 channels (Fp1, Fp2)"), "{problem}");
    assert!(matches!(problem, MonoProblem::SeveralChannels { names } if names == ["Fp1", "Fp2"]));
}

#[test]
fn annotations_alone_are_refused() {
    let problem = read("a.edf", edf(&[], &[0], &[(0.0, 30.0, "W")])).unwrap_err();
    assert!(matches!(problem, MonoProblem::NoChannels), "{problem}");
}

#[test]
fn gaps_and_missing_samples_are_refused() {
    let problem = read("a.edf", edf(&[ramp("ECG")], &[0, 5], &[])).unwrap_err();
    assert!(matches!(problem, MonoProblem::Gap { seconds: 1.0 }), "{problem}");

    let problem = read("a.csv", "Sample rate: 4 Hz\necg\n3\n1\nNaN\n2\n").unwrap_err();
    assert!(matches!(problem, MonoProblem::MissingSamples { seconds: 0.5 }), "{problem}");
}

#[test]
fn separate_epochs_are_not_joined() {
    let mut npz = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, array) in [("x.npy", npy("(2, 1, 8)", &[0.5; 16])), ("fs.npy", npy("(1,)", &[4.0]))]
    {
        npz.start_file(name, stored).unwrap();
        npz.write_all(&array).unwrap();
    }
    let problem = read("a.npz", npz.finish().unwrap().into_inner()).unwrap_err();
    assert!(matches!(problem, MonoProblem::Epochs { count: 2 }), "{problem}");
}

#[test]
fn no_rate_is_guessed() {
    let files = [
        ("bare.txt", b"3\n1\n2\n".to_vec()),
        ("no_unit.csv", b"time,ecg\n0,3\n4,1\n8,2\n".to_vec()),
        ("array.npy", npy("(3,)", &[3.0, 1.0, 2.0])),
    ];
    for (name, contents) in files {
        let problem = read(name, contents).unwrap_err();
        assert!(matches!(problem, MonoProblem::NoRate), "{name}: {problem}");
    }
}

#[test]
fn an_unreadable_file_is_named_with_its_fault() {
    let problem = read("a.wav", "").unwrap_err();
    assert!(matches!(problem, MonoProblem::Unreadable(Error::Empty)), "{problem}");

    let error = read_mono("absent.wav").unwrap_err();
    assert!(error.to_string().starts_with("absent.wav: cannot be read"), "{error}");
    assert!(matches!(error.problem, MonoProblem::Unreadable(Error::Io(_))));
}
