//! Real clips in every container and codec, against ffmpeg's decoding of them.

use std::process::Command;

use rand::seq::SliceRandom;
use signal_io::{Channels, InMemory, Recording};

use crate::ffmpeg::{ours, theirs};

const CLIPS: usize = 50;

/// A way to save a clip, and how near to ffmpeg's decoding ours must be.
struct Form {
    /// ffmpeg's options.
    options: &'static str,
    /// Those that let it write to a pipe, unless it cannot.
    for_pipe: Option<&'static str>,
    /// The most that the difference's RMS may be, as a share of the clip's.
    error: f64,
    /// How many samples more or fewer there may be, in the padding at the end.
    padding: usize,
}

const fn form(options: &'static str, error: f64, padding: usize) -> Form {
    Form { options, for_pipe: Some(""), error, padding }
}

const fn movie(options: &'static str, error: f64, padding: usize) -> Form {
    Form { for_pipe: Some("-movflags frag_keyframe+empty_moov"), ..form(options, error, padding) }
}

const fn file_only(options: &'static str, error: f64, padding: usize) -> Form {
    Form { for_pipe: None, ..form(options, error, padding) }
}

const FORMS: [Form; 25] = [
    form("-f wav", 0.0, 0),
    form("-f wav -c:a pcm_mulaw", 0.0, 0),
    file_only("-f wav -c:a adpcm_ms", 0.02, 0),
    form("-f avi -c:a pcm_s16le", 0.0, 0),
    form("-f flac", 0.0, 0),
    file_only("-f aiff", 0.0, 0),
    file_only("-f caf", 0.0, 0),
    form("-f mp3 -q:a 5", 1e-4, 0),
    form("-f mp3 -b:a 64k -ar 44100", 1e-4, 0),
    form("-f ogg -c:a libvorbis", 1e-4, 256),
    form("-f ogg -c:a flac", 0.0, 0),
    form("-f opus -c:a libopus", 0.01, 0),
    form("-f opus -c:a libopus -b:a 16k -application voip", 0.01, 0),
    form("-f webm -c:a libopus -b:a 32k", 0.01, 0),
    form("-f webm -c:a libvorbis", 1e-4, 1024),
    form("-f matroska -c:a flac", 0.0, 0),
    form("-f matroska -c:a aac -aac_pns 0", 1e-4, 0),
    form("-f adts -c:a aac -aac_pns 0", 1e-4, 0),
    movie("-f mp4 -c:a aac -aac_pns 0", 1e-4, 1024),
    movie("-f mp4 -c:a libopus -ar 48000", 0.01, 960),
    movie("-f ipod -c:a alac", 0.0, 0),
    file_only("-f mov -c:a pcm_s16le", 0.0, 0),
    file_only("-f mov -c:a pcm_s24be", 0.0, 0),
    file_only("-f mov -c:a pcm_s24le", 0.0, 0),
    file_only("-f mov -c:a pcm_f32be", 0.0, 0),
];

impl Form {
    /// What is wrong with our decoding of the file at `path`, if anything is.
    fn fault(&self, path: &std::path::Path) -> Option<String> {
        let ours = match ours(path) {
            Ok(samples) => samples,
            Err(error) => return Some(error.to_string()),
        };
        let theirs = theirs(path, self.options.contains("opus"));
        let difference: f64 = ours.iter().zip(&theirs).map(|(a, b)| (a - b).powi(2)).sum();
        let error = (difference / dsp_core::dot(&theirs, &theirs)).sqrt();
        let agrees = error <= self.error && ours.len().abs_diff(theirs.len()) <= self.padding;
        (!agrees).then(|| format!("{} samples for {}, off by {error}", ours.len(), theirs.len()))
    }
}

