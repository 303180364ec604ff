//! Two speakers through every command, with `low` and `high` buzzes for their emotions.

use serde_json::Value;

use crate::workspace::{Workspace, buzz};

const LOW: f64 = 116.0;
const HIGH: f64 = 266.0;

/// This many `seconds` at 8 kHz, with a buzz at each of these seconds and pitches.
fn channel(seconds: usize, buzzes: &[(f64, f64)]) -> Vec<f32> {
    let mut samples = vec![0.0; 8000 * seconds];
    for (take, &(second, pitch)) in (5..).zip(buzzes) {
        let voice = buzz(pitch, take, 8000);
        samples[(8000.0 * second) as usize..][..voice.len()].copy_from_slice(&voice);
    }
    samples
}

/// With a model, and `call.wav`. Its first channel is low, low and high, and its second is high between them.
fn with_call() -> Workspace {
    let here = Workspace::with_voices();
    here.ok("train voices --recipe speech -o model.json");
    let first = channel(12, &[(1.0, LOW), (5.0, LOW), (9.0, HIGH)]);
    let second = channel(12, &[(3.0, HIGH), (7.0, HIGH)]);
    let with_crosstalk = |own: &[f32], other: &[f32]| {
        Vec::from_iter(own.iter().zip(other).map(|(a, b)| a + 0.1 * b))
    };
    here.wav_channels(
        "call.wav",
        8000,
        &[&with_crosstalk(&first, &second), &with_crosstalk(&second, &first)],
    );
    here.wav("mono.wav", 8000, &Vec::from_iter(first.iter().zip(&second).map(|(a, b)| a + b)));
    here
}

/// Each row as `speaker label`.
fn told(rows: &Value) -> Vec<String> {
    let text = |row: &Value, key: &str| row[key].as_str().unwrap_or("-").to_owned();
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| text(row, "speaker") + " " + &text(row, "label"))
        .collect()
}

fn spoken_by(first: &str, second: &str) -> Vec<String> {
    let speakers = [first, second, first, second, first];
    speakers
        .iter()
        .zip(["low", "high", "low", "high", "high"])
        .map(|(who, label)| format!("{who} {label}"))
        .collect()
}

const TURNS: &str = "start,end,speaker\n0,2,Ann\n2,4,<b>\n4,6,Ann\n6,8,<b>\n8,10,Ann\n";

#[test]
fn a_person_on_each_channel_is_never_averaged() {
    let here = with_call();
    assert_eq!(told(&here.json("predict model.json call.wav")), spoken_by("ch1", "ch2"));
    let named = here.json("predict model.json call.wav --channels agent=ch1,caller=ch2");
    assert_eq!(told(&named), spoken_by("agent", "caller"));
    let alone = here.json("predict model.json call.wav --channels ch2 --utterances");
    assert_eq!(told(&alone), ["ch2 high", "ch2 high"]);
    here.fails("predict model.json call.wav --channels a=ch1,b=ch3", 1, &["ch3"]);
    here.fails("conversation call.wav --channels ch1=agent,ch2=caller", 1, &["agent"]);
    here.fails("conversation call.wav --channels a=ch1,a=ch2", 1, &["twice"]);

    let episodes = here.json("predict model.json call.wav --episodes");
    assert_eq!(told(&episodes), ["ch1 low", "ch2 high", "ch1 high"]);
    assert!(episodes[0]["end"].as_f64().unwrap() > 5.3);
    let people = here.json("predict model.json call.wav --per-subject");
    assert_eq!([&people[0]["id"], &people[1]["id"]], ["ch1", "ch2"]);
}

