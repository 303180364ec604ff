//! Brain–computer interfaces on made-up EEG: from files, adapted, and live.

use std::f64::consts::TAU;

use rand::Rng;
use serde_json::Value;

use crate::clinic::{items, noise, number};
use crate::live::{assert_same, is_refused, piped};
use crate::workspace::Workspace;

const RATE: usize = 128;

/// Rows of three channels and a marker. A cue comes `every` so many seconds, and `respond` gives each channel's
/// value from its text, the seconds since it, and some noise.
fn session(
    seed: u64,
    cues: &[&str],
    count: usize,
    every: f64,
    respond: impl Fn(&str, f64, [f64; 3]) -> [f64; 3],
) -> String {
    let mut rng = learn_core::seeded(seed, 0);
    let mut text = String::from("time,C3,Cz,C4,Marker\n");
    let length = (every * RATE as f64) as usize;
    for trial in 0..count + 2 {
        let cue =
            if (1..=count).contains(&trial) { cues[rng.gen_range(0..cues.len())] } else { "0" };
        for sample in 0..length {
            let [a, b, c] =
                respond(cue, sample as f64 / RATE as f64, [(); 3].map(|()| noise(&mut rng)));
            let time = (trial * length + sample) as f64 / RATE as f64;
            text +=
                &format!("{time},{a:.4},{b:.4},{c:.4},{}\n", if sample == 0 { cue } else { "0" });
        }
    }
    text
}

/// A target, which is marked 2, gives a bump at 0.3 s.
fn oddball(seed: u64, count: usize) -> String {
    session(seed, &["1", "1", "2"], count, 0.6, |cue, time, noise| {
        let bump = if cue == "2" { 0.5 * (-((time - 0.3) / 0.06).powi(2)).exp() } else { 0.0 };
        [noise[0], noise[1] + bump, noise[2] + bump / 2.0]
    })
}

fn with_oddballs() -> Workspace {
    let here = Workspace::new();
    for run in 0..4 {
        here.write(&format!("runs/s1/{run}.csv"), oddball(run, 200));
    }
    here.write("new.csv", oddball(9, 200));
    here.write(
        "r.toml",
        here.ok("recipe erp")
            .replace("after = 0.8", "after = 0.8\nlabels = { 1 = ['1'], 2 = ['2'] }"),
    );
    here.ok("train runs --recipe r.toml -o model.json");
    here
}

fn share_right(decisions: &Value) -> f64 {
    let rows = items(decisions);
    rows.iter().filter(|row| row["label"] == row["cue"]).count() as f64 / rows.len() as f64
}

#[test]
fn repetitions_make_a_speller_surer_in_a_file_and_live() {
    let here = with_oddballs();
    here.write("new.csv", oddball(9, 800));
    let [single, averaged] = ["", "--average 5"].map(|option| {
        let file = here.json(&format!("predict model.json new.csv {option}"));
        for piece in [61, 1 << 20] {
            let live = piped(&here, option, here.read("new.csv").as_bytes(), piece);

            assert_eq!(live.len(), items(&file).len());
            for (ours, theirs) in live.iter().zip(items(&file)) {
                assert_eq!(
                    ["time", "end", "cue"].map(|key| &ours[key]),
                    ["time", "end", "cue"].map(|key| &theirs[key])
                );
                tests::assert_close(
                    "probability",
                    [number(&ours["probabilities"]["2"])],
                    [number(&theirs["probabilities"]["2"])],
                    0.03,
                );
            }
        }
        file
    });
    assert!(items(&single).len() == 800 && (160..=161).contains(&items(&averaged).len()));
    // The best possible are 81% and 97%.
    assert!((0.7..0.81).contains(&share_right(&single)), "{}", share_right(&single));
    assert!(share_right(&averaged) > 0.87, "{}", share_right(&averaged));
    let scored = here.json("evaluate model.json new.csv --average 5");
    tests::assert_close(
        "accuracy",
        [number(&scored["averaged"]["accuracy"])],
        [share_right(&averaged)],
        0.02,
    );

    here.ok("extract new.csv --recipe r.toml -o t.csv");
    assert_eq!(
        share_right(&here.json("predict model.json t.csv --average 5")),
        share_right(&averaged)
    );
    // In use, a speller's cues name its stimuli, and no class.
    here.write(
        "letters.csv",
        here.read("new.csv").replace(",1\n", ",row1\n").replace(",2\n", ",row2\n"),
    );
    let spelt = here.json("predict model.json letters.csv --average 1000");
    assert!(
        items(&spelt).len() == 2
            && items(&spelt)
                .iter()
                .all(|row| row["cue"] == format!("row{}", row["label"].as_str().unwrap()))
    );
}

