//! Studies whose classes follow a site, a session or a block of time, and sound ones beside them.

use rand::Rng;
use serde_json::Value;
use tests::{EdfSignal, edf};

use crate::workspace::{Workspace, buzz, codes};

/// Writes a table of noise. `describe` gives each row's cells under `header`, and the groups whose
/// offsets are added to it. A group's offset is the same in every table.
fn write_table(
    here: &Workspace,
    name: &str,
    header: &str,
    rows: usize,
    describe: impl Fn(usize) -> (String, Vec<usize>),
) {
    let draw =
        |rng: &mut dyn rand::RngCore| Vec::from_iter((0..10).map(|_| rng.gen_range(-1.0..1.0)));
    let mut rng = learn_core::seeded(name.bytes().map(u64::from).sum(), 0);
    let mut text = format!("{header},a,b,c,d,e,f,g,h,i,j\n");
    for row in 0..rows {
        let (cells, groups) = describe(row);
        let mut values: Vec<f64> = draw(&mut rng);
        for group in groups {
            for (value, offset) in
                values.iter_mut().zip(draw(&mut learn_core::seeded(group as u64, 1)))
            {
                *value += offset;
            }
        }
        text += &cells;
        text.extend(values.iter().map(|value| format!(",{value}")));
        text.push('\n');
    }
    here.write(name, text);
}

/// The messages of the critical findings.
fn critical(result: &Value) -> String {
    let findings = result["findings"].as_array().unwrap().iter();
    let critical = findings.filter(|finding| finding["severity"] == "critical");
    critical.map(|finding| finding["message"].as_str().unwrap()).collect()
}

fn is_above_chance(result: &Value) -> bool {
    result["intervals"]["uar"]["low"].as_f64() > result["chance_uar"].as_f64()
}

#[test]
fn a_column_or_a_corpus_that_is_the_class_is_named() {
    let here = Workspace::new();
    write_table(&here, "t.csv", "label,subject,site,label_name,sex", 160, |row| {
        let (person, site) = (row / 20, row / 80);
        (
            format!(
                "c{site},p{person},{},class {site},{}",
                ["north", "south"][site],
                ["f", "m"][person % 2]
            ),
            vec![site],
        )
    });
    let found = critical(&here.json("evaluate t.csv"));
    assert!(
        found.contains("`site` alone") && !found.contains("label_name") && !found.contains("sex"),
        "{found}"
    );
    assert!(codes(&here.json("audit t.csv")).contains(&"label-from-factor"));

    for (corpus, name) in ["x.csv", "y.csv"].into_iter().enumerate() {
        write_table(&here, name, "label,subject", 80, |row| {
            (format!("c{corpus},p{}", row / 20), vec![corpus])
        });
    }
    assert!(
        critical(&here.json("evaluate x.csv y.csv --cv subjects:4")).contains("`corpus` alone")
    );
}

#[test]
fn sites_are_held_out_if_the_classes_follow_them() {
    let here = Workspace::new();
    let study = |class_of: fn(usize) -> usize| {
        write_table(&here, "t.csv", "label,subject,site", 600, |row| {
            (format!("c{},p{},t{}", class_of(row / 20), row / 20, row / 100), vec![row / 100])
        });
        here.json("evaluate t.csv")
    };
    let nested = study(|person| person / 5 % 2);
    assert_eq!((&nested["cv"], &nested["intervals"]["count"]), (&"groups:site".into(), &6.into()));
    assert!(!is_above_chance(&nested));
    assert!(critical(&here.json("evaluate t.csv --cv subjects:5")).contains("groups:site"));

    let crossed = study(|person| person % 2);
    assert_eq!((&crossed["cv"], &crossed["trustworthy"]), (&"subjects:5".into(), &true.into()));
}

#[test]
fn a_slight_confound_is_critical_if_the_score_rests_on_it() {
    let here = Workspace::new();
    // Three in five of each device's rows have its class.
    let device = |row: usize| (row + usize::from(row / 2 % 5 < 2)) % 2;
    let study = |class_matters: bool| {
        write_table(&here, "t.csv", "label,subject,device", 2000, |row| {
            let groups =
                if class_matters { vec![device(row), 2 + row % 2] } else { vec![device(row)] };
            (format!("c{},p{},d{}", row % 2, row / 100, device(row)), groups)
        });
        here.json("evaluate t.csv")
    };
    assert!(critical(&study(false)).contains("`device` explains much"));
    assert_eq!(study(true)["trustworthy"], true);
}

