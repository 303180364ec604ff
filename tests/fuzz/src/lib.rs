//! One target for each parser. Each says whether the bytes were accepted, and must never panic.

use std::sync::Arc;

use dsp_core::Source;
use signal_io::{Arrival, Bytes, Channels, InMemory, Pipe, Recording};

fn read(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> bool {
    let Ok(recording) = Recording::open(bytes.clone(), Channels::Separate, rate) else {
        return false;
    };
    assert!(recording.annotations.iter().all(|note| note.onset.is_finite()));
    assert!(recording.pieces.iter().all(|piece| piece.start.is_finite()));
    recording.channels.iter().all(|channel| {
        assert!(channel.rate() > 0.0 && channel.rate().is_finite());
        channel.for_each_block(&mut |block| assert!(block.iter().all(|x| x.is_finite()))).is_ok()
    })
}

/// As the annotations of a short recording that has a start.
fn annotations(file: &Arc<dyn Bytes>) -> bool {
    let signal = InMemory::file("a.csv", b"1700000000\n0.01\n1\n2\n3\n4\n5\n".into());
    let mut recording = Recording::open(signal, Channels::Separate, None).expect("a recording");
    recording.annotate(file).is_ok()
}

/// The parts of `data` between each `@@` and the next.
fn parts<const N: usize>(mut data: &[u8]) -> [Vec<u8>; N] {
    [(); N].map(|()| {
        let end = data.windows(2).position(|pair| pair == b"@@").unwrap_or(data.len());
        let part = data[..end].to_vec();
        data = data.get(end + 2..).unwrap_or_default();
        part
    })
}

fn on_disk(name: &str, data: &[u8], read: impl FnOnce(&std::path::Path) -> bool) -> bool {
    let folder = tempfile::tempdir().expect("a scratch folder");
    std::fs::write(folder.path().join(name), data).expect("room for the input");
    read(&folder.path().join(name))
}

/// WAV, RF64 and AVI. The other audio formats are Symphonia's to fuzz.
pub fn audio(data: &[u8]) -> bool {
    (data.starts_with(b"RIFF") || data.starts_with(b"RF64"))
        && read(&InMemory::file("a.wav", data.into()), None)
}

/// EDF and BDF, as a recording and as a hypnogram.
pub fn edf(data: &[u8]) -> bool {
    let file = InMemory::file("a.edf", data.into());
    read(&file, None) | annotations(&file)
}

/// A WFDB header, signal file and annotation file, with `@@` between them.
pub fn wfdb(data: &[u8]) -> bool {
    let [header, signal, marks] = parts(data);
    read(&InMemory::with_siblings(("r.hea", header), [("r.dat", signal), ("r.atr", marks)]), None)
}

/// A signal as text, with and without a stated rate.
pub fn text(data: &[u8]) -> bool {
    let file = InMemory::file("a.csv", data.into());
    read(&file, None) | read(&file, Some(100.0))
}

/// A signal as a NumPy array.
pub fn npy(data: &[u8]) -> bool {
    data.starts_with(b"\x93NUMPY") && read(&InMemory::file("a.npy", data.into()), Some(100.0))
}

/// A feature table in ARFF.
pub fn arff(data: &[u8]) -> bool {
    on_disk("t.arff", data, |path| store::read_table::<()>(path).is_ok())
}

/// Delimited text, as a feature table, a manifest and a table of annotations.
pub fn sheet(data: &[u8]) -> bool {
    let file = InMemory::file("t.csv", data.into());
    annotations(&file)
        | on_disk("t.csv", data, |path| {
            store::read_table::<()>(path).is_ok() | corpus::Corpus::open(path, None).is_ok()
        })
}

/// A BrainVision header, marker file and signal file, with `@@` between them.
pub fn brainvision(data: &[u8]) -> bool {
    let [header, markers, signal] = parts(data);
    read(
        &InMemory::with_siblings(("r.vhdr", header), [("r.vmrk", markers), ("r.eeg", signal)]),
        None,
    )
}

/// A file of arrays, from NumPy if it starts as a zip does, and else from MATLAB.
pub fn bundle(data: &[u8]) -> bool {
    let name = if data.starts_with(b"PK") { "a.npz" } else { "a.mat" };
    read(&InMemory::file(name, data.into()), Some(100.0))
}

/// Annotations as a table or a list of stages, and as CHB-MIT's seizures.
pub fn stages(data: &[u8]) -> bool {
    annotations(&InMemory::file("a.txt", data.into()))
        | annotations(&InMemory::file("a.seizures", data.into()))
}

/// MP4 with its edit list, and Opus in it, in Ogg and in WebM.
pub fn container(data: &[u8]) -> bool {
    let is_container =
        data.starts_with(b"OggS") || data.starts_with(b"\x1aE") || data.get(4..8) == Some(b"ftyp");
    is_container && read(&InMemory::file("a.mp4", data.into()), None)
}

/// EEGLAB's file of samples and its dataset, with `@@` between them.
pub fn eeglab(data: &[u8]) -> bool {
    let [samples, dataset] = parts(data);
    read(&InMemory::with_siblings(("r.set", dataset), [("r.fdt", samples)]), None)
}

/// BIDS's table of channels, for a short recording.
pub fn sidecar(data: &[u8]) -> bool {
    let signal = ("sub-1_eeg.csv", b"C3,C4,x\n1,2,0\n4,3,1\n2,9,0\n".to_vec());
    read(&InMemory::with_siblings(signal, [("sub-1_channels.tsv", data.into())]), Some(100.0))
}

/// Praat's TextGrid.
pub fn text_grid(data: &[u8]) -> bool {
    annotations(&InMemory::file("a.TextGrid", data.into()))
}

/// Speakers' turns, in each of their formats.
pub fn turns(data: &[u8]) -> bool {
    let is_read = |ending| {
        signal_io::read_turns(&InMemory::file(&format!("a.{ending}"), data.into())).is_ok()
    };
    signal_io::TURN_ENDINGS.map(is_read).contains(&true)
}

/// NSRR's and Profusion's XML.
pub fn nsrr(data: &[u8]) -> bool {
    annotations(&InMemory::file("a.xml", data.into()))
}

/// Text or WAV from a pipe, with and without a stated rate.
pub fn pipe(data: &[u8]) -> bool {
    let is_read = |rate: Option<f64>| {
        let Ok(mut pipe) = Pipe::open(std::io::Cursor::new(data.to_vec()), None, rate) else {
            return false;
        };
        loop {
            match pipe.read() {
                Ok(Some(Arrival::Gap(seconds))) => assert!(seconds >= 0.0 && seconds.is_finite()),
                Ok(Some(Arrival::Frames(_))) => {}
                outcome => return outcome.is_ok(),
            }
        }
    };
    is_read(None) | is_read(Some(100.0))
}
