//! Features across channels.

use rand::Rng;

use crate::workspace::{Workspace, codes};

/// Four runs of twenty cues. After `left`, the two channels move together; after `right`, apart.
/// Each channel alone is the same in both.
fn trials() -> Workspace {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut manifest = String::from("path,annotations,subject\n");
    for run in 0..4 {
        let mut text = String::from("C3,C4\n");
        for n in 0..6000 {
            let [source, a, b] = [(); 3].map(|()| rng.gen_range(-1.0..1.0));
            let sign = if n / 300 % 2 == 0 { 1.0 } else { -1.0 };
            let blink = if (run, n) == (0, 150) { 200.0 } else { 0.0 };
            text += &format!("{},{}\n", source + a + blink, sign * source + b);
        }
        here.write(&format!("run{run}.csv"), text);
        manifest += &format!("run{run}.csv,cues.csv,s{run}\n");
    }
    let cue = |trial: usize| format!("{},3,{}\n", 3 * trial, ["left", "right"][trial % 2]);
    here.write(
        "cues.csv",
        format!("onset,duration,label\n{}", String::from_iter((0..20).map(cue))),
    );
    here.write("all.csv", manifest);
    here
}

#[test]
fn what_lies_between_channels_is_decoded_and_reloads() {
    let here = trials();
    for steps in ["tangent,unscaled", "csp"] {
        let recipe = format!("all.csv --rate 100 --recipe imagery --reduce {steps}");
        assert!(here.json(&format!("evaluate {recipe}"))["uar"].as_f64() > Some(0.95), "{steps}");
        here.ok(&format!("train {recipe} -o m.json"));
        let decisions = here.json("predict m.json all.csv --rate 100");
        assert_eq!(
            (&decisions[22]["label"], &decisions[23]["label"]),
            (&"left".into(), &"right".into())
        );
    }
    let alone =
        here.json("evaluate all.csv --rate 100 --recipe imagery --features time --reduce none");
    assert!(alone["uar"].as_f64() < Some(0.7), "{}", alone["uar"]);
}

#[test]
fn a_trial_with_an_artefact_is_left_out_and_named() {
    let here = trials();
    here.write(
        "r.toml",
        here.ok("recipe imagery").replace("after = 3.5", "after = 3.5\nreject_over = 20"),
    );
    let result = here.json("evaluate all.csv --rate 100 --recipe r.toml");
    assert_eq!(
        (&result["n"], &result["skipped"][0]["id"]),
        (&79.into(), &"run0.csv#t=0.500,3.500".into())
    );
    assert!(codes(&result).contains(&"skipped"));
    here.write("run0.csv", here.read("run0.csv").replace("C3,C4", "C3 (uV),C4 (uV)"));
    here.fails("extract run0.csv --rate 100 --recipe r.toml -o t.csv", 1, &["150e-6"]);
}