#[test]
fn every_output_names_the_speaker() {
    let here = with_call();
    here.write("turns.csv", TURNS);
    let predict = "predict model.json mono.wav --turns turns.csv";
    assert_eq!(told(&here.json(predict)), spoken_by("Ann", "<b>"));
    for ending in ["csv", "tsv", "TextGrid", "edf", "atr"] {
        // The second run replaces the first one's file.
        here.ok(&format!("{predict} -o out.{ending}"));
        here.ok(&format!("{predict} -o out.{ending}"));
        let bytes = std::fs::read(here.path(&format!("out.{ending}"))).unwrap();
        assert!(String::from_utf8_lossy(&bytes).contains("Ann"), "{ending}");
    }
    for written in ["out.csv", "out.tsv", "out.TextGrid"] {
        let again = here.json(&format!("predict model.json mono.wav --turns {written}"));
        assert_eq!(told(&again), spoken_by("Ann", "<b>"), "{written}");
    }
    here.fails(&format!("{predict} -o turns.csv"), 2, &["is an input"]);
    here.fails(&format!("{predict} --timeline"), 2, &["turns or voices"]);

    let found = here.json("predict model.json call.wav --save-utterances clips");
    let saved = here.json("predict model.json clips");
    assert!(saved[1]["id"].as_str().unwrap().ends_with("_ch2.wav"));
    assert_eq!(saved[1]["probabilities"], found[1]["probabilities"]);

    here.write("list.csv", "path,speaker\nvoices/low/s1_1.wav,Ann\n");
    assert_eq!(told(&here.json("predict model.json list.csv")), ["Ann low"]);
}

#[test]
fn a_table_of_utterances_has_a_subject_for_each_person() {
    let here = with_call();
    let subjects = |arguments: &str| {
        here.ok(&format!("extract {arguments} --recipe speech --utterances -o t.csv"));
        let sheet = delimited::Sheet::parse(&here.read("t.csv"), &["id"]).unwrap();
        Vec::from_iter(sheet.rows().iter().take(2).map(|row| row.text(2).to_owned()))
    };
    assert_eq!(subjects("call.wav --channels agent=ch1,caller=ch2"), ["agent", "caller"]);
    let columns = here.columns("t.csv");
    assert_eq!(subjects("call.wav --channels ch2"), ["ch2", "ch2"]);
    assert_eq!(subjects("call.wav"), ["ch1", "ch2"]);
    assert_eq!(here.columns("t.csv"), columns);
    assert_eq!(told(&here.json("predict model.json t.csv")), spoken_by("ch1", "ch2"));

    let mut manifest = String::from("path,label\n");
    for number in 0..8 {
        let [first, second] =
            [1.0, 3.0].map(|at| channel(5, &[(at, LOW + at + 9.0 * f64::from(number))]));
        here.wav_channels(&format!("{number}.wav"), 8000, &[&first, &second]);
        manifest += &format!("{number}.wav,{}\n", ["a", "b"][number as usize % 2]);
    }
    here.write("calls.csv", manifest);
    assert_eq!(subjects("calls.csv"), ["0.wav#speaker=ch1", "0.wav#speaker=ch2"]);
    // The two speakers of a recording share its label, so no fold may part them.
    here.ok("evaluate t.csv --cv subjects:4 --classifier knn --predictions held.csv");
    let held = here.read("held.csv");
    let folds = Vec::from_iter(held.lines().skip(1).map(|line| line.rsplit(',').next()));
    assert!(folds.len() == 16 && folds.chunks(2).all(|pair| pair[0] == pair[1]), "{held}");
}

#[test]
fn a_subjects_mono_and_stereo_recordings_are_held_out_together() {
    let here = Workspace::new();
    let mut manifest = String::from("path,label,subject\n");
    for number in 0..6 {
        let [first, second, third] =
            [1.0, 3.0, 2.0].map(|at| channel(5, &[(at, LOW + at + 9.0 * f64::from(number))]));
        here.wav_channels(&format!("{number}.wav"), 8000, &[&first, &second]);
        here.wav(&format!("{number}m.wav"), 8000, &third);
        manifest += &format!("{number}.wav,a,P{number}\n{number}m.wav,b,P{number}\n");
    }
    here.write("calls.csv", manifest);
    here.ok("extract calls.csv --recipe speech --utterances -o t.csv");
    here.ok("evaluate t.csv --cv loso --classifier knn --predictions held.csv");
    let held = here.read("held.csv");
    let folds = Vec::from_iter(held.lines().skip(1).map(|line| line.rsplit(',').next()));
    assert!(folds.len() == 18 && folds.chunks(3).all(|own| own == [own[0]; 3]), "{held}");
}

