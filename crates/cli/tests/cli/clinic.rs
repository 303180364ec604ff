//! Made-up patients, as a table and as recordings.

use rand::Rng;
use serde_json::Value;
use tests::{EdfSignal, edf};

use crate::workspace::Workspace;

pub(crate) fn noise(rng: &mut impl Rng) -> f64 {
    (0..12).map(|_| rng.gen_range(-0.5..0.5)).sum()
}

/// A table of ten rows for each of these `people`. Two in ten are `ill`, and have `marker` raised by two
/// deviations. The five other columns are noise. `visit` gives other rows of the same people.
pub(crate) fn patients(people: std::ops::Range<u64>, visit: u64) -> String {
    let mut table = String::from("id,label,subject,sex,marker,a,b,c,d,e\n");
    for person in people {
        let mut rng = learn_core::seeded(visit, person);
        for row in 0..10 {
            let (class, mean) = if row < 2 { ("ill", 102.0) } else { ("well", 100.0) };
            let sex = ["f", "m"][person as usize % 2];
            table += &format!(
                "v{visit}p{person}r{row},{class},Patient-{person},{sex},{}",
                mean + noise(&mut rng)
            );
            table.extend((0..5).map(|_| format!(",{}", noise(&mut rng))));
            table.push('\n');
        }
    }
    table
}

/// Four people's EEG in `eeg/`, with 60 trials of 4 s each. The channels share much of their signal.
/// In the class `b`, C4 alone has a rhythm of this `amplitude` too.
pub(crate) fn with_planted_rhythm(amplitude: f64) -> Workspace {
    const RATE: usize = 128;
    let here = Workspace::new();
    for person in 0..4 {
        let mut rng = learn_core::seeded(5, person);
        let mut trials = Vec::new();
        let mut signals = ["F3", "F4", "C3", "C4", "P3", "P4"].map(|name| EdfSignal {
            name,
            unit: "uV",
            top: 100.0,
            values: Vec::new(),
        });
        for trial in 0..60 {
            let is_planted = rng.gen_bool(0.5);
            trials.push((4.0 * f64::from(trial), 4.0, if is_planted { "b" } else { "a" }));
            let step = std::f64::consts::TAU * rng.gen_range(17.0..23.0) / RATE as f64;
            for sample in 0..4 * RATE {
                let shared = 1.5 * noise(&mut rng);
                for signal in &mut signals {
                    let rhythm = f64::from(is_planted && signal.name == "C4")
                        * amplitude
                        * (step * sample as f64).sin();
                    signal.values.push((50.0 * (shared + noise(&mut rng) + rhythm)) as i16);
                }
            }
        }
        here.write(
            &format!("eeg/s{person}/run.edf"),
            edf(&signals, &Vec::from_iter(0..240), &trials),
        );
    }
    here.write("eeg.toml", here.ok("recipe eeg").replace("seconds = 30", "seconds = 4"));
    here
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
