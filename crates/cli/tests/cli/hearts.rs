//! ECGs with faults, as files and as streams, and the settings that older files lack.

use std::ops::Range;

use serde_json::Value;

use crate::live::piped;
use crate::workspace::Workspace;

const RATE: f64 = 125.0;

fn bump(time: f64, width: f64) -> f64 {
    (-(time / width).powi(2) / 2.0).exp()
}

/// Even noise from −1 to 1.
fn noise(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f64 / f64::from(1 << 23) - 1.0
    }
}

/// Fifty beats, 0.8 s apart. Those that are `broad` look ventricular.
fn ecg(is_broad: impl Fn(usize) -> bool) -> Vec<f64> {
    let mut noise = noise(1);
    let sample = |n: usize| {
        let time = (n % 100) as f64 / RATE - 0.3;
        let wave = if is_broad(n / 100) {
            1.5 * bump(time, 0.025) - 0.5 * bump(time - 0.28, 0.06)
        } else {
            bump(time, 0.01) + 0.2 * bump(time - 0.25, 0.04) + 0.1 * bump(time + 0.16, 0.02)
        };
        wave + 0.01 * noise()
    };
    (0..5000).map(sample).collect()
}

fn lead(samples: &[f64]) -> String {
    samples.iter().fold("II\n".into(), |text, sample| format!("{text}{sample}\n"))
}

fn trained() -> Workspace {
    let here = Workspace::new();
    here.write("a.csv", lead(&ecg(|_| false)));
    here.write("b.csv", lead(&ecg(|beat| beat % 2 == 0)));
    here.write("list.csv", "path,label\na.csv,plain\nb.csv,mixed\n");
    here.ok("train list.csv --recipe ecg --rate 125 -o model.json");
    here
}

/// The decisions on `text` as a file, and as a stream.
fn as_file_and_stream(here: &Workspace, text: &str) -> [Vec<Value>; 2] {
    here.write("new.csv", text);
    let file = here.json("predict model.json new.csv --rate 125");
    [file.as_array().unwrap().clone(), piped(here, "--rate 125", text.as_bytes(), 777)]
}

fn count_within(beats: &[Value], times: Range<f64>) -> usize {
    beats.iter().filter(|beat| times.contains(&beat["time"].as_f64().unwrap())).count()
}

#[test]
fn a_floating_lead_has_no_beats_and_a_wild_sample_costs_none() {
    let here = trained();
    let mut floating = ecg(|_| false);
    let mut noise = noise(2);
    floating[1500..4000].fill_with(|| 0.5 * noise());
    for beats in as_file_and_stream(&here, &lead(&floating)) {
        assert_eq!(count_within(&beats, 12.0..32.0), 0);
        assert!(beats.len() >= 23, "{}", beats.len());
    }
    for (position, value) in [(2080, 1e6), (0, 1e12), (20, -3e38)] {
        let mut wild = ecg(|_| false);
        wild[position] = value;
        for beats in as_file_and_stream(&here, &lead(&wild)) {
            assert_eq!(beats.len(), 50, "{position}");
        }
    }
}

#[test]
fn a_stretch_with_no_beats_is_named_and_is_no_interval() {
    let here = trained();
    let mut noise = noise(2);
    let hum = |n: usize| 0.3 * (std::f64::consts::TAU * 50.0 * n as f64 / RATE).sin();
    let stretches =
        [Vec::from_iter((0..1000).map(|_| 0.5 * noise())), (0..1000).map(hum).collect()];
    for stretch in stretches {
        let mut samples = ecg(|_| false);
        samples[1500..2500].copy_from_slice(&stretch);
        here.write("gap.csv", lead(&samples));
        let result = here.json("extract gap.csv --recipe ecg --rate 125 -o table.csv");
        assert!(result["skipped"].to_string().contains("gap.csv#t=1"), "{result}");
        // The rhythm is even, so every beat is outside any run of early beats.
        let columns = here.columns("table.csv");
        let table = here.read("table.csv");
        let lines = Vec::from_iter(table.lines().skip(1));
        let from_end = columns.iter().rev().position(|name| name.ends_with("run.depth")).unwrap();
        let value = |line: &str| line.rsplit(',').nth(from_end).unwrap().parse::<f64>().unwrap();

        assert!(lines.iter().all(|line| value(line) == 0.0));
    }
}

#[test]
fn a_brief_pulse_on_a_quiet_line_is_kept_where_no_beats_are_sought() {
    let here = Workspace::new();
    let mut noise = noise(4);
    let pulses = (0..2500).map(|n| if n % 250 == 100 { 5.0 } else { 1e-4 * noise() });
    here.write("pulses.csv", lead(&Vec::from_iter(pulses)));
    here.ok("extract pulses.csv --features time --rate 125 -o table.csv");
    let rms = here.columns("table.csv").iter().position(|name| name.ends_with("rms")).unwrap();
    assert!((here.values("table.csv")[0][rms] - 5.0 / 250f64.sqrt()).abs() < 0.01);
}

#[test]
fn a_dead_lead_gives_way_to_the_next_whatever_it_is_called() {
    let here = trained();
    for names in ["MLII,V5\n", "V4-V5,V1-V2\n"] {
        let rows = ecg(|_| false).into_iter().map(|sample| format!("0,{sample}\n"));
        for beats in as_file_and_stream(&here, &(names.to_owned() + &String::from_iter(rows))) {
            assert_eq!(beats.len(), 50, "{names}");
        }
    }
}