#[test]
fn turns_go_with_their_own_recording_even_through_the_cache() {
    let here = with_call();
    std::fs::copy(here.path("mono.wav"), here.path("again.wav")).unwrap();
    here.write("turns/mono.csv", TURNS);
    let both = "predict model.json mono.wav again.wav --cache cache --turns";
    here.fails(&format!("{both} turns/mono.csv"), 1, &["again.wav", "which turns are its own"]);
    here.write("turns/again.rttm", "SPEAKER waveform 1 0 2 <NA> <NA> Cy <NA> <NA>\n");
    let run = here.command(&format!("{both} turns --json")).output().unwrap();
    let rows: Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!(told(&rows)[4..], ["Ann high", "Cy low"]);
}

#[test]
fn turns_that_fit_two_recordings_are_refused() {
    let here = with_call();
    for person in ["p1", "p2"] {
        here.write(&format!("{person}/session.wav"), std::fs::read(here.path("mono.wav")).unwrap());
    }
    here.write("turns/session.csv", TURNS);
    let both = "conversation p1/session.wav p2/session.wav --turns turns";
    here.fails(both, 1, &["`session` fit more than one recording"]);
}

#[test]
fn adapting_hears_a_call_as_a_whole_prediction_does() {
    let here = with_call();
    let run = here.command("adapt model.json call.wav -o personal.json").output().unwrap();
    let printed = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success() && printed.contains("hold different people"), "{printed}");
}

#[test]
fn pauses_do_not_change_a_message() {
    let here = with_call();
    for (name, seconds, step) in [("slow.wav", 16, 4.8), ("quick.wav", 6, 1.6)] {
        here.wav(
            name,
            8000,
            &channel(seconds, &[1.0, 1.0 + step, 1.0 + 2.0 * step].map(|at| (at, HIGH))),
        );
    }
    let rows = here.json("predict model.json slow.wav quick.wav");
    assert_eq!(told(&rows), ["- high", "- high"]);
    assert!(rows[0].get("start").is_none());
    let [slow, quick] = [0, 1].map(|row| rows[row]["probabilities"]["high"].as_f64().unwrap());
    assert!((slow - quick).abs() < 0.05, "{slow} {quick}");
}

#[test]
fn telephone_audio_needs_no_option_only_if_the_model_has_heard_such_copies() {
    let here = Workspace::new();
    for (label, pitch) in [("high", HIGH), ("low", LOW)] {
        for take in 0..8 {
            here.wav(
                &format!("wide/{label}/{take}.wav"),
                16_000,
                &buzz(pitch + f64::from(take), take, 16_000),
            );
        }
    }
    here.wav("phone.wav", 8000, &buzz(LOW, 9, 8000));
    here.ok("train wide --recipe speech -o model.json");
    assert_eq!(told(&here.json("predict model.json phone.wav")), ["- low"]);
    here.ok("train wide --recipe speech --augment 0 -o plain.json");
    here.fails("predict plain.json phone.wav", 1, &["--allow-upsample"]);
}

