//! Adapting to a new person.

use rand::Rng;

use crate::workspace::{Workspace, codes};

/// Each person's rows lie off the usual by more than the classes lie apart.
fn rows(people: std::ops::Range<u32>, classes: &[u32], is_labelled: bool) -> String {
    let mut text = String::from("id,label,subject,x,y\n");
    for person in people {
        let mut rng = learn_core::seeded(person.into(), 0);
        let shift = [3.0 * f64::from(person).sin(), 3.0 * f64::from(2 * person).cos()];
        for (row, class) in classes.iter().cycle().take(48).enumerate() {
            let [x, y] = [0, 1].map(|axis| {
                2.0 * f64::from(class >> axis & 1) + shift[axis] + rng.gen_range(-0.7..0.7)
            });
            let label = if is_labelled { format!("c{class}") } else { String::new() };
            text += &format!("p{person}r{row},{label},p{person},{x},{y}\n");
        }
    }
    text
}

fn study() -> Workspace {
    let here = Workspace::new();
    here.write("all.csv", rows(0..10, &[0, 1, 2, 3], true));
    here
}

fn accuracy(here: &Workspace, model: &str) -> f64 {
    here.write("test.csv", rows(11..12, &[3, 2, 1, 0], false));
    let decisions = here.json(&format!("predict {model} test.csv"));
    let is_right = |&row: &usize| decisions[row]["label"] == format!("c{}", 3 - row % 4);
    (0..48).filter(is_right).count() as f64 / 48.0
}

#[test]
fn the_adapted_score_stands_beside_the_unadapted_one() {
    let here = study();
    let plain = here.json("evaluate all.csv");
    assert!(plain.get("adaptation").is_none() && !codes(&plain).contains(&"adapted"));
    for (option, count) in [("--adapt", 320), ("--adapt=8 --adapt-labels", 400)] {
        let result = here.json(&format!("evaluate all.csv {option}"));
        let adaptation = &result["adaptation"];
        assert!(
            result["uar"].as_f64() > Some(0.9) && adaptation["unadapted_uar"].as_f64() < Some(0.5),
            "{adaptation}"
        );
        assert_eq!(
            (&result["n"], &adaptation["rows_adapted_on"]),
            (&count.into(), &(480 - count).into())
        );
        assert!(codes(&result).contains(&"adapted"));
    }
    assert!(here.ok("evaluate all.csv --adapt").contains("Unadapted"));
    here.fails("evaluate all.csv --adapt --cv kfold:3", 1, &["hold out whole subjects"]);
    here.fails("evaluate all.csv --adapt --normalise per-speaker", 1, &["already adapts"]);
}

#[test]
fn a_personal_model_is_an_ordinary_one() {
    let here = study();
    here.ok("train all.csv -o m.json");
    assert!(accuracy(&here, "m.json") < 0.6);
    for (is_labelled, option, used) in [(false, "", 0), (true, "", 48), (true, "--no-labels", 0)] {
        here.write("new.csv", rows(11..12, &[0, 1, 2, 3], is_labelled));
        let result = here.json(&format!("adapt m.json new.csv -o p.json {option}"));
        assert_eq!((&result["adapted"], &result["labelled"]), (&true.into(), &used.into()));
        assert!(accuracy(&here, "p.json") > 0.9);
    }
    assert!(here.ok("info p.json").contains("on 48 rows"));
    here.fails("adapt m.json new.csv -o m.json", 2, &["is an input"]);
    here.fails("adapt m.json all.csv -o p.json", 1, &["one person", "p0, p1"]);
}

#[test]
fn rows_that_lack_classes_change_nothing() {
    let here = study();
    here.ok("train all.csv -o m.json");
    for (classes, is_labelled) in
        [(&[0][..], false), (&[3], true), (&[0, 3], false), (&[0, 1, 2], false)]
    {
        here.write("new.csv", rows(11..12, classes, is_labelled));
        let result = here.json("adapt m.json new.csv -o p.json");
        assert!(result["adapted"] == false && codes(&result).contains(&"adapted"), "{classes:?}");
        assert_eq!(here.read("p.json"), here.read("m.json"));
    }
}

#[test]
fn a_model_that_adapting_would_spoil_is_left_alone() {
    // Classes that no line can part, as a forest can.
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut row = |n: u32| {
        let [x, y]: [f64; 2] = [rng.gen_range(-1.0..1.0), rng.gen_range(-1.0..1.0)];
        format!("r{n},{},p{},{x},{y}\n", x * y > 0.0, n / 60)
    };
    let header = "id,label,subject,x,y\n";
    here.write("all.csv", header.to_owned() + &String::from_iter((0..480).map(&mut row)));
    here.write("new.csv", header.to_owned() + &String::from_iter((480..540).map(&mut row)));
    here.write("r.toml", "calibrate = false\nclassifier.kind = 'forest'");
    here.ok("train all.csv --recipe r.toml -o m.json");
    let result = here.json("adapt m.json new.csv -o p.json");
    assert!(result["findings"].to_string().contains("did not help"), "{result}");

    here.write("few.csv", rows(0..3, &[0, 1], true));
    here.ok("train few.csv -o m.json");
    here.fails("adapt m.json new.csv -o p.json", 1, &["four named subjects"]);
}