#[test]
fn averaging_finds_nothing_in_noise() {
    let here = Workspace::new();
    for run in 0..4 {
        here.write(
            &format!("runs/s1/{run}.csv"),
            session(run, &["1", "1", "1", "1", "1", "2"], 600, 0.18, |_, _, noise| noise),
        );
    }
    here.write("r.toml", here.ok("recipe erp").replace("calibrate = false", ""));
    here.fails("evaluate runs --recipe r.toml --cv within:4 --average 10", 1, &["calibrate"]);
    let result = here.json("evaluate runs --recipe erp --cv within:4 --average 10");
    assert!(number(&result["averaged"]["unweighted"]["roc_area"]) < 0.65, "{}", result["averaged"]);
}

#[test]
fn an_evoked_potential_is_drawn_and_found_where_it_is() {
    let here = with_oddballs();
    let result = here.json("evaluate runs --recipe erp --cv within:4 --report r.html");
    assert_eq!(result["class_importance"][1]["channels"][0]["name"], "Cz");
    assert!(here.read("r.html").contains("Mean waves"));
}

#[test]
fn an_artefact_moves_no_decision_far() {
    let here = with_oddballs();
    // Every stimulus is followed by a huge swing, of the target's own shape.
    let swings = session(3, &["1"], 20, 0.6, |_, time, noise| {
        noise.map(|noise| noise + 30.0 * (-((time - 0.3) / 0.06).powi(2)).exp())
    });
    here.write(
        "swings.csv",
        [
            oddball(9, 200),
            swings
                .lines()
                .skip(1)
                .map(|row| {
                    let (time, rest) = row.split_once(',').unwrap();
                    format!("{},{rest}\n", time.parse::<f64>().unwrap() + 202.0 * 76.0 / 128.0)
                })
                .collect(),
        ]
        .concat(),
    );
    let decisions = here.json("predict model.json swings.csv");
    assert_eq!(items(&decisions).len(), 220);
    for row in &items(&decisions)[200..] {
        assert!(number(&row["probabilities"]["2"]) < 0.8, "{row}");
    }
}

#[test]
fn a_short_run_is_familiar_and_another_unit_is_not() {
    let here = with_oddballs();
    here.write("short.csv", oddball(5, 15));
    assert!(
        here.json("predict model.json short.csv").to_string().matches("unfamiliar").count() < 3
    );
    let volts = session(6, &["1", "2"], 60, 0.6, |_, _, noise| noise.map(|noise| 1e-3 * noise));
    is_refused(&here, "", volts.as_bytes(), "another unit");
}

#[test]
fn no_live_epoch_spans_a_gap() {
    let here = with_oddballs();
    let whole = here.read("new.csv");
    let rows = Vec::from_iter(whole.split_inclusive('\n'));
    let broken = [&rows[..4000], &rows[4500..]].concat().concat();
    here.write("broken.csv", &broken);
    let times = |rows: &[Value]| Vec::from_iter(rows.iter().map(|row| row["time"].clone()));
    let live = times(&piped(&here, "", broken.as_bytes(), 999));
    assert_eq!(live, times(items(&here.json("predict model.json broken.csv"))));
    assert!((190..194).contains(&live.len()), "{}", live.len());
}

