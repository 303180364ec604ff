//! Choosing parts of files: spans of time, channels and columns.

use extract::Options;
use tests::{Scratch, buzz};

use crate::common::{
    assert_refused, at_rate, built_in, channel, file, measure, names, open, open_with, parsed,
    summary, values, with_channels,
};

#[test]
fn each_span_of_a_manifest_is_measured_as_a_file_of_its_own_would_be() {
    let here = Scratch::new();
    // Long enough to be streamed.
    let talk: Vec<f32> =
        (0..420).flat_map(|take| buzz(100.0 + f64::from(take), take, 8000)).collect();
    here.wav("talk.wav", 8000, &talk);
    here.wav("alone/a.wav", 8000, &talk[1_040_000..1_052_000]);
    here.wav("alone/b.wav", 8000, &talk[12_000..20_000]);
    let alone = measure(&open(&here, "alone"), "time");
    let cached = Options { cache: Some(here.path("cache")), ..Options::default() };
    for rows in [
        "talk.wav,130,131.5,a,x\ntalk.wav,1.5,2.5,b,y\n",
        "talk.wav,0 days 00:02:10,0 days 00:02:11.500000,a,x\ntalk.wav,0 days 00:00:01.500000,00:02.5,b,y\n",
    ] {
        here.write("list.csv", format!("file,start,end,emotion,site\n{rows}"));
        let spans = measure(&open_with(&here, "list.csv", &cached), "time");
        assert_eq!(spans.table.columns(), alone.table.columns());
        assert_eq!(values(&spans), values(&alone));
        spans.save(here.path("t.csv")).unwrap();
    }
    assert_eq!(summary(&here, "list.csv").seconds.unwrap().total, 2.5);
    assert_eq!(summary(&here, "t.csv").recordings, 2);

    here.write("list.csv", "file,start,end\ntalk.wav,1500,2500\n");
    assert_refused(
        open(&here, "list.csv").dataset(&built_in("speech")),
        &["talk.wav#t=1500", "in seconds"],
    );
}

#[test]
fn a_span_gives_the_channels_that_are_asked_for_whatever_was_asked_before() {
    let here = Scratch::new();
    here.write("s.csv", "a,b\n".to_owned() + &"1,5\n2,7\n".repeat(20));
    here.write("list.csv", "file,start,end\ns.csv,1,2\n");
    let input = open_with(&here, "list.csv", &at_rate(10.0));
    let recordings = input.recordings().unwrap();
    for name in ["a", "b"] {
        let opened = recordings.open(&recordings.corpus.entries[0], Some(&[name.into()]), false);
        assert_eq!(opened.unwrap().samples.channels()[0].name, name);
    }
}

#[test]
fn channels_that_cancel_are_not_mixed() {
    let here = Scratch::new();
    let left = buzz(150.0, 0, 8000);
    here.wav("in/mono.wav", 8000, &left);
    here.wav_channels(
        "in/anti.wav",
        8000,
        &[&left, &Vec::from_iter(left.iter().map(|x| -0.97 * x))],
    );
    let rows = values(&measure(&open(&here, "in"), "time"));
    assert_eq!(rows[0], rows[1]);
}

#[test]
fn stereo_is_averaged_unless_the_recipe_keeps_channels_apart() {
    let here = Scratch::new();
    let left = buzz(150.0, 1, 8000);
    let right = buzz(220.0, 2, 8000);
    let mean: Vec<f32> = left.iter().zip(&right).map(|(a, b)| (a + b) / 2.0).collect();
    here.wav_channels("in/both.wav", 8000, &[&left, &right]);
    here.wav("in/mean.wav", 8000, &mean);
    here.wav("in/right.wav", 8000, &right);
    let averaging = built_in("paper-entire");
    let mono = values(&open(&here, "in").dataset(&averaging).unwrap());
    assert!(mono[0].iter().zip(&mono[1]).all(|(a, b)| (a / b - 1.0).abs() < 1e-5));

    let both = open(&here, "in/both.wav");
    assert_eq!(both.dataset(&averaging).unwrap().rate(), Some(8000.0));
    let apart = parsed("signal.channels = 'separate'\n[[features]]\nkind = 'bispectrum'");
    assert_refused(open(&here, "in").dataset(&apart), &["differ in channels", "both.wav"]);
    let stereo = both.dataset(&apart).unwrap();
    assert_eq!(stereo.table.columns()[13], "ch2.amp");
    assert_eq!(values(&stereo)[0][13..], mono[2]);
}

