//! Coupling between channels, from files to findings.

use std::f64::consts::TAU;

use rand::Rng;

use crate::real_data::run;
use crate::workspace::Workspace;

/// Two minutes at 200 Hz. In the second, the phase of `slow` at 6 Hz sets the amplitude of `fast` at 40 Hz.
fn recording(seed: u64) -> String {
    let mut rng = learn_core::seeded(seed, 0);
    let mut text = String::from("slow,fast,<noise>\n");
    let mut phases = [0.0f64; 2];
    for n in 0..24_000 {
        for (phase, hertz) in phases.iter_mut().zip([6.0, 40.0]) {
            *phase += TAU * hertz / 200.0 + rng.gen_range(-0.1..0.1);
        }
        let depth = f64::from(n >= 12_000);
        let waves = [phases[0].cos(), (1.0 + depth * phases[0].cos()) * phases[1].cos(), 0.0];
        let [a, b, c] = waves.map(|wave| wave + rng.gen_range(-1.0..1.0));
        text += &format!("{a},{b},{c}\n");
    }
    text
}

fn study() -> Workspace {
    let here = Workspace::new();
    here.write("a.csv", recording(0));
    here.write("a-events.csv", "onset,duration,label\n0,60,rest\n60,60,task\n");
    here
}

#[test]
fn coupling_is_found_in_the_class_that_has_it() {
    let here = study();
    let test = "coupling a.csv --rate 200 --f1 2,12 --f2 30,50 --surrogates 99";
    let task = here.json(&format!("{test} --classes task"));
    let first = &task["peaks"][0];
    assert_eq!(
        (&task["epochs"], &first["seed"], &first["target"]),
        (&30.into(), &"slow".into(), &"fast".into())
    );
    assert!(
        first["p_value"] == 0.01 && (first["f1"].as_f64().unwrap() - 6.0).abs() <= 1.0,
        "{first}"
    );
    assert!(task["peaks"][1]["p_value"].as_f64() > Some(0.05));
    let rest = here.json(&format!("{test} --classes rest"));
    assert!(rest["peaks"][0]["p_value"].as_f64() > Some(0.05));
    assert_eq!(
        here.json(&format!("{test} --threads 1")),
        here.json(&format!("{test} --threads 2"))
    );
}

#[test]
fn each_measure_is_written_in_each_form_and_replaces_only_its_own() {
    let here = study();
    for (options, header, rows) in [
        ("pac --f1 4,5 --f2 30,31 --pairs slow:fast,slow:fast:<noise>", "f1,f2,value", 2 * 9),
        ("waveshape --f1 4,5 --f2 30,31 --surrogates 19", "f1,f2,real,imaginary,p_value", 3 * 9),
        ("delay --seconds 0.25", "seconds,value", 3 * 101),
    ] {
        here.ok(&format!(
            "coupling a.csv --rate 200 --measure {options} -o c.csv -o c.npz -o c.svg"
        ));
        assert!(here.read("c.csv").starts_with(&format!("seed,target,third,{header}\n")));
        assert_eq!(here.read("c.csv").lines().count(), 1 + rows);
        assert!(here.read("c.svg").contains("&lt;noise&gt;"));
    }
    here.fails("coupling a.csv --rate 200 -o a-events.csv", 2, &["already exists"]);
    here.fails("coupling a.csv --rate 200 --pairs slow:quick", 2, &["`quick`", "fast"]);
    here.fails("coupling a.csv --rate 200 --f2 150,180", 1, &["f2", "100 Hz"]);
    here.fails("coupling a.csv --rate 200 --measure delay --surrogates 99", 2, &["does not apply"]);
}

#[test]
fn a_pair_alone_has_the_peak_that_it_has_among_all_even_from_one_cache() {
    let here = study();
    let peaks = |options: &str| {
        here.json(&format!("coupling a.csv --rate 200 --cache kept{options}"))["peaks"].clone()
    };
    let all = peaks(" -o all.npz");
    for [seed, target] in [["<noise>", "fast"], ["fast", "slow"]] {
        let is_pair = |peak: &&serde_json::Value| peak["seed"] == seed && peak["target"] == target;
        let among_all = all.as_array().unwrap().iter().find(is_pair).unwrap();
        assert_eq!(&peaks(&format!(" --pairs {seed}:{target}"))[0], among_all);
    }
}

#[test]
fn copies_and_overlapping_epochs_count_once() {
    let here = Workspace::new();
    here.write("twice/a.csv", recording(0));
    here.write("twice/b.csv", recording(0));
    assert_eq!(here.json("coupling twice --rate 200")["epochs"], 60);

    let cues = (0..100).map(|half| format!("{},0,cue\n", f64::from(half) / 2.0));
    here.write("a.csv", recording(0));
    here.write("a-events.csv", format!("onset,duration,label\n{}", String::from_iter(cues)));
    here.write("r.toml", "[segments]\nkind = 'events'\nbefore = 0\nafter = 2");
    assert_eq!(here.json("coupling a.csv --rate 200 --recipe r.toml")["epochs"], 25);
}

#[test]
fn the_coupling_set_tells_the_classes_apart() {
    let here = study();
    let mut manifest = String::from("path,annotations,subject\n");
    for person in 0..3 {
        here.write(&format!("p{person}.csv"), recording(person));
        manifest += &format!("p{person}.csv,a-events.csv,s{person}\n");
    }
    here.write("all.csv", manifest);
    let steps = "reduce = [{ kind = 'columns', keep = ['theta/gamma.slow/fast'] }]";
    here.write("r.toml", format!("{steps}\nfeatures = [{{ kind = 'coupling' }}]\n[segments]\nkind = 'windows'\nseconds = 10"));
    let result = here.json("evaluate all.csv --rate 200 --recipe r.toml");
    assert!(result["features"] == 36 && result["uar"].as_f64() > Some(0.9), "{}", result["uar"]);
}

#[test]
#[ignore = "needs BISPEC_DATA and NumPy"]
fn numpy_reads_the_coupling_of_real_eeg() {
    let here = Workspace::new();
    let options = "--channels C3,Cz,C4 --f1 8,14 --f2 8,30 --surrogates 99";
    let found =
        run(&here, &format!("coupling @imagery --measure waveshape {options} -o shape.npz"));
    let mut numpy = tests::python("tests/peers/results.py");
    let read = tests::output(numpy.arg("npz").arg(here.path("shape.npz")));
    let read: serde_json::Value = serde_json::from_slice(&read).unwrap();
    assert_eq!(read["seeds"], found["channels"]);
    assert_eq!(read["shape"], serde_json::json!([3, 13, 45]));
    // No p-value of 99 surrogates is under 1 / 100.
    let of_peak = found["peaks"][0]["p_value"].as_f64().unwrap();
    assert!((0.01..=of_peak).contains(&read["least_p"].as_f64().unwrap()), "{read}");
}