#[test]
fn uneven_sexes_neither_change_the_split_nor_spoil_a_real_effect() {
    let here = Workspace::new();
    write_table(&here, "t.csv", "label,subject,sex,medication", 400, |row| {
        let sex = (row + usize::from(row / 2 % 10 < 3)) % 2;
        (format!("c{},p{row},{},{}", row % 2, ["f", "m"][sex], ["", "yes"][row % 2]), vec![row % 2])
    });
    let result = here.json("evaluate t.csv");
    assert_eq!(
        (&result["cv"], codes(&result)),
        (&"subjects:5".into(), vec!["uneven-classes", "table"])
    );
}

#[test]
fn a_site_that_is_written_as_a_number_is_no_feature() {
    let here = Workspace::new();
    write_table(&here, "t.csv", "label,subject,site,days_in_hospital", 160, |row| {
        (format!("c{},p{},{},{}", row / 80, row / 10, row / 80, row / 10), vec![])
    });
    here.ok("train t.csv -o m.json");
    let model: Value = serde_json::from_str(&here.read("m.json")).unwrap();
    let columns = model["columns"].as_array().unwrap();
    assert!(columns.contains(&"days_in_hospital".into()) && !columns.contains(&"site".into()));
    assert!(critical(&here.json("evaluate t.csv")).contains("`site` alone"));
}

#[test]
fn groups_are_known_under_other_names_and_in_combination() {
    let here = Workspace::new();
    for name in ["site_label", "SiteID", "session"] {
        write_table(&here, "t.csv", &format!("label,subject,{name}"), 160, |row| {
            (format!("c{},p{},t{}", row / 80, row / 10, row / 80), vec![row / 80])
        });
        assert!(
            critical(&here.json("evaluate t.csv")).contains(&format!("`{name}` alone")),
            "{name}"
        );
    }
    write_table(&here, "t.csv", "label,subject,site,room", 320, |row| {
        let (site, room) = (row / 160, row / 80 % 2);
        (format!("c{},p{},t{site},r{room}", site ^ room, row / 10), vec![row / 80])
    });
    assert_eq!(here.json("evaluate t.csv")["cv"], "groups:room+site");
}

#[test]
fn a_column_of_times_shows_blocks_in_any_order_of_rows() {
    let here = Workspace::new();
    let times: [(&str, &dyn Fn(usize) -> String); 2] = [
        ("recorded", &|time| format!("2024-01-13T10:{:02}:{:02}", time / 4, time % 4 * 15)),
        ("date", &|time| format!("2024-{:02}-{:02}", 1 + time / 20, 1 + time % 20)),
    ];
    for (name, cell) in times {
        write_table(&here, "t.csv", &format!("label,subject,{name}"), 120, |row| {
            let time = row * 37 % 120;
            (format!("c{},ann,{}", time / 30, cell(time)), vec![time / 30])
        });
        assert!(critical(&here.json("evaluate t.csv")).contains(&format!("time in `{name}`")));
    }
}

#[test]
fn a_column_that_describes_the_class_is_only_noted() {
    let here = Workspace::new();
    write_table(&here, "t.csv", "label,subject,severity", 200, |row| {
        (
            format!("c{},p{row},{}", row % 2, ["none", "mild", "none", "severe"][row % 4]),
            vec![row % 2],
        )
    });
    let result = here.json("evaluate t.csv");
    assert!(
        result["trustworthy"] == true && result.to_string().contains("describe them: severity")
    );
}

#[test]
fn early_sessions_against_late_ones_are_a_confound() {
    let here = Workspace::new();
    write_table(&here, "t.csv", "label,subject,visit", 320, |row| {
        let (person, visit) = (row / 40, row / 10 % 4);
        (format!("c{},p{person},v{visit}", (visit / 2 + person) % 2), vec![person; visit])
    });
    let result = here.json("evaluate t.csv --cv sessions --by visit");
    assert!(critical(&result).contains("neighbouring sessions"), "{result}");
    assert_eq!(result["by"]["visit"].as_array().unwrap().len(), 4);
}

