use crate::workspace::{Workspace, buzz};

#[test]
fn order_neighbours_and_threads_change_no_row() {
    let here = Workspace::with_voices();
    here.ok("extract voices --recipe paper-voiced --threads 1 -o all.csv");
    let all = here.read("all.csv");
    assert!(all.starts_with(
        "id,label,subject,amp,g1,g2,g3,g4,e1,e2,e3,t1,t2,t3,t4,t5\nhigh/s1_1.wav,high,s1,"
    ));

    let some: Vec<&str> = [20, 3, 17, 1, 9].map(|row| all.lines().nth(row).unwrap()).to_vec();
    let listed = some.iter().map(|row| Vec::from_iter(row.split(',').take(3)).join(",") + "\n");
    here.write("voices/list.csv", "path,label,subject\n".to_owned() + &listed.collect::<String>());
    here.ok("extract voices/list.csv --recipe paper-voiced --threads 3 -o some.csv");
    assert!(here.read("some.csv").lines().skip(1).eq(some));
}

#[test]
fn scale_changes_only_what_it_should() {
    let here = Workspace::new();
    for (name, scale) in [("a", 1.0), ("b", 1e-6), ("c", 1e6)] {
        let samples: Vec<f32> = buzz(150.0, 1, 8000).iter().map(|x| x * scale).collect();
        here.wav(&format!("in/{name}.wav"), 8000, &samples);
    }
    here.ok("extract in --recipe paper-voiced -o t.csv");
    let rows = here.values("t.csv");
    for (row, cube) in [(1, 1e-18), (2, 1e18)] {
        assert!((rows[row][0] / rows[0][0] / cube - 1.0).abs() < 1e-5);
        assert!((1..8).all(|column| (rows[row][column] / rows[0][column] - 1.0).abs() < 1e-5));
    }
}

#[test]
fn stereo_is_averaged_unless_the_recipe_keeps_channels_apart() {
    let here = Workspace::new();
    let left = buzz(150.0, 1, 8000);
    let right = buzz(220.0, 2, 8000);
    let mean: Vec<f32> = left.iter().zip(&right).map(|(a, b)| (a + b) / 2.0).collect();
    here.wav_channels("in/both.wav", 8000, &[&left, &right]);
    here.wav("in/mean.wav", 8000, &mean);
    here.wav("in/right.wav", 8000, &right);
    here.ok("extract in --recipe paper-entire -o mono.csv");
    let mono = here.values("mono.csv");
    assert!(mono[0].iter().zip(&mono[1]).all(|(a, b)| (a / b - 1.0).abs() < 1e-5));

    assert_eq!(here.json("extract in/both.wav --recipe paper-entire -o t.csv")["rate"], 8000.0);
    here.write("apart.toml", "signal.channels = 'separate'\n[[features]]\nkind = 'bispectrum'");
    here.fails("extract in --recipe apart.toml -o t.csv", 1, &["differ in channels", "both.wav"]);
    assert_eq!(
        here.json("extract in/both.wav --recipe apart.toml -o t.csv")["columns"][13],
        "ch2.amp"
    );
    assert_eq!(here.values("t.csv")[0][13..], mono[2]);
}

#[test]
fn the_rate_is_settled_once_and_never_raised_by_default() {
    let here = Workspace::new();
    here.wav("in/a.wav", 48_000, &buzz(150.0, 1, 48_000));
    here.wav("in/b.wav", 44_100, &buzz(150.0, 2, 44_100));
    let extract = "extract in --recipe paper-entire -o t.csv";
    assert_eq!(here.json(extract)["rate"], 44_100.0);
    assert!(here.read("t.csv.bispec.json").contains("\"rate\": 44100.0"));

    here.wav("in/slow.wav", 16_000, &buzz(150.0, 3, 16_000));
    here.fails(extract, 1, &["16000 Hz: slow.wav", "--resample 16000"]);
    assert_eq!(here.json(&format!("{extract} --resample 16000"))["rows"], 3);
    here.fails(&format!("{extract} --resample 22050"), 1, &["slow.wav", "upper band"]);
    assert_eq!(here.json(&format!("{extract} --resample 22050 --allow-upsample"))["rows"], 3);
}

#[test]
fn an_input_is_never_overwritten() {
    let here = Workspace::with_voices();
    here.write("list.csv", "path\nvoices/low/s1_1.wav\n");
    here.fails("extract list.csv -o voices/../list.csv", 2, &["is an input"]);
    here.fails("extract list.csv -o table.xlsx", 2, &[".csv, .arff or .npy"]);
}
