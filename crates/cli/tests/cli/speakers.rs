use serde_json::json;

use crate::workspace::{Workspace, buzz, codes};

/// Each speaker's own offset dwarfs the difference between the classes.
fn table(speakers: std::ops::Range<usize>, named: bool) -> String {
    let row = |i: usize| {
        let speaker = if named { format!("s{}", i / 8) } else { String::new() };
        let x = (i / 8 * 10 + i % 2) as f64 + (i * i % 7) as f64 / 50.0;
        format!("r{i},{},{speaker},{x}\n", ["a", "b"][i % 2])
    };
    "id,label,subject,x\n".to_owned()
        + &(speakers.start * 8..speakers.end * 8).map(row).collect::<String>()
}

#[test]
fn per_speaker_normalisation_is_off_by_default_and_always_declared() {
    let here = Workspace::new();
    here.write("t.csv", table(0..6, true));
    let plain = here.json("evaluate t.csv");
    assert!(
        plain["normalise"] == "none"
            && plain["uar"].as_f64() < Some(0.7)
            && !codes(&plain).contains(&"per-speaker")
    );
    let normalised = here.json("evaluate t.csv --normalise per-speaker --report r.html");
    assert!(
        normalised["normalise"] == "per-speaker"
            && normalised["uar"] == 1.0
            && codes(&normalised).contains(&"per-speaker")
    );
    assert!(here.read("r.html").contains("normalised per speaker"));

    assert!(
        here.ok("train t.csv --normalise per-speaker -o m.json")
            .contains("Per-speaker normalisation is on")
    );
    here.write("new.csv", table(9..10, false));
    here.fails("predict m.json new.csv", 1, &["at least 8 recordings", "--one-speaker"]);
    let predictions = here.json("predict m.json new.csv --one-speaker");
    assert_eq!(
        predictions
            .as_array()
            .unwrap()
            .iter()
            .map(|p| p["label"].as_str().unwrap())
            .collect::<String>(),
        "abababab"
    );
    let windows: String = (0..20).map(|i| format!("\"r#t={i},{}\",s,{i}\n", i + 5)).collect();
    here.write("windows.csv", format!("id,subject,x\n{windows}"));
    here.fails("predict m.json windows.csv", 1, &["subject s has only 4"]);
    here.write("few.csv", "id,subject,x\nr,s,1\n");
    here.fails("predict m.json few.csv", 1, &["subject s has only 1"]);
}

#[test]
fn one_corpus_is_tested_on_another_over_their_shared_classes() {
    let here = Workspace::with_voices();
    for (class, pitch) in [("High", 250.0), ("low", 120.0), ("other", 180.0)] {
        (1..4).for_each(|take| {
            here.wav(&format!("new/{class}/s1_{take}.wav"), 16_000, &buzz(pitch, take, 16_000))
        });
    }
    let command = "evaluate voices --test new --features spectral --classifier tree,knn";
    let result = here.json(&format!("{command} --predictions p.csv"));
    assert_eq!(
        (&result["confusion"], &result["cv"], &result["rate"]),
        (&json!([[3, 0], [0, 3]]), &json!("test:new"), &json!(8000.0))
    );
    assert!(
        result["findings"].to_string().contains("left out: other")
            && here.read("p.csv").contains("\nnew/High/s1_1.wav,high,high")
    );
    assert!(
        here.ok(&format!("{command} --pattern {{label}}/{{subject}}_*")).contains("same people")
    );
    here.fails("evaluate new --test voices", 1, &["upper band"]);
    here.fails("evaluate voices --test new --cv loso", 2, &["--cv"]);
    here.write("apart.csv", "path,label\nnew/low/s1_1.wav,x\nnew/low/s1_2.wav,low\n");
    here.fails("evaluate voices --test apart.csv", 1, &["fewer than two classes"]);
}

#[test]
fn a_test_speaker_is_normalised_before_any_label_is_looked_at() {
    let here = Workspace::new();
    here.write("t.csv", table(0..6, true));
    // Beside the rows of a third class, both of the others lie below the speaker's mean.
    here.write("other.csv", table(9..10, true) + "z1,c,s9,99\nz2,c,s9,98\n");
    assert_eq!(
        here.json("evaluate t.csv --test other.csv --normalise per-speaker")["confusion"],
        json!([[4, 0], [4, 0]])
    );
    here.fails("evaluate t.csv --test t.csv", 1, &["copy of every training row"]);
}

#[test]
fn quieter_copies_in_the_test_corpus_are_noticed() {
    let here = Workspace::new();
    for (take, (folder, gain)) in (0..24).flat_map(|take| [(take, ("a", 1.0)), (take, ("b", 0.99))])
    {
        let samples: Vec<f32> =
            buzz(100.0 + 7.0 * f64::from(take), take, 8000).iter().map(|x| x * gain).collect();
        here.wav(&format!("{folder}/{}/{take}.wav", ["x", "y"][take as usize % 2]), 8000, &samples);
    }
    here.fails("evaluate a --test b", 1, &["a copy of every training row"]);
    for take in 0..8 {
        std::fs::remove_file(here.path(&format!("b/{}/{take}.wav", ["x", "y"][take % 2]))).unwrap();
    }
    assert!(codes(&here.json("evaluate a --test b")).contains(&"near-duplicates"));
}

#[test]
#[ignore = "downloads openai/whisper-tiny"]
fn a_model_records_its_encoder_and_refuses_other_weights() {
    let here = Workspace::with_voices();
    here.ok("train voices --features whisper:model=openai/whisper-tiny,layers=[2] --resample 16000 --allow-upsample -o m.json");
    here.wav("new.wav", 16_000, &buzz(265.0, 9, 16_000));
    assert_eq!(here.json("predict m.json new.wav")[0]["label"], "high");
    assert!(here.read("m.json").contains("openai/whisper-tiny"));
    here.write("other.json", here.read("m.json").replace("blake3:", "blake3:0"));
    here.fails("predict other.json new.wav", 1, &["not those that the model was trained with"]);
    here.fails("predict m.json new.wav --weights voices", 1, &["config.json"]);
}
