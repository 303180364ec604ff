//! MATLAB's and NumPy's files, as SciPy and NumPy write them.

use std::sync::Arc;

use signal_io::{Channels, Recording, read_header};

#[test]
#[ignore = "needs SciPy"]
fn every_layout_gives_the_same_samples() {
    let folder = tempfile::tempdir().unwrap();
    tests::output(tests::python("tests/peers/arrays.py").arg(folder.path()));
    let paths = Vec::from_iter(folder.path().read_dir().unwrap().map(|file| file.unwrap().path()));
    assert_eq!(paths.len(), 14);
    for path in paths {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        let bytes: Arc<dyn signal_io::Bytes> = Arc::new(path);
        let given = if name.contains("rate") { None } else { Some(50.0) };
        let recording = Recording::open(bytes.clone(), Channels::Separate, given).expect(&name);
        let signals = recording.samples.signals().unwrap();
        let values = signals.iter().flat_map(|signal| signal.samples().to_vec());
        assert!(signals.len() == 2 && values.eq((0..60).map(f64::from)), "{name}");

        let header = read_header(&bytes, given).unwrap();
        assert_eq!(header.channels[0].rate, 50.0, "{name}");
        assert_eq!(read_header(&bytes, Some(7.0)).unwrap().channels[0].rate, 7.0, "{name}");
        assert_eq!(header.names() == ["C3", "C4"], name.contains("named"), "{name}");
        assert_eq!(header.epochs.len(), if name.contains("epochs") { 3 } else { 0 }, "{name}");
        let of_epochs = header.epochs.into_iter().filter_map(|epoch| epoch.label);
        let labels = String::from_iter(
            of_epochs.chain(recording.annotations.into_iter().map(|annotation| annotation.text)),
        );
        assert_eq!(labels, if name.contains("labelled") { "121" } else { "" }, "{name}");
    }
}