#[test]
fn a_conversation_sums_up_each_speaker_with_or_without_a_model() {
    let here = with_call();
    let plain = here.json("conversation call.wav");
    assert_eq!(told(&plain["summaries"]), ["ch1 -", "ch2 -"]);
    let first = &plain["summaries"][0];
    assert!(
        (first["seconds"].as_f64().unwrap() - 1.0).abs() < 0.25 && first["turns"] == 3,
        "{first}"
    );
    assert!((first["pitch"].as_f64().unwrap() - LOW).abs() < 1.0 && first.get("shares").is_none());
    assert!(plain["utterances"][4]["arousal"].as_f64().unwrap() > 0.8);

    let alone = &here.json("conversation call.wav --channels client=ch1")["summaries"];
    assert_eq!((told(alone), &alone[0]["turns"]), (vec!["client -".into()], &first["turns"]));
    assert_eq!(
        told(&here.json("conversation mono.wav --channels client=ch1")["summaries"]),
        ["client -"]
    );

    let rated = here.json("conversation call.wav --model model.json");
    assert_eq!(told(&rated["utterances"]), spoken_by("ch1", "ch2"));
    assert_eq!(rated["summaries"][1]["shares"]["high"], 1.0);
    assert!(rated["summaries"][1]["intervals"]["high"][0].as_f64().unwrap() < 0.5);
    for name in ["out.csv", "out.csv", "out.json", "out.json"] {
        here.ok(&format!("conversation call.wav --model model.json -o {name}"));
    }
    assert_eq!(serde_json::from_str::<Value>(&here.read("out.json")).unwrap(), rated);
    assert!(
        here.read("out.csv")
            .starts_with("recording,start,end,speaker,pitch,arousal,label,high,low,")
    );
    here.fails("conversation call.wav -o model.json", 2, &["already exists"]);

    let takes = (0..32).map(|take| (["high", "low"][take % 2], take as u32));
    for (label, take) in takes {
        let pitch = if label == "high" { HIGH } else { LOW };
        here.wav(
            &format!("many/s{}/{label}_{take}.wav", take / 8),
            8000,
            &buzz(pitch + f64::from(take), take, 8000),
        );
    }
    here.ok("train many --pattern {subject}/{label}_* --recipe speech --normalise per-speaker -o personal.json");
    here.fails("conversation call.wav --model personal.json", 1, &["always sad"]);
    here.fails("conversation call.wav --calm Ann=mono.wav", 1, &["`Ann`", "ch1, ch2"]);
    here.write("two.csv", "path,subject\ncall.wav,P1\nmono.wav,P2\ncopy.wav,P3\n");
    std::fs::copy(here.path("call.wav"), here.path("copy.wav")).unwrap();
    here.fails("conversation two.csv --calm ch2=mono.wav", 1, &["P1/ch2", "P3/ch2"]);
    here.wav("calm.wav", 8000, &channel(5, &[(1.0, LOW), (3.0, LOW)]));
    let calmed = here.json("conversation two.csv --calm P3/ch2=calm.wav");
    let arousal = |at: usize| calmed["summaries"][at]["arousal"].as_f64().unwrap();
    assert!(arousal(1).abs() < 0.1 && arousal(4) > 1.0, "{}", calmed["summaries"]);
    here.fails("conversation call.wav --voice Ann=mono.wav", 1, &["`Ann`", "too little"]);
}

#[test]
fn a_report_has_visits_in_order_and_holds_sound_only_if_asked() {
    let here = with_call();
    for number in [10, 2] {
        here.write(&format!("visits/{number}.wav"), std::fs::read(here.path("mono.wav")).unwrap());
        here.write(&format!("turns/{number}.csv"), TURNS);
    }
    let command = "conversation visits --turns turns --model model.json --report page.html";
    assert_eq!(here.json(command)["summaries"][0]["recording"], "2.wav");
    let page = here.read("page.html");
    assert!(page.contains("acted speech") && page.contains("No clinical measure"));
    assert!(page.contains("&lt;b&gt;, from one recording to the next") && !page.contains("<b>"));
    assert!(!page.contains("<audio") && !page.contains("<script"));
    // A span that starts late is drawn as the same sound alone would be.
    let sound = channel(12, &[(1.0, LOW), (3.0, HIGH), (5.0, LOW)]);
    here.wav("late.wav", 8000, &[vec![0.0; 8000 * 40], sound.clone()].concat());
    here.wav("alone.wav", 8000, &sound);
    here.write("span.csv", "path,start,end\nlate.wav,40,52\n");
    let [late, alone] = ["span.csv", "alone.wav"].map(|input| {
        here.ok(&format!("conversation {input} --report one.html"));
        here.read("one.html").split_once("<figure>").unwrap().1.len()
    });
    assert!(late.abs_diff(alone) < alone / 50, "{late} {alone}");

    here.ok(&format!("{command} --audio"));
    assert_eq!(here.read("page.html").matches("<audio").count(), 2);
}

#[test]
fn contours_have_a_row_for_every_ten_milliseconds() {
    let here = Workspace::new();
    here.wav("long.wav", 8000, &channel(50, &[(1.0, LOW), (45.0, HIGH)]));
    assert_eq!(here.json("contours long.wav -o c.csv")["rows"], 5000);
    here.ok("contours long.wav -o c.csv");
    let text = here.read("c.csv");
    let cell = |row: usize, column: usize| {
        text.lines().nth(row + 1).unwrap().split(',').nth(column).unwrap()
    };
    assert_eq!([cell(4515, 0), cell(2500, 2)], ["45.150", ""]);
    assert!((cell(4515, 2).parse::<f64>().unwrap() - HIGH).abs() < 1.0);
    // The buzz's second harmonic has half the amplitude of its first.
    assert!((cell(4515, 8).parse::<f64>().unwrap() - 6.02).abs() < 0.3, "{}", cell(4515, 8));
}