#[test]
fn montages_subtract_what_they_name() {
    let here = Scratch::new();
    // All three share a wave, which any reference removes.
    let row = |n: u32| {
        let common = f64::from(n).sin();
        format!("{},{},{}\n", 1.0 + common, 2.0 + common, 6.0 + common)
    };
    here.write("in.csv", format!("C3,C4,A1\n{}", String::from_iter((0..300).map(row))));
    let cases = [
        ("kind = 'reference'", vec![("C3", -2.0), ("C4", -1.0), ("A1", 3.0)]),
        ("kind = 'reference'\nto = ['a1']", vec![("C3", -5.0), ("C4", -4.0)]),
        (
            "kind = 'bipolar'\npairs = [['C4', 'A1'], ['C4', 'C3']]",
            vec![("C4-A1", -4.0), ("C4-C3", 1.0)],
        ),
    ];
    let input = open_with(&here, "in.csv", &at_rate(100.0));
    let extract = |step: &str| {
        input.dataset(&parsed(&format!("features = [{{ kind = 'time' }}]\n[[prepare]]\n{step}")))
    };
    for (step, expected) in cases {
        let dataset = extract(step).unwrap();
        let columns = dataset.table.columns();
        assert_eq!(columns.len(), 10 * expected.len());
        for ((names, values), (name, mean)) in
            columns.chunks(10).zip(values(&dataset)[0].chunks(10)).zip(expected)
        {
            assert_eq!(names[0], format!("{name}.time.mean"));
            assert!((values[0] - mean).abs() < 1e-6 && values[1] < 1e-9, "{step}: {values:?}");
        }
    }
    assert_refused(extract("kind = 'reference'\nto = ['Cz']"), &["`Cz`", "C3, C4, A1"]);
}

#[test]
fn in_arff_a_nominal_class_beats_a_numeric_one() {
    let here = Scratch::new();
    let start =
        "@relation r\n@attribute name string\n@attribute x numeric\n@attribute target numeric\n";
    here.write("a.arff", format!("{start}@attribute outcome {{u,v}}\n@data\na,1,10,u\nb,2,20,v\n"));
    here.write("b.arff", format!("{start}@data\n03a01Fa.wav,1,0.0\n03a01Wa.wav,2,0.0\n"));
    assert_eq!(names(&summary(&here, "a.arff").classes), ["u", "v"]);
    assert_eq!(names(&summary(&here, "b.arff").classes), ["anger", "happiness"]);
}

#[test]
fn channels_are_chosen_and_renamed() {
    let here = Scratch::new();
    let channels = ["EEG C3", "EEG C4", "EOG"].map(|name| channel(name, 60));
    here.write("all.edf", file(&channels, &[(0.0, 30.0, "a"), (30.0, 30.0, "b")]));
    let prefixes = |choice: &[&str]| {
        let dataset = measure(&open_with(&here, "all.edf", &with_channels(choice)), "time");
        let prefix = |column: &String| column.split('.').next().unwrap().to_owned();
        let mut all = Vec::from_iter(dataset.table.columns().iter().map(prefix));
        all.dedup();
        all
    };
    assert_eq!(prefixes(&["EEG**"]), ["EEG C3", "EEG C4"]);
    assert_eq!(prefixes(&["eye=EOG", "C4"]), ["eye", "C4"]);
}