#[test]
fn broad_beats_are_judged_against_narrow_ones_or_else_flagged() {
    let here = trained();
    for beats in as_file_and_stream(&here, &lead(&ecg(|_| true))) {
        assert!(beats.len() == 50 && beats.iter().all(|beat| beat["unfamiliar"] == true));
    }
    here.write("mostly.csv", lead(&ecg(|beat| beat % 5 != 0)));
    here.ok("extract mostly.csv --recipe ecg --rate 125 -o table.csv");
    let columns = here.columns("table.csv");
    let column = |end| columns.iter().position(|name| name.ends_with(end)).unwrap();
    // An id has a comma in it, so the values are counted from the end of the line.
    let values = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        Vec::from_iter(
            cells[cells.len() - columns.len()..].iter().map(|cell| cell.parse::<f64>().unwrap()),
        )
    };
    let rows = Vec::from_iter(here.read("table.csv").lines().skip(1).map(values));
    assert_eq!(rows.len(), 50);
    for (beat, row) in rows.iter().enumerate() {
        assert_eq!(row[column("likeness.whole")] > 0.8, beat % 5 == 0, "{beat}");
        assert_eq!(row[column("usual_beat.doubt")], 0.0);
    }
}

#[test]
fn files_without_the_hearts_settings_keep_the_earlier_ones() {
    let here = trained();
    here.write("written.toml", "[[features]]\nkind = 'hrv'");
    let printed = here.ok("recipe written.toml");
    assert!(printed.contains("interpolation = \"sinc\""), "{printed}");
    let is_old = |line: &&str| !line.starts_with("detector") && !line.starts_with("interpolation");
    here.write("printed.toml", Vec::from_iter(printed.lines().filter(is_old)).join("\n"));
    let earlier = &here.json("recipe printed.toml")["features"][0];
    assert!(earlier["detector"] == "energy" && earlier["interpolation"] == "linear", "{earlier}");

    here.ok("train list.csv --features hrv --rate 125 -o hrv.json");
    let mut model: Value = serde_json::from_str(&here.read("hrv.json")).unwrap();
    for part in ["recipe", "extraction"] {
        model[part]["features"][0] = serde_json::json!({ "kind": "hrv" });
    }
    here.write("old.json", model.to_string());
    let old = pipeline::Model::load(&here.path("old.json")).unwrap();
    for features in [&old.recipe.features, &old.extraction.as_ref().unwrap().lead().features] {
        assert_eq!(&serde_json::to_value(&features[0]).unwrap(), earlier);
    }
}

#[test]
fn hrv_refuses_a_series_of_heart_rates() {
    let here = Workspace::new();
    let mut noise = noise(3);
    let rates = Vec::from_iter((0..121).map(|_| 70.0 + 3.0 * noise()));
    let drawn = |n: usize| {
        let [from, to] = [rates[n / 125], rates[n / 125 + 1]];
        from + (to - from) * (n % 125) as f64 / RATE
    };
    here.write("rates.csv", lead(&Vec::from_iter((0..15_000).map(drawn))));
    here.fails("extract rates.csv --features hrv --rate 125 -o table.csv", 1, &["no ECG"]);
}

/// Whether each of the fifty beats is broad, in a recording where six are.
fn is_one_of_six(beat: usize) -> bool {
    beat % 8 == 5
}

#[test]
fn a_rare_kind_of_beat_is_listed_at_its_r_peaks_and_drawn() {
    let here = Workspace::new();
    here.write("<i>.csv", lead(&ecg(is_one_of_six)));
    // A list that release 0.2 wrote is replaced, and then so is the new one.
    here.write("out.csv", "id,cluster,outlier_factor\na,0,1.0\n");
    let command = "cluster <i>.csv --recipe ecg --rate 125 -o out.csv --report r.html";
    let text = here.ok(command);
    let found = here.json(command);

    let mut beats = Vec::new();
    for moment in &found["anomalies"].as_array().unwrap()[..6] {
        let time = moment["time"].as_f64().unwrap();
        let beat = ((time - 0.3) / 0.8).round();
        assert!((time - 0.3 - 0.8 * beat).abs() < 0.02, "{time}");
        assert_eq!(moment["recording"], "<i>.csv");
        assert!(text.contains(&format!(" {time:.3} ")), "{text}");
        beats.push(beat as usize);
    }
    beats.sort_unstable();
    assert_eq!(beats, [5, 13, 21, 29, 37, 45]);

    let list = here.read("out.csv");
    assert!(list.starts_with("id,cluster,outlier_factor,anomaly\n"));
    let strangest = &found["anomalies"][0];
    let line = list.lines().nth(1 + strangest["row"].as_u64().unwrap() as usize).unwrap();
    let written: f64 = line.rsplit(',').next().unwrap().parse().unwrap();
    assert!((written - strangest["score"].as_f64().unwrap()).abs() < 1e-9);

    let page = here.read("r.html");
    assert!(["listed above", "Ordinary (", "Strange ("].iter().all(|part| page.contains(part)));
    assert!(!page.contains("<i>"));
}

#[test]
fn a_saved_table_keeps_the_times_of_its_beats_and_draws_no_signal() {
    let here = Workspace::new();
    here.write("a.csv", lead(&ecg(is_one_of_six)));
    here.ok("extract a.csv --recipe ecg --rate 125 -o table.csv");
    let direct = here.json("cluster a.csv --recipe ecg --rate 125");
    let saved = here.json("cluster table.csv --recipe ecg --report r.html");
    let time = |found: &Value| found["anomalies"][0]["time"].as_f64().unwrap();
    assert!((time(&direct) - time(&saved)).abs() < 0.01);
    let page = here.read("r.html");
    assert!(page.contains("listed above") && !page.contains("Ordinary ("));
}
