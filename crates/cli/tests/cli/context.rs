//! Smoothing, episodes, and the forms that predictions are written in.

use rand::Rng;

use crate::workspace::{Workspace, codes};

const WINDOWS: &str = "features = [{ kind = 'time' }]\n[segments]\nkind = 'windows'\nseconds = 1\n";

/// Four people's 1,200 s, whose class changes every 100 s and shows only faintly in one window.
/// The first `unmarked` seconds of each hundred have no class.
fn slow_states(unmarked: u32) -> Workspace {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut manifest = String::from("path,annotations,subject\n");
    for person in 0..4 {
        let sample =
            |n: u32| format!("{}\n", 0.2 * f64::from(n / 1000 % 2) + rng.gen_range(-1.0..1.0));
        here.write(
            &format!("p{person}.csv"),
            format!("x\n{}", String::from_iter((0..12_000).map(sample))),
        );
        manifest += &format!("p{person}.csv,states.csv,s{person}\n");
    }
    let state = |n: u32| {
        format!("{},{},{}\n", 100 * n + unmarked, 100 - unmarked, ["rest", "fit"][n as usize % 2])
    };
    here.write(
        "states.csv",
        format!("onset,duration,label\n{}", String::from_iter((0..12).map(state))),
    );
    here.write("all.csv", manifest);
    here.write("plain.toml", WINDOWS);
    here.write("smooth.toml", format!("smoothing = 1\n{WINDOWS}"));
    here
}

#[test]
fn smoothing_helps_a_score_and_a_saved_model_alike() {
    let here = slow_states(0);
    let score =
        |recipe: &str| here.json(&format!("evaluate all.csv --rate 10 --recipe {recipe}.toml"));
    let plain = score("plain");
    assert!(plain["uar"].as_f64() < Some(0.8), "{}", plain["uar"]);
    let smoothed = score("smooth");
    assert!(smoothed["uar"].as_f64() > Some(0.93), "{}", smoothed["uar"]);
    assert!(!codes(&smoothed).contains(&"smoothed-within-labels"));

    here.ok("train all.csv --rate 10 --recipe smooth.toml -o m.json");
    let episodes = here.json("predict m.json p0.csv --rate 10 --episodes");
    let episodes = episodes.as_array().unwrap();
    assert!((12..=18).contains(&episodes.len()), "{}", episodes.len());
    assert!(
        episodes.array_windows().all(|[a, b]| a["end"] == b["start"] && a["label"] != b["label"])
    );
}

#[test]
fn neighbours_that_give_the_labels_away_are_found() {
    let here = slow_states(10);
    let trials = here.json("evaluate all.csv --rate 10 --recipe smooth.toml");
    assert!(codes(&trials).contains(&"smoothed-within-labels") && trials["trustworthy"] == false);

    here.write("r.toml", format!("{WINDOWS}[[context]]\nkind = 'rolling'"));
    let overlaps = |cv: &str| {
        codes(&here.json(&format!("evaluate all.csv --rate 10 --recipe r.toml --cv {cv}")))
            .contains(&"context-overlap")
    };
    assert!(overlaps("within:3") && !overlaps("loso"));
}

#[test]
fn an_episode_too_brief_for_any_window_counts_as_missed() {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut manifest = String::from("path,annotations,subject\n");
    for person in 0..3 {
        // The loud stretch at 1,500 s is no fit, and the fit at 900 s is silent.
        let is_loud = |second: u32| (200..400).contains(&second) || (1500..1510).contains(&second);
        let sample =
            |n: u32| format!("{}\n", f64::from(is_loud(n / 2)) * 9.0 + rng.gen_range(-1.0..1.0));
        here.write(
            &format!("p{person}.csv"),
            format!("x\n{}", String::from_iter((0..3600).map(sample))),
        );
        manifest += &format!("p{person}.csv,fits.csv,s{person}\n");
    }
    here.write("all.csv", manifest);
    here.write("fits.csv", "onset,duration,label\n200,200,fit\n900,3,fit\n");
    here.write("r.toml", WINDOWS.replace("= 1", "= 10\nbackground = 'rest'"));
    here.ok("extract all.csv --rate 2 --recipe r.toml -o t.csv");
    for input in ["all.csv --rate 2 --episodes fit", "t.csv --map fit=seizure --episodes Seizure"] {
        let own = &here
            .json(&format!("evaluate {input} --recipe r.toml --classifier tree:max_depth=1"))["episodes"]
            [0];
        let figures =
            ["n", "sensitivity", "precision", "false_alarms_per_day"].map(|key| own[key].as_f64());
        assert_eq!(figures, [6.0, 0.5, 0.5, 48.0].map(Some), "{input}");
    }
    here.fails("evaluate t.csv --episodes fat", 1, &["fat", "fit"]);
}

#[test]
fn predictions_are_written_with_their_times_and_never_taken_for_labels() {
    let here = slow_states(0);
    here.ok("train all.csv --rate 10 --recipe smooth.toml -o m.json");
    let predict = "predict m.json p0.csv --rate 10";
    let decisions = here.json(&format!("{predict} --report p.html -o p.csv"));
    assert!(here.read("p.html").contains("<svg"));
    assert!(here.read("p.csv").lines().nth(3).unwrap().ends_with(",2.000,1.000"));
    here.ok(&format!("{predict} -o p.csv"));

    let expected = Vec::from_iter(decisions.as_array().unwrap().iter().map(|row| {
        format!("{} {}", row["start"].as_f64().unwrap(), row["label"].as_str().unwrap())
    }));
    for name in ["said.tsv", "said.edf", "said.atr"] {
        here.ok(&format!("{predict} -o {name}"));
        here.ok(&format!("{predict} -o {name}"));
        here.write("one.csv", format!("path,annotations\np0.csv,{name}\n"));
        let read_back = Vec::from_iter(
            here.windows("one.csv --rate 10", 1).iter().map(|window| window.replace('(', "")),
        );
        assert_eq!(read_back, expected, "{name}");
        here.fails(
            "train one.csv --rate 10 --recipe plain.toml -o n.json",
            1,
            &[name, "predictions"],
        );

        here.write(name, "onset\tduration\ttrial_type\n0\t1\ttruth\n");
        here.fails(&format!("{predict} -o {name}"), 2, &[name]);
    }
    here.write("one.csv", "path,annotations\np0.csv,p.csv\np1.csv,p.csv\n");
    here.ok("extract one.csv --rate 10 --recipe plain.toml --cache kept -o t.csv");
    assert!(codes(&here.json("evaluate t.csv")).contains(&"predicted-labels"));
    here.fails(
        "evaluate one.csv --rate 10 --recipe plain.toml --cache kept",
        1,
        &["p.csv", "predictions"],
    );
    here.fails("predict m.json all.csv --rate 10 -o all.tsv", 2, &["one whole recording"]);
}
