use crate::workspace::{Workspace, buzz, codes};

#[test]
fn one_run_names_every_bad_file_and_skipping_records_them() {
    let here = Workspace::with_voices();
    let hiss: Vec<f32> = (0..4000).map(|n| if n % 2 == 0 { 0.5 } else { -0.5 }).collect();
    here.wav("voices/low/short.wav", 8000, &buzz(100.0, 1, 8000)[..100]);
    here.wav("voices/low/silent.wav", 8000, &[0.0; 4000]);
    here.wav("voices/low/hiss.wav", 8000, &hiss);
    here.wav("voices/low/nan.wav", 8000, &[0.1, f32::NAN]);
    here.write("voices/low/empty.wav", "");
    here.wav("voices/stray.wav", 8000, &buzz(100.0, 1, 8000));

    let causes = [
        "6 of 30",
        "short.wav: too short",
        "silent.wav: silent",
        "hiss.wav: no voiced frame",
        "nan.wav: sample 1 is NaN",
        "empty.wav: empty",
        "stray.wav: no label",
        "--skip-bad",
    ];
    here.fails("evaluate voices --recipe paper-voiced", 1, &causes);
    let result = here.json("evaluate voices --recipe paper-voiced --skip-bad");
    assert_eq!((&result["n"], result["skipped"].as_array().unwrap().len()), (&24.into(), 6));
    assert!(codes(&result).contains(&"skipped"));
    assert_eq!(here.json("info voices")["unreadable"].as_array().unwrap().len(), 3);
}

#[test]
fn mistakes_say_what_to_change() {
    let here = Workspace::with_voices();
    here.write("notes/README", "nothing here");
    here.write("list.csv", "path,label,rate\nmissing.wav,a,\nvoices/low/s1_1.wav,b,16000\n");
    let cases: [(&str, i32, &[&str]); 10] = [
        ("info nowhere", 1, &["nowhere: cannot be read"]),
        ("info notes", 1, &["no recordings"]),
        ("evaluate voices/low", 1, &["no labels", "--pattern"]),
        ("evaluate voices --classes low", 1, &["only class is `low`"]),
        ("evaluate voices --classes low,middle", 1, &["no class `middle`", "high, low"]),
        ("evaluate voices --pattern {label}/s1_* --skip-bad --cv loso", 1, &["needs subjects"]),
        ("evaluate voices --pattern {label}-x", 1, &["fits no file", "high/s1_1.wav"]),
        ("evaluate list.csv", 1, &["missing.wav: cannot be read", "the file states 8000 Hz"]),
        ("evaluate voices --cv kfold:1", 2, &["K at least 2"]),
        ("evaluate voices --resample 0", 2, &["above 0"]),
    ];
    for (arguments, code, phrases) in cases {
        here.fails(arguments, code, phrases);
    }
}
