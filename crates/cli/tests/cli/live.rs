//! Signals on standard input.

use std::io::{BufRead, BufReader, Write};
use std::process::{Output, Stdio};

use rand::Rng;
use serde_json::Value;

use crate::utterances::with_talk;
use crate::workspace::Workspace;

fn run_piped(here: &Workspace, arguments: &str, bytes: &[u8], piece: usize) -> Output {
    let mut command = here.command(&format!("predict model.json - --json {arguments}"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A refusal closes the pipe.
        scope.spawn(move || bytes.chunks(piece).try_for_each(|part| input.write_all(part)));
        child.wait_with_output().unwrap()
    })
}

/// The decisions of `model.json` on `bytes` that are written in pieces of this size.
#[track_caller]
pub(crate) fn piped(here: &Workspace, arguments: &str, bytes: &[u8], piece: usize) -> Vec<Value> {
    let Output { status, stdout, stderr } = run_piped(here, arguments, bytes, piece);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

#[track_caller]
pub(crate) fn is_refused(here: &Workspace, arguments: &str, bytes: &[u8], phrase: &str) {
    let Output { status, stderr, .. } = run_piped(here, arguments, bytes, 4096);
    let message = String::from_utf8_lossy(&stderr);
    assert!(!status.success() && message.contains(phrase), "{message}");
}

/// The same times and labels, and probabilities within the `tolerance`.
#[track_caller]
pub(crate) fn assert_same(live: &[Value], file: &Value, tolerance: f64) {
    let file = file.as_array().unwrap();
    let key = |row: &Value| ["start", "end", "label"].map(|name| row[name].clone());
    assert!(!file.is_empty());
    assert_eq!(Vec::from_iter(live.iter().map(key)), Vec::from_iter(file.iter().map(key)));
    for (ours, theirs) in live.iter().zip(file) {
        let chosen =
            |row: &Value| row["probabilities"][row["label"].as_str().unwrap()].as_f64().unwrap();
        assert!((chosen(ours) - chosen(theirs)).abs() <= tolerance, "{ours} {theirs}");
    }
}

/// A header and 24 s of rows at `rate`. Every 4 s, the stronger of two channels changes.
fn muscle(seed: u64, rate: usize) -> Vec<String> {
    let mut rng = learn_core::seeded(seed, 0);
    let row = |index: usize| {
        let (label, gains) = [("left", [1.0, 0.3]), ("right", [0.3, 1.0])][index / (4 * rate) % 2];
        let [a, b] = gains.map(|gain| gain * rng.gen_range(-1.0..1.0));
        format!("{},{a:.4},{b:.4},{label}\n", index as f64 / rate as f64)
    };
    ["time (s),inner,outer,label\n".into()].into_iter().chain((0..24 * rate).map(row)).collect()
}

/// With a model of this `recipe`, at 250 Hz.
fn trained(recipe: &str) -> Workspace {
    let here = Workspace::new();
    for person in 0..4 {
        here.write(&format!("people/p{person}.csv"), muscle(person, 250).concat());
    }
    here.write("recipe.toml", recipe);
    here.ok("train people --recipe recipe.toml -o model.json");
    here
}

const WINDOWS: &str =
    "features = [{ kind = 'emg' }]\nsegments = { kind = 'windows', seconds = 0.5, step = 0.25 }\n";

fn of_file(here: &Workspace, rows: &[String]) -> Value {
    here.write("new.csv", rows.concat());
    here.json("predict model.json new.csv")
}

#[test]
fn rows_in_pieces_of_any_size_give_the_files_decisions_across_gaps() {
    let here = trained(WINDOWS);
    let mut rows = muscle(9, 250);
    // A missing sample, a jump of the clock, and two seconds of a lead that is off.
    rows[1000] = "3.996,,0.1,left\n".into();
    for index in 4000..4500 {
        rows[1 + index] = format!("{},0.5,0.5,left\n", index as f64 / 250.0);
    }
    rows.drain(2601..2901);
    let file = of_file(&here, &rows);
    for piece in [1, 97, 1 << 20] {
        assert_same(&piped(&here, "", rows.concat().as_bytes(), piece), &file, 1e-9);
    }
    let old_endings = rows.concat().replace('\n', "\r\n");
    assert_same(&piped(&here, "", old_endings.as_bytes(), 31), &file, 1e-9);
}

#[test]
fn a_window_is_decided_as_soon_as_its_last_row_has_come() {
    let here = trained(WINDOWS);
    let mut command = here.command("predict model.json -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(muscle(9, 250)[..=250].concat().as_bytes()).unwrap();
    // The input stays open, so these can only come if nothing waits for more.
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let last = lines.take(3).last().unwrap().unwrap();
    assert!(last.contains("1.00 s  left") && last.ends_with('%'), "{last}");
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn bare_rows_and_raw_samples_are_the_models_channels_in_order() {
    let here = trained(WINDOWS);
    let rows = muscle(9, 250);
    let file = of_file(&here, &rows);
    let cells =
        Vec::from_iter(rows[1..].iter().map(|row| Vec::from_iter(row.split(',').skip(1).take(2))));
    // A port that is opened in the middle of a row.
    let bare =
        String::from("731\n") + &String::from_iter(cells.iter().map(|row| row.join(" ") + "\n"));
    assert_same(&piped(&here, "--rate 250", bare.as_bytes(), 50), &file, 1e-9);
    let raw = Vec::from_iter(
        cells.concat().iter().flat_map(|cell| cell.parse::<f64>().unwrap().to_le_bytes()),
    );
    assert_same(&piped(&here, "--rate 250 --pcm f64le:2", &raw, 13), &file, 1e-9);

    is_refused(&here, "", bare.as_bytes(), "--rate");
    is_refused(&here, "--rate 250", &raw, "--pcm");
    is_refused(&here, "--rate 100 --pcm f64le:2", &raw, "below the working rate");
    is_refused(
        &here,
        "--rate 250 --pcm f64le:3",
        &raw,
        "3 unnamed channels, and the model needs 2",
    );
    is_refused(&here, "--episodes", &raw, "a live signal cannot go with merging episodes");
    let in_other_unit =
        String::from_iter(cells.iter().map(|row| format!("{}e6 {}e6\n", row[0], row[1])));
    is_refused(&here, "--rate 250", in_other_unit.as_bytes(), "another unit");
}

#[test]
fn filters_resampling_and_context_look_a_bounded_way_ahead() {
    let steps = "prepare = [{ kind = 'filter', low = 10 }, { kind = 'notch' }]\n\
                 context = [{ kind = 'rolling', before = 1, after = 0.5 }]\n";
    let here = trained(&format!("{WINDOWS}{steps}"));
    let delay = here.json("info model.json")["live"]["delay"].as_f64().unwrap();
    assert!((1.2..1.5).contains(&delay), "{delay}");
    for rate in [250, 360] {
        let rows = muscle(9, rate);
        let live = piped(&here, "", rows.concat().as_bytes(), 1 << 20);
        assert_same(&live, &of_file(&here, &rows), 0.1);
        assert_eq!(live, piped(&here, "", rows.concat().as_bytes(), 211));
    }
}

#[test]
fn smoothing_waits_for_a_few_windows() {
    let here = trained(&format!("smoothing = 1\n{WINDOWS}"));
    assert_eq!(here.json("info model.json")["live"]["delay"], 0.75);
    let rows = muscle(9, 250);
    assert_same(&piped(&here, "", rows.concat().as_bytes(), 999), &of_file(&here, &rows), 0.05);
}

#[test]
fn a_garbled_row_is_a_gap() {
    let here = trained(WINDOWS);
    let mut rows = muscle(9, 250);
    rows[3000] = "11.996,,,left\n".into();
    let file = of_file(&here, &rows);
    let [before, after] = [&rows[..3000], &rows[3001..]].map(<[String]>::concat);
    for garbled in [&b"11.996,0.3\n"[..], b"11.996,0.\xff\0,1,left\n", b"11.996,1,2,left,5,6\n"] {
        let bytes = [before.as_bytes(), garbled, after.as_bytes()].concat();
        assert_same(&piped(&here, "", &bytes, 999), &file, 1e-9);
    }
}

#[test]
fn a_model_that_needs_a_whole_recording_is_refused_by_its_step() {
    let here = trained(&format!("{WINDOWS}context = [{{ kind = 'recording' }}]"));
    is_refused(&here, "", b"", "the context `recording`");
    assert!(here.ok("info model.json").contains("cannot run live"));
}

#[test]
fn piped_audio_gives_the_files_utterances() {
    let here = with_talk();
    let file = here.json("predict model.json talk.wav");
    let mut wav = std::fs::read(here.path("talk.wav")).unwrap();
    assert_same(&piped(&here, "", &wav, 333), &file, 1e-9);
    is_refused(&here, "", &[&wav[..], &wav].concat(), "one WAV file at a time");

    // A recorder cannot know how long it will run.
    let size = wav.windows(4).position(|tag| tag == b"data").unwrap() + 4;
    wav[size..size + 4].copy_from_slice(&0x8000_0000u32.to_le_bytes());
    assert_same(&piped(&here, "", &wav, 1 << 20), &file, 1e-9);
    let samples = wav[size + 4..].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let cancelling =
        Vec::from_iter(samples.flat_map(|sample| [sample, -sample]).flat_map(f32::to_le_bytes));
    let late = piped(&here, "--pcm f32le:2 --rate 8000", &cancelling, 4096);
    assert_eq!(late.last().unwrap()["label"], "high");
}

#[test]
fn a_boards_clock_and_its_start_up_are_not_taken_for_signal() {
    let here = trained(WINDOWS);
    let mut rows = muscle(9, 250);
    rows.drain(2601..2901);
    let file = of_file(&here, &rows);
    let in_milliseconds = |row: &String| {
        let cells = Vec::from_iter(row.split(','));
        format!("{:.0},{},{}\r\n", 1000.0 * cells[0].parse::<f64>().unwrap(), cells[1], cells[2])
    };
    let mut rows = Vec::from_iter(rows[1..].iter().map(in_milliseconds));

    let named = format!("millis,inner,outer\r\n{}", rows.concat());
    assert_same(&piped(&here, "", named.as_bytes(), 64), &file, 1e-9);
    let noisy = [b"ets\r\n\x00\xf0\x8c\xe2\r\n", rows.concat().as_bytes()].concat();
    assert_same(&piped(&here, "--rate 250", &noisy, 64), &file, 1e-9);
    let mut garbled = rows.clone();
    garbled[50] = "2?0,0.1,0.2\r\n".into();
    let decisions = piped(&here, "--rate 250", garbled.concat().as_bytes(), 64);
    assert!(decisions[0]["start"].as_f64() > Some(0.2) && decisions.len() > 80, "{decisions:?}");
    // The first row is left over from before the board's reset.
    rows[0].insert_str(0, "88");
    assert_same(&piped(&here, "--rate 250", rows.concat().as_bytes(), 64), &file, 1e-9);
}

#[test]
fn a_stuck_channel_costs_a_stream_and_a_file_the_same_decisions() {
    let here = trained(WINDOWS);
    // It is never connected, is connected late, comes off for a while, and comes off for good.
    for (stuck, expected) in
        [(0..6000, 95), (0..2000, 95), (100..6000, 95), (2000..3000, 78), (1000..6000, 15)]
    {
        let mut rows = muscle(9, 250);
        for row in &mut rows[1..][stuck.clone()] {
            let mut cells = Vec::from_iter(row.split(','));
            cells[2] = "0";
            *row = cells.join(",");
        }
        let live = piped(&here, "", rows.concat().as_bytes(), 999);
        let file = of_file(&here, &rows);
        let starts = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["start"].clone()));
        assert_eq!(starts(&live), starts(file.as_array().unwrap()), "{stuck:?}");
        assert_eq!(live.len(), expected, "{stuck:?}");
    }
}
