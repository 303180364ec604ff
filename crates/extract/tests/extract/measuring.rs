//! What a row depends on, and what it does not.

use extract::Options;
use rand::Rng;
use tests::{Scratch, buzz};

use crate::common::{
    assert_refused, at_rate, built_in, measure, on_threads, open, open_with, parsed, values,
    with_features,
};

#[test]
fn order_neighbours_and_threads_change_no_row() {
    let here = Scratch::with_voices();
    let extracted = |name: &str, threads: usize| {
        let extract = || open(&here, name).dataset(&built_in("paper-voiced")).unwrap();
        on_threads(threads, extract).save(here.path("t.csv")).unwrap();
        here.read("t.csv")
    };
    let all = extracted("voices", 1);
    assert!(all.starts_with(
        "id,label,subject,amp,g1,g2,g3,g4,e1,e2,e3,t1,t2,t3,t4,t5\nhigh/s1_1.wav,high,s1,"
    ));

    let some: Vec<&str> = [20, 3, 17, 1, 9].map(|row| all.lines().nth(row).unwrap()).to_vec();
    let listed = some.iter().map(|row| Vec::from_iter(row.split(',').take(3)).join(",") + "\n");
    here.write("voices/list.csv", "path,label,subject\n".to_owned() + &listed.collect::<String>());
    assert!(extracted("voices/list.csv", 3).lines().skip(1).eq(some));
}

#[test]
fn scale_changes_only_what_it_should() {
    let here = Scratch::new();
    for (name, scale) in [("a", 1.0), ("b", 1e-6), ("c", 1e6)] {
        let samples: Vec<f32> = buzz(150.0, 1, 8000).iter().map(|x| x * scale).collect();
        here.wav(&format!("in/{name}.wav"), 8000, &samples);
    }
    let rows = values(&open(&here, "in").dataset(&built_in("paper-voiced")).unwrap());
    for (row, cube) in [(1, 1e-18), (2, 1e18)] {
        assert!((rows[row][0] / rows[0][0] / cube - 1.0).abs() < 1e-5);
        assert!((1..8).all(|column| (rows[row][column] / rows[0][column] - 1.0).abs() < 1e-5));
    }
}

#[test]
fn the_rate_is_settled_once_and_never_raised_by_default() {
    let here = Scratch::new();
    here.wav("in/a.wav", 48_000, &buzz(150.0, 1, 48_000));
    here.wav("in/b.wav", 44_100, &buzz(150.0, 2, 44_100));
    let extract = |resample: Option<f64>, allow_upsample: bool| {
        let options = Options { resample, allow_upsample, ..Options::default() };
        open_with(&here, "in", &options).dataset(&built_in("paper-entire"))
    };
    let dataset = extract(None, false).unwrap();
    assert_eq!(dataset.rate(), Some(44_100.0));
    dataset.save(here.path("t.csv")).unwrap();
    assert!(here.read("t.csv.bispec.json").contains("\"rate\": 44100.0"));

    here.wav("in/slow.wav", 16_000, &buzz(150.0, 3, 16_000));
    assert_refused(extract(None, false), &["16000 Hz: slow.wav"]);
    assert_eq!(extract(Some(16_000.0), false).unwrap().table.ids().len(), 3);
    assert_refused(extract(Some(22_050.0), false), &["slow.wav", "upper band"]);
    assert_eq!(extract(Some(22_050.0), true).unwrap().table.ids().len(), 3);
}

#[test]
fn other_feature_sets_hear_the_audio_as_it_was_recorded() {
    let here = Scratch::with_voices();
    let voices = open(&here, "voices");
    for set in ["voice", "time"] {
        let bare = voices.dataset(&parsed(&format!("[[features]]\nkind = '{set}'"))).unwrap();
        assert_eq!(values(&measure(&voices, set)), values(&bare));
    }
}

#[test]
fn speech_features_follow_neither_gain_nor_offset() {
    let here = Scratch::new();
    let voice = buzz(150.0, 1, 16_000);
    here.wav("in/a.wav", 16_000, &voice);
    here.wav("in/b.wav", 16_000, &Vec::from_iter(voice.iter().map(|x| x / 8.0 + 0.05)));
    let rows = values(&open(&here, "in").dataset(&built_in("speech")).unwrap());
    let widest = rows[0].iter().zip(&rows[1]).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(widest < 0.02, "{widest}");
}

#[test]
fn frames_follow_the_rate_and_the_window() {
    let here = Scratch::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut gaussian = || (0..12).map(|_| rng.gen_range(-0.5..0.5)).sum::<f64>();
    here.write("noise.txt", (0..30_000).map(|_| format!("{}\n", gaussian())).collect::<String>());
    let noise = open_with(&here, "noise.txt", &at_rate(200.0));
    let whole = measure(&noise, "bicoherence");
    let position = whole.table.columns().iter().position(|name| name.ends_with("significant"));
    assert!((0.035..0.065).contains(&values(&whole)[0][position.unwrap()]));
    let windowed = noise.dataset(&with_features(built_in("emg"), "bicoherence")).unwrap();
    windowed.save(here.path("t.csv")).unwrap();
    assert!(here.read("t.csv.bispec.json").contains("0.0625"));
}

#[test]
fn settings_that_do_not_suit_the_recordings_are_refused() {
    let here = Scratch::with_voices();
    let long_frames = parsed("[[features]]\nkind = 'bispectrum'\nframe_seconds = 60");
    assert_refused(
        open(&here, "voices").dataset(&long_frames),
        &["r.toml: ", "must be 4 to 16384"],
    );

    here.write("a.txt", "1\n5\n2\n7\n3\n".repeat(200));
    let with_copies = Options { saves_copies: true, ..at_rate(200.0) };
    let room = parsed("[[features]]\nkind = 'time'\n[augment]\nkinds = ['room']");
    assert_refused(
        open_with(&here, "a.txt", &with_copies).dataset(&room),
        &["r.toml", "`room` does not suit"],
    );
}

#[test]
fn a_recipe_saved_by_notepad_is_the_built_in_one() {
    let here = Scratch::with_voices();
    let text = "\u{feff}[[features]]\r\nkind = \"bispectrum\"\r\nframes = \"voiced\"\r\n";
    here.write("r.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let saved = store::load_recipe(here.path("r.toml")).unwrap();
    let table = |recipe| open(&here, "voices").dataset(&recipe).unwrap().table;
    assert_eq!(table(saved), table(built_in("paper-voiced")));
}