#[test]
fn lights_are_known_by_their_classes_and_rest_is_told_from_them() {
    let here = Workspace::new();
    for person in 0..4 {
        let text = session(person, &["12", "15", "rest"], 24, 4.5, |cue, time, noise| {
            let wave = cue
                .parse()
                .map_or(0.0, |hertz: f64| 0.3 * (TAU * 2.0 * hertz * time + person as f64).sin());
            [noise[0] + wave, noise[1] - wave, noise[2]]
        });
        here.write(&format!("eeg/s{person}/run.csv"), text);
    }
    let result = here.json("evaluate eeg --recipe ssvep");
    assert!(
        number(&result["uar"]) > 0.95 && result["findings"].to_string().contains("12, 15 Hz"),
        "{result}"
    );

    here.ok("extract eeg --recipe ssvep -o t.csv");
    here.ok("train t.csv --recipe ssvep -o model.json");
    let file = here.json("predict model.json eeg/s0/run.csv");
    assert_same(&piped(&here, "", here.read("eeg/s0/run.csv").as_bytes(), 500), &file, 0.01);

    here.write("codes/s1/run.csv", oddball(0, 20));
    here.fails("extract codes --recipe ssvep -o c.csv", 1, &["frequencies", "named after them"]);
}

/// Each person's cap has other gains on each of two days. Imagining a hand weakens the other side.
fn with_imagery() -> Workspace {
    let here = Workspace::new();
    let mut manifest = String::from("path,subject,session\n");
    for (person, day) in (0..3).flat_map(|person| [(person, 1), (person, 2)]) {
        let mut rng = learn_core::seeded(person, day);
        let gains = [(); 3].map(|()| 4f64.powf(rng.gen_range(-1.0..1.0)));
        let text = session(10 * person + day, &["left", "right"], 50, 4.0, |cue, _, mut noise| {
            noise[if cue == "left" { 2 } else { 0 }] *= 0.75;
            [0, 1, 2].map(|channel| gains[channel] * (noise[channel] + 0.2 * noise[1]))
        });
        here.write(&format!("p{person}-{day}.csv"), text);
        manifest += &format!("p{person}-{day}.csv,p{person},{day}\n");
    }
    here.write("all.csv", manifest);
    here
}

#[test]
fn recentring_undoes_a_new_cap() {
    let here = with_imagery();
    for options in ["", "--cv sessions", "--reduce csp"] {
        let result = here.json(&format!("evaluate all.csv --recipe imagery --adapt=20 {options}"));
        assert!(result["n"] == 180 && result["adaptation"]["rows_adapted_on"] == 120, "{result}");
        assert!(
            number(&result["uar"]) > 0.9 && number(&result["adaptation"]["unadapted_uar"]) < 0.8,
            "{options} {result}"
        );
    }

    here.write("one.csv", "path,subject\np0-1.csv,p0\n");
    here.ok("train one.csv --recipe imagery -o m.json");
    here.ok("adapt m.json p2-1.csv --no-labels -o first.json");
    here.write("lefts.csv", session(0, &["left"], 20, 4.0, |_, _, noise| noise));
    here.write("dead.csv", session(0, &["left", "right"], 20, 4.0, |_, _, [a, _, c]| [a, 0.0, c]));
    for unfit in ["lefts.csv", "dead.csv"] {
        assert_eq!(here.json(&format!("adapt m.json {unfit} -o left.json"))["adapted"], false);
    }
    // A personal model can be moved on to another day.
    here.ok("adapt first.json p2-2.csv --no-labels -o second.json");
    let decisions = here.json("predict second.json p2-2.csv");
    assert!(
        share_right(&decisions) > 0.9 && decisions.to_string().matches("unfamiliar").count() < 10,
        "{decisions}"
    );
}

#[test]
fn normalising_per_speaker_recentres_covariances() {
    let here = with_imagery();
    here.write("days.csv", "path,subject\np0-1.csv,a\np1-1.csv,b\np2-1.csv,c\n");
    let result = here.json("evaluate days.csv --recipe imagery --normalise per-speaker");
    assert!(number(&result["uar"]) > 0.9, "{result}");
}
