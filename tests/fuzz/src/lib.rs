//! One target for each parser. Each says whether the bytes were accepted, and must never panic.

use std::sync::Arc;

use dsp_core::Source;
use signal_io::{Bytes, Channels, InMemory, Recording};

fn read(bytes: &Arc<dyn Bytes>, rate: Option<f64>) -> bool {
    let Ok(recording) = Recording::open(bytes.clone(), Channels::Separate, rate) else {
        return false;
    };
    assert!(recording.annotations.iter().all(|note| note.onset.is_finite()));
    recording.channels.iter().all(|channel| {
        assert!(channel.rate() > 0.0 && channel.rate().is_finite());
        channel.for_each_block(&mut |block| assert!(block.iter().all(|x| x.is_finite()))).is_ok()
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
    read(&file, None) | signal_io::read_annotations(&file, &file).is_ok()
}

/// A WFDB header, signal file and annotation file, with `@@` between them.
pub fn wfdb(mut data: &[u8]) -> bool {
    let [header, signal, marks] = [(); 3].map(|()| {
        let end = data.windows(2).position(|pair| pair == b"@@").unwrap_or(data.len());
        let part = data[..end].to_vec();
        data = data.get(end + 2..).unwrap_or_default();
        part
    });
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
    signal_io::read_annotations(&file, &file).is_ok()
        | on_disk("t.csv", data, |path| {
            store::read_table::<()>(path).is_ok() | corpus::Corpus::open(path, None).is_ok()
        })
}
