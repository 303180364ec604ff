//! Several modalities, fused.

use rand::Rng;
use serde_json::Value;

use crate::workspace::{Workspace, codes};

const RECIPE: &str = "[modalities.left]\nfeatures = [{ kind = 'contour' }]\n\
                      [modalities.right]\nfeatures = [{ kind = 'contour' }]\n";

fn signal(columns: &[(&str, f64)], rate: u32, rng: &mut impl Rng) -> String {
    let names = Vec::from_iter(columns.iter().map(|(name, _)| *name));
    let mut text = format!("time (s),{}\n", names.join(","));
    for n in 0..4 * rate {
        text += &(f64::from(n) / f64::from(rate)).to_string();
        for (_, level) in columns {
            text += &format!(",{}", level + rng.gen_range(-1.0..1.0));
        }
        text += "\n";
    }
    text
}

/// Four classes, of which `left` tells one bit and `right` the other, at another rate.
fn study() -> Workspace {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut manifest = String::from("left,right,label,subject\n");
    for clip in 0..96 {
        let [left, right] = [clip % 2, clip / 2 % 2].map(f64::from);
        here.write(&format!("l/{clip}.csv"), signal(&[("x", 2.0 * left)], 10, &mut rng));
        here.write(&format!("r/{clip}.csv"), signal(&[("y", 2.0 * right)], 4, &mut rng));
        manifest += &format!("l/{clip}.csv,r/{clip}.csv,c{},s{}\n", clip % 4, clip / 16);
    }
    here.write("all.csv", manifest);
    here.write("two.toml", RECIPE);
    here
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_fusion_wins(result: &Value) {
    assert!(number(&result["uar"]) > 0.95, "{}", result["uar"]);
    let modalities = result["modalities"].as_array().unwrap();
    assert_eq!(modalities.len(), 2);
    for alone in modalities {
        assert!((0.3..0.7).contains(&number(&alone["uar"])), "{alone}");
        assert!(number(&alone["fusion_gain"]["interval"]["low"]) > 0.0, "{alone}");
    }
}

#[test]
fn each_fusion_beats_both_modalities_and_reloads() {
    let here = study();
    for fusion in ["product", "stacking", "concatenation"] {
        here.write("r.toml", format!("fusion = '{fusion}'\n{RECIPE}"));
        assert_fusion_wins(&here.json("evaluate all.csv --recipe r.toml"));
        here.ok("train all.csv --recipe r.toml -o m.json");
        assert!(here.ok("info m.json").contains(fusion));
        let one = here.json("predict m.json left=l/7.csv right=r/7.csv");
        assert_eq!((&one[0]["label"], &one[0]["lacking"]), (&"c3".into(), &Value::Null));
    }
    let text = here.ok("evaluate all.csv --recipe two.toml --stress --report r.html");
    assert!(text.contains("left alone") && here.read("r.html").contains("right alone"));
}

#[test]
fn labels_that_mean_nothing_score_as_chance_under_stacking() {
    let here = study();
    let mut rng = learn_core::seeded(1, 0);
    let row = |clip| format!("l/{clip}.csv,r/{clip}.csv,c{},s{}\n", rng.gen_range(0..2), clip / 16);
    here.write(
        "all.csv",
        format!("left,right,label,subject\n{}", String::from_iter((0..96).map(row))),
    );
    here.write("r.toml", format!("fusion = 'stacking'\n{RECIPE}"));
    let result = here.json("evaluate all.csv --recipe r.toml --classifier knn");
    assert!(number(&result["intervals"]["uar"]["low"]) < 0.5, "{}", result["uar"]);
}

#[test]
fn a_recording_that_lacks_a_modality_is_classified_from_the_rest() {
    let here = study();
    here.write("all.csv", here.read("all.csv").replace("l/0.csv", "").replace("r/5.csv", ""));
    here.write("r.toml", format!("fusion = 'concatenation'\n{RECIPE}"));
    let result = here.json("evaluate all.csv --recipe r.toml --report r.html");
    assert_eq!((&result["n"], &result["modalities"][0]["n"]), (&96.into(), &95.into()));
    assert!(codes(&result).contains(&"lacking-modality"));

    here.ok("train all.csv --recipe r.toml -o m.json");
    let alone = &here.json("predict m.json right=r/7.csv")[0];
    assert_eq!(alone["lacking"], serde_json::json!(["left"]));
    let chances = &alone["probabilities"];
    assert!(number(&chances["c2"]) + number(&chances["c3"]) > 0.8, "{chances}");
    for _ in 0..2 {
        here.ok("predict m.json all.csv -o p.csv");
    }
    assert_eq!(here.read("p.csv").lines().filter(|line| line.ends_with(",right")).count(), 1);

    here.write("one.toml", "features = [{ kind = 'contour' }]");
    here.fails("evaluate all.csv --recipe one.toml", 1, &["r/0.csv", "`left` cell"]);
}

#[test]
fn a_bad_or_unnamed_file_is_never_taken_for_a_lacking_one() {
    let here = study();
    here.ok("train all.csv --recipe two.toml -o m.json");
    here.fails("predict m.json l/1.csv", 1, &["`left` or `right`", "NAME=FILE"]);
    here.fails("predict m.json left=l/1.csv rihgt=r/1.csv", 1, &["rihgt", "left, right"]);
    here.fails("predict m.json left=l right=r", 1, &["manifest"]);
    here.fails("adapt m.json all.csv -o p.json", 1, &["one person"]);
    std::fs::remove_file(here.path("r/9.csv")).unwrap();
    here.fails("evaluate all.csv --recipe two.toml", 1, &["r/9.csv", "--skip-bad"]);
    let result = here.json("evaluate all.csv --recipe two.toml --skip-bad");
    assert_eq!((&result["n"], &result["skipped"][0]["id"]), (&96.into(), &"right:r/9.csv".into()));
    here.write("all.csv", here.read("all.csv").replacen("right", "rihgt", 1));
    here.fails("evaluate all.csv --recipe two.toml", 1, &["no recording has a file for `right`"]);
}

#[test]
fn tables_join_by_id_in_any_order() {
    let here = study();
    here.ok("extract all.csv --recipe two.toml -o t.csv");
    let from_recordings = here.json("evaluate all.csv --recipe two.toml");
    assert_eq!(here.json("evaluate t.csv --recipe two.toml")["uar"], from_recordings["uar"]);

    let mut rng = learn_core::seeded(0, 0);
    let mut table = |bit: u32, clips: Vec<u32>| {
        let row = |clip: u32| {
            let value = f64::from(clip >> bit & 1) + rng.gen_range(-0.3..0.3);
            format!("clip{clip},c{},s{},{value}\n", clip % 4, clip / 16)
        };
        format!("id,label,subject,x\n{}", String::from_iter(clips.into_iter().map(row)))
    };
    here.write("a.csv", table(0, (0..96).collect()));
    here.write("b.csv", table(1, (0..96).rev().collect()));
    assert_fusion_wins(&here.json("evaluate a=a.csv b=b.csv"));
    here.ok("train a=a.csv b=b.csv -o m.json");
    assert_eq!(here.json("predict m.json b=b.csv")[0]["lacking"][0], "a");

    here.write("c.csv", here.read("b.csv").replace("clip5,c1", "clip5,c2"));
    here.fails("evaluate a=a.csv b=c.csv", 1, &["label of `clip5`"]);
    here.write("c.csv", here.read("b.csv").replace("clip", "take"));
    here.fails("evaluate a=a.csv b=c.csv", 1, &["no row in common", "take95"]);
    here.write("c.csv", here.read("b.csv").replacen("id,", "clip,", 1));
    here.fails("evaluate a=a.csv b=c.csv", 1, &["`b` has no ids"]);
    here.write("c.csv", here.read("b.csv").replace("clip5,", "clip1,"));
    here.fails("evaluate a=a.csv b=c.csv", 1, &["several rows for `clip1`"]);
}

#[test]
fn channels_of_one_file_get_features_of_their_own() {
    let here = Workspace::new();
    here.write("a.csv", signal(&[("EEG", 0.0), ("ECG", 5.0)], 100, &mut learn_core::seeded(0, 0)));
    here.write(
        "r.toml",
        "[modalities.brain]\nsignal.channels = ['EEG']\nfeatures = [{ kind = 'time' }]\n\
         [modalities.heart]\nsignal.channels = ['ECG']\nfeatures = [{ kind = 'contour' }]\n",
    );
    here.ok("extract a.csv --recipe r.toml -o t.csv");
    let columns = here.columns("t.csv");
    assert_eq!(
        (&*columns[0], &*columns[10], columns.len()),
        ("brain:EEG.time.mean", "heart:ECG.contour.mean", 17)
    );
    assert!((here.values("t.csv")[0][10] - 5.0).abs() < 0.2);

    here.write("in/a.csv", here.read("a.csv"));
    here.write("in/b.csv", here.read("a.csv").replace("EEG,ECG", "Fz,II"));
    here.fails("extract in --recipe r.toml -o t.csv", 1, &["b.csv: it has no file or channel"]);
}

#[test]
fn windows_are_joined_by_their_files_clocks() {
    let here = Workspace::new();
    // As an Empatica saves them: the start, the rate, and then samples that here tell the time.
    for (name, start) in [("left", 0), ("right", 10)] {
        let samples = String::from_iter((start..60).map(|second| format!("{second}.0\n")));
        here.write(
            &format!("{name}.csv"),
            format!("{}.000000\n1.000000\n{samples}", 1_644_227_000 + start),
        );
    }
    here.write("r.toml", format!("[segments]\nkind = 'windows'\nseconds = 20\nstep = 5\n{RECIPE}"));
    here.ok("extract left=left.csv right=right.csv --recipe r.toml -o t.csv");
    let table = store::read_table::<Value>(&here.path("t.csv")).unwrap().table;
    assert_eq!(table.ids().len(), 9);
    for (row, values) in table.values().rows().into_iter().enumerate() {
        assert_eq!(values[0], 5.0 * row as f64 + 9.5);
        assert!(if row < 2 { values[7].is_nan() } else { values[7] == values[0] }, "{values}");
    }
}

#[test]
fn a_key_that_would_do_nothing_is_refused() {
    let here = Workspace::new();
    let cases = [
        (format!("features = [{{ kind = 'time' }}]\n{RECIPE}"), "`features` belongs within each"),
        (format!("classifier.kind = 'svm'\n{RECIPE}"), "`classifier` belongs"),
        (format!("{RECIPE}normalise = 'per-speaker'"), "`right`: `normalise` belongs at the top"),
        (format!("{RECIPE}like = 'speech'"), "only `file`"),
        (format!("{RECIPE}[modalities.c]\nlike = 'speach'"), "speech"),
        (format!("{RECIPE}[modalities.c]\nlike = 'wrist'"), "`modalities` belongs"),
        ("fusion = 'product'".into(), "`fusion` belongs"),
        ("[modalities.only]\nlike = 'speech'".into(), "from 2 to"),
    ];
    for (recipe, phrase) in cases {
        here.write("r.toml", recipe);
        here.fails("recipe r.toml", 1, &[phrase]);
    }
    here.write("r.toml", here.ok("recipe speech-face"));
    here.write("spelled.toml", here.ok("recipe r.toml"));
    assert_eq!(here.json("recipe spelled.toml"), here.json("recipe speech-face"));
}

#[test]
fn the_audit_looks_at_each_modality() {
    let here = study();
    let whole = here.read("all.csv");
    let clean = here.json("evaluate all.csv --recipe two.toml");
    assert_eq!(clean["trustworthy"], true);

    let without = |text: String, clip: u32| text.replace(&format!("r/{clip}.csv"), "");
    here.write("some.csv", (0..96).step_by(2).fold(whole.clone(), without));
    assert!(
        codes(&here.json("evaluate some.csv --recipe two.toml")).contains(&"label-from-missing")
    );

    here.write("twice.csv", whole.replace("r/20.csv", "r/0.csv"));
    assert!(codes(&here.json("evaluate twice.csv --recipe two.toml")).contains(&"near-duplicates"));

    for clip in 0..96 {
        let name = format!("r/{clip}.csv");
        here.write(
            &name,
            String::from_iter(here.read(&name).split_inclusive('\n').take(10 + clip % 4)),
        );
    }
    let findings = here.json("audit all.csv --recipe two.toml").to_string();
    assert!(findings.contains("For `right`: The recording's duration"), "{findings}");
}

#[test]
fn a_column_of_transcripts_is_no_modality() {
    let here = Workspace::with_voices();
    here.write("words.txt", "kids are talking\nby the door\n");
    let rows = "words.txt,voices/low/s1_1.wav,low,1.5\nwords.txt,voices/high/s1_1.wav,high,2.5\n";
    here.write("table.csv", format!("transcript,audio,label,pitch\n{rows}"));
    assert_eq!(here.json("info table.csv")["shape"], serde_json::json!([2, 1]));
    here.write("list.csv", format!("transcript,audio,label,fold\n{rows}"));
    here.ok("extract list.csv --features time -o t.csv");
    assert!(here.read("t.csv").contains("voices/low/s1_1.wav"));
}

#[test]
fn openface_s_files_share_a_rate_and_lose_their_failed_frames() {
    let here = Workspace::new();
    for frames in 45..70 {
        let mut text =
            String::from("frame, face_id, timestamp, confidence, success, AU12_r, AU12_c\n");
        for frame in 0..frames {
            let is_found = !(10..30).contains(&frame);
            let score = if is_found { 2.0 + 0.01 * f64::from(frame % 2) } else { 0.0 };
            let time = f64::from(frame) / 29.97;
            text += &format!(
                "{}, 0, {time:.3}, 0.9, {}, {score:.2}, 0.00\n",
                frame + 1,
                u8::from(is_found)
            );
        }
        here.write(&format!("in/{frames}.csv"), text);
    }
    let result = here.json("extract in --features contour -o t.csv");
    assert_eq!((&result["rate"], here.columns("t.csv").len()), (&29.97.into(), 14));
    assert!(here.values("t.csv").iter().all(|row| (row[0] - 2.005).abs() < 0.001));
    assert!(!result["findings"].to_string().contains("is flat"));
}
