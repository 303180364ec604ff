//! Choosing parts of files: spans of time, epochs and channels.

use crate::clinics::{channel, file};
use crate::workspace::{Workspace, buzz, codes};

#[test]
fn each_span_of_a_manifest_is_measured_as_a_file_of_its_own_would_be() {
    let here = Workspace::new();
    // Long enough to be streamed.
    let talk: Vec<f32> =
        (0..420).flat_map(|take| buzz(100.0 + f64::from(take), take, 8000)).collect();
    here.wav("talk.wav", 8000, &talk);
    here.wav("alone/a.wav", 8000, &talk[1_040_000..1_052_000]);
    here.wav("alone/b.wav", 8000, &talk[12_000..20_000]);
    here.ok("extract alone --features time -o alone.csv");
    for rows in [
        "talk.wav,130,131.5,a,x\ntalk.wav,1.5,2.5,b,y\n",
        "talk.wav,0 days 00:02:10,0 days 00:02:11.500000,a,x\ntalk.wav,0 days 00:00:01.500000,00:02.5,b,y\n",
    ] {
        here.write("list.csv", format!("file,start,end,emotion,site\n{rows}"));
        here.ok("extract list.csv --features time --cache cache -o t.csv");
        let cells = |name: &str| {
            Vec::from_iter(
                here.read(name).lines().map(|own| own.rsplit(',').take(5).collect::<String>()),
            )
        };
        assert_eq!(cells("t.csv"), cells("alone.csv"));
    }
    assert_eq!(here.json("info list.csv")["seconds"]["total"], 2.5);
    assert_eq!(here.json("info t.csv")["recordings"], 2);
    here.ok("train list.csv --features time -o m.json");
    let first = &here.json("predict m.json list.csv")[0];
    assert!(first["recording"] == "talk.wav" && first["start"] == 130.0 && first["end"] == 131.5);

    here.write("list.csv", "file,start,end\ntalk.wav,1500,2500\n");
    here.fails("extract list.csv -o t.csv", 1, &["talk.wav#t=1500", "in seconds"]);
}

#[test]
fn channels_that_cancel_are_not_mixed() {
    let here = Workspace::new();
    let left = buzz(150.0, 0, 8000);
    here.wav("in/mono.wav", 8000, &left);
    here.wav_channels(
        "in/anti.wav",
        8000,
        &[&left, &Vec::from_iter(left.iter().map(|x| -0.97 * x))],
    );
    here.ok("extract in --features time -o t.csv");
    assert_eq!(here.values("t.csv")[0], here.values("t.csv")[1]);
}

#[test]
fn channels_are_chosen_renamed_and_matched() {
    let here = Workspace::new();
    let labels = [(0.0, 30.0, "a"), (30.0, 30.0, "b")];
    let write = |name: &str, channels: &[&'static str]| {
        let named = |&name| tests::EdfSignal { name, ..channel("", 60) };
        here.write(name, file(&Vec::from_iter(channels.iter().map(named)), &labels));
    };
    write("all.edf", &["EEG C3", "EEG C4", "EOG"]);
    let prefixes = |choice: &str| {
        here.ok(&format!("extract all.edf --features time --channels {choice} -o t.csv"));
        let mut all = Vec::from_iter(
            here.columns("t.csv").iter().map(|own| own.split('.').next().unwrap().to_owned()),
        );
        all.dedup();
        all
    };
    assert_eq!(prefixes("EEG**"), ["EEG C3", "EEG C4"]);
    assert_eq!(prefixes("eye=EOG,C4"), ["eye", "C4"]);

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
            .map_or((n % 2 * 9 + n % 5).to_string(), |&own| own.into());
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
fn in_arff_a_nominal_class_beats_a_numeric_one() {
    let here = Workspace::new();
    let start =
        "@relation r\n@attribute name string\n@attribute x numeric\n@attribute target numeric\n";
    here.write("a.arff", format!("{start}@attribute outcome {{u,v}}\n@data\na,1,10,u\nb,2,20,v\n"));
    here.write("b.arff", format!("{start}@data\n03a01Fa.wav,1,0.0\n03a01Wa.wav,2,0.0\n"));
    let classes =
        |name: &str| crate::workspace::counted(&here.json(&format!("info {name}"))["classes"]);
    assert_eq!([classes("a.arff"), classes("b.arff")], [["u", "v"], ["anger", "happiness"]]);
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
        here.write(&format!("in/{}/{number}.set", number % 2), &binary);
    }
    let message = String::from_utf8(here.command("evaluate in").output().unwrap().stderr).unwrap();
    assert_eq!(message.matches("EEGLAB").count(), 1, "{message}");
}