#[test]
fn personal_models_hold_out_sessions_or_say_that_they_cannot() {
    let here = Workspace::new();
    let write = |sittings: usize| {
        write_table(&here, "t.csv", "label,subject,session", 8 * sittings * 10, |row| {
            let sitting = row / 10;
            let class = (sitting + sitting / sittings) % 2;
            (format!("c{class},p{},day{}", sitting / sittings, sitting % sittings), vec![sitting])
        });
    };
    write(2);
    assert!(critical(&here.json("evaluate t.csv --cv within:5")).contains("session alone"));
    assert_eq!(here.json("evaluate t.csv")["trustworthy"], true);
    here.fails("evaluate t.csv --cv sessions", 1, &["p0 has no class in two sessions"]);

    write(6);
    for cv in ["within:3", "sessions"] {
        let result = here.json(&format!("evaluate t.csv --cv {cv}"));
        assert!(result["protocol"].as_str().unwrap().contains("holding out sessions"));
        assert!(!is_above_chance(&result) && result["trustworthy"] == true, "{result}");
    }
    write_table(&here, "t.csv", "label,subject", 80, |row| {
        (format!("c{},p{}", row % 2, row / 20), vec![])
    });
    here.fails("evaluate t.csv --cv sessions", 1, &["no sessions", "{session}"]);
}

#[test]
fn sessions_are_read_from_paths() {
    let here = Workspace::new();
    for take in 0..24 {
        let name = format!(
            "in/sub-0{}/ses-{}/{}_{take}.wav",
            take / 12,
            ["pre", "post"][take / 6 % 2],
            ["a", "b"][take % 2]
        );
        here.wav(&name, 8000, &buzz(100.0 + 7.0 * take as f64, take as u32, 8000));
    }
    for pattern in ["{label}_*", "{subject}/{session}/{label}_*"] {
        here.ok(&format!(
            "evaluate in --features time --pattern {pattern} --cv sessions --predictions p.csv"
        ));
        let lines = here.read("p.csv");
        let folds =
            Vec::from_iter(lines.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()));
        assert_eq!(Vec::from_iter(folds.chunk_by(|a, b| a == b).map(<[_]>::len)), [6; 4]);
    }
}

#[test]
fn the_spans_of_one_file_go_by_blocks_of_time() {
    let here = Workspace::new();
    // Noise whose level wanders.
    let mut rng = learn_core::seeded(0, 0);
    let level = |sample: usize| 300.0 + 200.0 * (sample as f64 / 9000.0).sin();
    let values =
        (0..60_000).map(|sample| (level(sample) * rng.gen_range(-1.0..1.0)) as _).collect();
    here.write(
        "r.edf",
        edf(
            &[EdfSignal { name: "Cz", unit: "uV", top: 1.0, values }],
            &Vec::from_iter(0..600),
            &[],
        ),
    );
    let evaluate = |spans_in_block: usize, options: &str| {
        let span = |span: usize| {
            format!("r.edf,c{},ann,{},{}\n", span / spans_in_block % 4, 5 * span, 5 * span + 5)
        };
        here.write(
            "m.csv",
            "path,label,subject,start,end\n".to_owned() + &(0..120).map(span).collect::<String>(),
        );
        here.json(&format!("evaluate m.csv --features time {options}"))
    };
    assert!(critical(&evaluate(30, "")).contains("block of time alone"));
    assert!(critical(&evaluate(10, "--cv kfold:5")).contains("block of time alone"));
    let in_turns = evaluate(10, "");
    assert_eq!(
        (&in_turns["cv"], &in_turns["trustworthy"]),
        (&"within:5".into(), &true.into()),
        "{in_turns}"
    );
}

#[test]
fn the_files_of_one_supposed_person_are_held_out() {
    let here = Workspace::new();
    let mut manifest = "path,label,subject,start,end\n".to_owned();
    for file in 0..8 {
        here.wav(&format!("{file}.wav"), 8000, &buzz(100.0 + 20.0 * f64::from(file), file, 8000));
        for part in 0..4 {
            let start = 0.08 * f64::from(part);
            manifest += &format!("{file}.wav,c{},X,{start},{}\n", file % 2, start + 0.08);
        }
    }
    here.write("m.csv", manifest);
    let result = here.json("evaluate m.csv --features spectral --classifier knn");
    assert!(result["intervals"]["count"] == 8 && !is_above_chance(&result), "{result}");
}

