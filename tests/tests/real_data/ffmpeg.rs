//! Decoded samples against ffmpeg's.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use dsp_core::Signal;
use signal_io::{Channels, Recording};

pub(crate) fn ours(path: &Path) -> Result<Vec<f64>, signal_io::Error> {
    let recording = Recording::open(Arc::new(path.to_path_buf()), Channels::Separate, None)?;
    let channels: Vec<_> = recording.channels.iter().map(|c| Signal::collect(c).unwrap()).collect();
    let frame = |n| channels.iter().map(move |channel| channel.samples()[n]);
    Ok((0..channels[0].samples().len()).flat_map(frame).collect())
}

fn ffmpeg(input: &Path, arguments: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-i"]).arg(input).args(arguments.split_whitespace());
    command
}

/// ffmpeg's own decoder for Opus resamples speech in another way than the reference one.
pub(crate) fn theirs(path: &Path, is_opus: bool) -> Vec<f64> {
    let mut command = Command::new("ffmpeg");
    command.args(["-c:a", "libopus"].iter().filter(|_| is_opus));
    command.args(["-nostdin", "-v", "error", "-i"]).arg(path).args(["-vn", "-f", "f64le", "-"]);
    let bytes = tests::output(&mut command);
    bytes.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect()
}

#[test]
#[ignore = "needs BISPEC_DATA and ffmpeg"]
fn sample_files_match_or_are_refused_by_name() {
    let folders = ["formats/wav/hound", "formats/wav/scipy", "enterface/clips"];
    let mut matched = 0;
    for file in folders.iter().flat_map(|folder| tests::data(folder).read_dir().unwrap()) {
        let path = file.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        match ours(&path) {
            _ if !signal_io::is_recording_name(name) => {}
            Err(error) if name.contains("-be") => assert!(error.to_string().contains("RIFX")),
            // ffmpeg takes these integers for floats. The first is how ALSA's recorder writes
            // 24 bits; the second breaks the rule that they stand at the top of their 32.
            Ok(samples) if name.contains("24bit-4byte") => {
                assert_eq!(
                    samples,
                    [-96.0, 23_052.0, 8_388_607.0, -8_360_672.0].map(|x| x / 8_388_608.0)
                );
            }
            Err(error) if name.contains("24bit-4byte") => {
                assert!(error.to_string().contains("padding"))
            }
            Ok(samples) => {
                assert!(samples == theirs(&path, false), "{name}");
                matched += 1;
            }
            Err(error) => panic!("{name}: {error}"),
        }
    }
    assert!(matched >= 31, "{matched}");
}

#[test]
#[ignore = "needs BISPEC_DATA and ffmpeg"]
fn every_format_matches_and_is_refused_when_cut_off() {
    let source = tests::data("enterface/clips/s1_an_2.avi");
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("a.wav", "-c:a pcm_alaw", 0.0),
        ("b.wav", "-c:a pcm_s24le -rf64 always", 0.0),
        ("c.wav", "-c:a adpcm_ms", 1e-3),
        ("a.flac", "", 0.0),
        ("a.aiff", "", 0.0),
        ("a.avi", "-c:a pcm_u8 -ac 1", 0.0),
        ("a.mp3", "", 1e-4),
        ("a.ogg", "-c:a libvorbis", 1e-4),
        ("a.m4a", "-c:a aac -aac_pns 0", 1e-4),
        ("b.m4a", "-c:a alac -movflags +faststart", 0.0),
    ];
    for (name, arguments, tolerance) in cases {
        let path = folder.path().join(name);
        tests::output(ffmpeg(&source, arguments).arg("-vn").arg(&path));
        let ours_whole = ours(&path).unwrap();
        let theirs = theirs(&path, false);
        // Decoders differ on how much of a lossy codec's last block is padding.
        let slack = if tolerance == 0.0 { 0 } else { 2048 };
        assert!(
            ours_whole.len().abs_diff(theirs.len()) <= slack,
            "{name}: {} for {}",
            ours_whole.len(),
            theirs.len()
        );
        let gap = ours_whole.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(gap <= tolerance, "{name}: {gap}");

        let bytes = std::fs::read(&path).unwrap();
        if ["a.flac", "a.mp3", "a.ogg"].contains(&name) {
            let mut holed = bytes.clone();
            holed[bytes.len() / 2..][..2000].fill(0);
            std::fs::write(&path, holed).unwrap();
            assert!(ours(&path).is_err(), "{name} with a hole");
        }
        std::fs::write(&path, &bytes[..bytes.len() * 2 / 3]).unwrap();
        let cut = ours(&path).map(|samples| samples.len());
        assert!(matches!(cut, Err(signal_io::Error::CutOff)), "{name}: {cut:?}");
    }
    for (name, arguments, cause) in
        [("a.mov", "-c:a pcm_mulaw", "codec"), ("b.avi", "-c:a mp3", "MP3")]
    {
        let path = folder.path().join(name);
        tests::output(ffmpeg(&source, arguments).arg("-vn").arg(&path));
        let message = ours(&path).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("ffmpeg -i"), "{message}");
    }
}
