//! Real recordings, piped.

use serde_json::Value;

use crate::live::{assert_same, piped};
use crate::real_data::run;
use crate::workspace::Workspace;

/// A record's first channel.
fn first_channel(name: &str) -> Vec<f32> {
    let file = std::sync::Arc::new(tests::data(name));
    let recording = signal_io::Recording::open(file, signal_io::Channels::Separate, None).unwrap();
    recording.samples.signals().unwrap()[0].samples().iter().map(|&sample| sample as f32).collect()
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn piped_gestures_are_the_files() {
    let here = Workspace::new();
    let options = "--rate 1000 --classes 1,2,3,4,5,6";
    run(
        &here,
        &format!(
            "train @emg-gestures.zip --recipe emg --pattern {{subject}}/* {options} -o model.json"
        ),
    );
    let mut unzip = std::process::Command::new("unzip");
    let rows = tests::output(unzip.arg("-p").arg(tests::data("emg-gestures.zip")).arg("07/1_*"));
    here.write("arm.txt", &rows);
    let file = here.json("predict model.json arm.txt --rate 1000");
    for piece in [7, 1 << 16] {
        assert_same(&piped(&here, "--rate 1000", &rows, piece), &file, 1e-9);
    }
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn piped_beats_agree_with_the_files() {
    let here = Workspace::new();
    let listed = [106, 116, 201, 208, 209, 223]
        .map(|record| tests::data(&format!("mitdb/{record}.hea")).display().to_string());
    here.write("list.csv", format!("path\n{}", listed.join("\n")));
    here.ok("train list.csv --recipe ecg -o model.json");
    let mut agreeing = 0;
    let mut count = 0;
    // Noise, ventricular beats, and runs of early beats.
    for record in [105, 200, 232] {
        here.wav("ecg.wav", 360, &first_channel(&format!("mitdb/{record}.hea")));
        let live = piped(&here, "", &std::fs::read(here.path("ecg.wav")).unwrap(), 1000);
        let file = here.json("predict model.json ecg.wav");
        let time = |row: &Value| row["time"].as_f64().unwrap();
        let agrees = |beat: &&Value| {
            let near = live.get(live.partition_point(|row| time(row) < time(beat) - 0.05));
            near.is_some_and(|row| time(row) < time(beat) + 0.05 && row["label"] == beat["label"])
        };
        agreeing += file.as_array().unwrap().iter().filter(agrees).count();
        count += live.len().max(file.as_array().unwrap().len());
    }
    println!("{agreeing} of {count}");
    assert!(agreeing as f64 > 0.98 * count as f64, "{agreeing} of {count}");
}