#[test]
fn copies_in_one_modality_are_kept_together() {
    let here = Workspace::new();
    let cells = |row: usize| format!("r{row},c{},p{}", row % 60 % 2, row * 7 % 11);
    write_table(&here, "noise.csv", "id,label,subject", 240, |row| (cells(row), vec![]));
    write_table(&here, "copies.csv", "id,label,subject", 240, |row| {
        (cells(row), vec![row % 60; 50])
    });
    let result = here.json("evaluate a=noise.csv b=copies.csv --classifier knn");
    assert!(codes(&result).contains(&"near-duplicates") && !is_above_chance(&result), "{result}");
}

#[test]
fn people_who_differ_widely_are_no_families_of_copies() {
    let here = Workspace::new();
    write_table(&here, "t.csv", "label,subject", 160, |row| {
        (format!("c{},p{}", row % 2, row / 20), [vec![2 + row / 20; 8], vec![row % 2]].concat())
    });
    let result = here.json("evaluate t.csv --cv within:5");
    assert!(
        !codes(&result).contains(&"near-duplicates") && result["uar"].as_f64() > Some(0.8),
        "{result}"
    );
}

#[test]
fn equal_answers_are_no_copies() {
    let here = Workspace::new();
    let mut rng = learn_core::seeded(0, 0);
    let mut text = "label,subject,a,b,c,d,e\n".to_owned();
    for row in 0..1000 {
        text += &format!("c{},p{}", row % 2, row / 50);
        text.extend((0..5).map(|_| format!(",{}", (row + usize::from(rng.gen_bool(0.25))) % 2)));
        text.push('\n');
    }
    here.write("t.csv", text);
    // Most of five answers that are each right three times in four are right 89.6% of the time.
    let result = here.json("evaluate t.csv");
    assert!((result["uar"].as_f64().unwrap() - 0.896).abs() < 0.03, "{result}");
    assert_eq!(codes(&result), [""; 0]);
}

#[test]
fn a_label_in_disguise_is_flagged_and_not_trained_on() {
    let here = Workspace::new();
    let classes = ["anger", "joy", "fear"];
    let write = |header: &str, cells: &dyn Fn(usize) -> String| {
        write_table(&here, "t.csv", &format!("label,subject,{header}"), 120, |row| {
            (format!("{},p{},{}", classes[row % 3], row / 12, cells(row)), vec![])
        });
    };
    let votes = |row: usize| {
        let count = |class: usize| (row % 5 + if row % 3 == class { 4 } else { 0 }).to_string();
        Vec::from_iter((0..3).map(count)).join(",")
    };
    let disguises: [(&str, &dyn Fn(usize) -> String); 4] = [
        ("votes_anger,votes_joy,votes_fear", &votes),
        ("Angry,Joy,Fear", &votes),
        ("flag", &|row| usize::from(row % 3 == 1).to_string()),
        ("rater2", &|row| (if row % 7 == 0 { 1 } else { row % 3 }).to_string()),
    ];
    for (header, cells) in disguises {
        write(header, cells);
        let name = header.split(',').next().unwrap();
        assert!(critical(&here.json("evaluate t.csv")).contains(name), "{header}");
        here.fails("train t.csv -o m.json", 1, &[name, "--trust-features"]);
    }
    here.ok("train t.csv -o m.json --trust-features");

    write("phq", &|row| (5 * (row % 3) + row % 5).to_string());
    assert!(critical(&here.json("evaluate t.csv")).contains("phq"));
    write("power_anger,power_joy,power_fear", &|row| votes(row).replace(',', ".5,"));
    assert_eq!(here.json("evaluate t.csv")["trustworthy"], true);
    // Another tool's guesses, which are right about half of the time, are features like any other.
    write("anger,joy,fear", &|row| votes(if row % 2 == 0 { row } else { row / 6 }));
    assert_eq!(here.json("evaluate t.csv")["trustworthy"], true);
}

#[test]
fn folders_that_are_named_like_people_are_no_classes() {
    for folders in [["f1", "f2", "m1"], ["Speaker 1", "Speaker 2", "Speaker 3"]] {
        let here = Workspace::new();
        for take in 0..12 {
            let name = format!("in/{}/{}_{take}.wav", folders[take / 4], ["a", "b"][take % 2]);
            here.wav(&name, 8000, &buzz(100.0 + 9.0 * take as f64, take as u32, 8000));
        }
        here.fails("evaluate in --features time", 1, &["named like people", "--pattern"]);
        assert_eq!(
            here.json("evaluate in --features time --pattern {subject}/{label}_*")["cv"],
            "subjects:3"
        );
    }
}