#[test]
#[ignore = "needs BISPEC_DATA and ffmpeg"]
fn clips_in_every_form_decode_as_in_ffmpeg() {
    let listed = tests::data("emodb").read_dir().unwrap();
    let mut clips: Vec<_> = listed.map(|file| file.unwrap().path()).collect();
    clips.sort();
    clips.shuffle(&mut learn_core::seeded(0, 0));
    let faults = learn_core::map_jobs(CLIPS, |clip| {
        let folder = tempfile::tempdir().unwrap();
        let mut encode = Command::new("ffmpeg");
        encode.args(["-nostdin", "-v", "error", "-i"]).arg(&clips[clip]);
        let mut files = Vec::new();
        for form in &FORMS {
            // With seeking off, ffmpeg writes a file exactly as it would a pipe.
            let piped = form.for_pipe.map(|options| format!("{options} -seekable 0"));
            for how in [String::new()].into_iter().chain(piped) {
                let path = folder.path().join(format!("{}.audio", files.len()));
                encode.args(form.options.split(' ')).args(how.split_whitespace()).arg(&path);
                files.push((form, how, path));
            }
        }
        tests::output(&mut encode);
        let described = files.iter().filter_map(|(form, how, path)| {
            Some(format!("{} {how}: {}", form.options, form.fault(path)?))
        });
        Vec::from_iter(described)
    });
    assert!(faults.concat().is_empty(), "{}", faults.concat().join("\n"));
}

#[test]
#[ignore = "needs BISPEC_DATA and ffmpeg"]
fn files_that_were_cut_without_decoding_hold_what_was_kept() {
    let folder = tempfile::tempdir().unwrap();
    let convert = |options: &str| {
        let mut command = Command::new("ffmpeg");
        tests::output(
            command.args(["-nostdin", "-v", "error"]).args(options.split(' ')).current_dir(&folder),
        );
    };
    std::fs::copy(tests::data("enterface/clips/s1_an_2.avi"), folder.path().join("a.avi")).unwrap();
    convert(
        "-i a.avi -ac 1 -aac_pns 0 a.mp4 -vn -ac 1 a.ogg -vn -c:a adpcm_ima_wav -seekable 0 a.wav",
    );
    convert("-ss 0.7 -i a.mp4 -t 1 -c copy cut.mp4");
    convert("-i a.ogg -ss 0.7 -c copy cut.ogg");
    for name in ["cut.mp4", "cut.ogg"] {
        let form = form("", 1e-3, 1024);
        assert_eq!(form.fault(&folder.path().join(name)), None, "{name}");
    }
    assert!(ours(&folder.path().join("a.wav")).unwrap_err().to_string().contains("ffmpeg -i"));
}

/// What ffmpeg makes of these `options`, which name the input, as a recording.
fn made(options: &str, name: &str) -> Recording {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    tests::output(Command::new("ffmpeg").args(["-v", "error"]).args(options.split(' ')).arg(&path));
    let file = InMemory::file(name, std::fs::read(path).unwrap());
    Recording::open(file, Channels::Average, None).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_containers_stamps_and_edits_place_its_sound() {
    let times = |recording: &Recording| {
        let pieces = recording.pieces.iter().flat_map(|piece| [piece.start, piece.offset]);
        Vec::from_iter(
            pieces.chain([recording.end().unwrap()]).map(|time| (time * 10.0).round() / 10.0),
        )
    };
    // The longer one is streamed, and not held.
    for seconds in [4.0, 40.0] {
        let tone = format!("-f lavfi -i sine=440:48000:d={seconds}");
        for name in ["a.mp4", "a.webm", "a.mkv"] {
            let paused = made(&format!("{tone} -af asetpts=PTS+gte(T\\,2)*5/TB"), name);
            assert_eq!(times(&paused), [0.0, 0.0, 7.0, 2.0, seconds + 5.0], "{name}");
            let late =
                made(&format!("-f lavfi -i color=s=16x16:r=5:d=4 -itsoffset 2 {tone}"), name);
            assert_eq!(times(&late), [2.0, 0.0, seconds + 2.0], "{name}");
        }
    }
    let two = "-f lavfi -i sine=d=1 -f lavfi -i sine=d=3 -map 0 -map 1 -disposition:a:0 0 -disposition:a:1 default";
    assert_eq!(times(&made(two, "a.mp4")), [0.0, 0.0, 3.0]);
}
