//! Choosing parts of files: spans of time, epochs and channels.

use rand::Rng;
use tests::{EdfSignal, edf};

use crate::workspace::{Workspace, buzz, codes};

#[test]
fn a_span_is_predicted_as_a_part_of_its_file() {
    let here = Workspace::new();
    let talk = Vec::from_iter((0..15).flat_map(|take| buzz(100.0 + f64::from(take), take, 8000)));
    here.wav("talk.wav", 8000, &talk);
    here.write("list.csv", "file,start,end,emotion\ntalk.wav,3,4.5,a\ntalk.wav,1.5,2.5,b\n");
    here.ok("train list.csv --features time -o m.json");
    let first = &here.json("predict m.json list.csv")[0];
    assert!(first["recording"] == "talk.wav" && first["start"] == 3.0 && first["end"] == 4.5);
}

#[test]
fn a_models_channels_are_matched_or_named() {
    let here = Workspace::new();
    let labels = [(0.0, 30.0, "a"), (30.0, 30.0, "b")];
    let mut rng = learn_core::seeded(0, 0);
    let noise = Vec::from_iter((0..6000).map(|_| rng.gen_range(-500..500)));
    let write = |name: &str, channels: &[&'static str]| {
        let named = |&name| EdfSignal { name, unit: "uV", top: 100.0, values: noise.clone() };
        let signals = Vec::from_iter(channels.iter().map(named));
        here.write(name, edf(&signals, &Vec::from_iter(0..60), &labels));
    };
    write("all.edf", &["EEG C3", "EEG C4", "EOG"]);
    here.ok("train all.edf --recipe eeg --channels C3 -o m.json");
    let expected = here.json("predict m.json all.edf")[0]["probabilities"].clone();
    for (channels, options) in [
        (&["Fz", "EEG C3-REF"][..], ""),
        (&["Fz..", "C3.."], ""),
        (&["whatever"], ""),
        (&["Fz", "A7"], "--channels C3=A7"),
        (&["Fz", "A7"], "--channels A7"),
    ] {
        write("new.edf", channels);
        assert_eq!(
            here.json(&format!("predict m.json new.edf {options}"))[0]["probabilities"],
            expected
        );
    }
    here.fails("predict m.json new.edf", 1, &["no channel `C3`", "--channels"]);
}

#[test]
fn a_table_with_missing_values_names_the_step_that_fills_them() {
    let here = Workspace::new();
    let row = |n: usize| {
        let pitch = ["", "NaN", "--undefined--"]
            .get(n % 11)
            .map_or((n % 2 * 9 + n % 5).to_string(), |&cell| cell.into());
        format!("{},{pitch},{}\n", n % 2, (n * n % 7) as f64 + n as f64 / 100.0)
    };
    here.write("t.csv", "label,pitch,other\n".to_owned() + &String::from_iter((0..66).map(row)));
    here.fails("evaluate t.csv", 1, &["t.csv", "line 2, column 2 (pitch)", "--reduce impute"]);
    let result = here.json("evaluate t.csv --reduce impute --report r.html");
    assert!(result["uar"].as_f64() > Some(0.75) && codes(&result).contains(&"missing-values"));
    here.ok("cluster t.csv --reduce impute");
    here.ok("train t.csv --reduce impute -o m.json");
    assert_eq!(here.json("predict m.json t.csv").as_array().unwrap().len(), 66);
}

#[test]
fn a_format_that_is_not_read_is_refused_by_name_in_one_line() {
    let here = Workspace::new();
    let binary = Vec::from_iter((0..2000u32).map(|n| (n * n % 23) as u8));
    for (name, phrase) in
        [("a.fif", "mne.io.read_raw"), ("a.gdf", "GDF"), ("a.bin", "binary"), ("a.csv", "binary")]
    {
        here.write(name, &binary);
        let message =
            String::from_utf8(here.command(&format!("evaluate {name}")).output().unwrap().stderr)
                .unwrap();
        assert!(message.contains(phrase) && !message.contains("Excel"), "{message}");
    }
    for number in 0..30 {
        here.write(&format!("in/{}/{number}.fif", number % 2), &binary);
    }
    let message = String::from_utf8(here.command("evaluate in").output().unwrap().stderr).unwrap();
    assert_eq!(message.matches("FIF").count(), 1, "{message}");
}
