//! What wearables and amplifiers save as text, and hearts that are hard to follow.

use rand::Rng;
use tests::Scratch;

use crate::common::{built_in, measure, open, open_with, values, windows, with_channels};

/// A minute of ECG at 250 Hz, whose T waves have this height beside the R waves' 1.
fn ecg(per_minute: f64, t_wave: f64) -> Vec<f64> {
    let mut rng = learn_core::seeded(0, 0);
    let period = 60.0 / per_minute;
    let sample = |n: u32| {
        let time = f64::from(n) / 250.0 % period;
        let wave = |at: f64, width: f64| (-0.5 * ((time - at) / width).powi(2)).exp();
        let complex = wave(0.06, 0.01) - 0.25 * wave(0.09, 0.01);
        complex + t_wave * wave(0.06 + 0.3 * period.min(0.9), 0.03) + rng.gen_range(-0.01..0.01)
    };
    (0..15_000).map(sample).collect()
}

fn rows(samples: &[f64], row: impl Fn(usize, f64) -> String) -> String {
    samples.iter().enumerate().map(|(n, &x)| row(n, x) + "\n").collect()
}

fn timed(samples: &[f64]) -> String {
    "time,ECG\n".to_owned() + &rows(samples, |n, x| format!("{},{x}", n as f64 / 250.0))
}

/// Expects one row, of a steady heart at this rate.
#[track_caller]
fn assert_steady(text: String, channels: &[&str], per_minute: f64) {
    let here = Scratch::new();
    here.write("a.txt", text);
    let dataset = measure(&open_with(&here, "a.txt", &with_channels(channels)), "hrv");
    let [row] = &values(&dataset)[..] else { panic!("not one row") };
    assert!((row[0] - per_minute).abs() < 0.5 && row[3] < 0.01, "{row:?}");
}

#[test]
fn no_interval_spans_a_dropout_or_a_burst_of_noise() {
    let mut rng = learn_core::seeded(1, 0);
    let faults: [&mut dyn FnMut() -> f64; 3] =
        [&mut || 0.0, &mut || f64::NAN, &mut || rng.gen_range(-30.0..30.0)];
    for fault in faults {
        let mut samples = ecg(70.0, 0.3);
        samples[6000..8000].fill_with(fault);
        assert_steady(timed(&samples), &[], 70.0);
    }
}

#[test]
fn tall_t_waves_are_no_beats_and_a_racing_heart_has_some() {
    assert_steady(timed(&ecg(70.0, 2.0)), &[], 70.0);
    let here = Scratch::new();
    here.write("a.csv", timed(&ecg(200.0, 0.3)));
    let beats = open(&here, "a.csv").dataset(&built_in("ecg")).unwrap();
    assert!(beats.table.ids().len().abs_diff(200) <= 1);
}

#[test]
fn what_is_stated_above_the_rows_is_used() {
    let heart = ecg(70.0, 0.3);
    let watch = "Name,Test\nSoftware Version,1.90\nDevice,\"Watch6,1\"\nSample Rate,250 hertz\n\nLead,Lead I\nUnit,µV\n\n";
    assert_steady(watch.to_owned() + &rows(&heart, |_, x| format!("{x:.3}")), &[], 70.0);
    assert_steady(
        watch.to_owned() + &rows(&heart, |_, x| format!("{x:.3}").replace('.', ",")),
        &[],
        70.0,
    );
    let bitalino = "# {\"00:07\": {\"column\": [\"nSeq\", \"I1\", \"A1\", \"A2\"], \"sampling rate\": 250}}\n# EndOfHeader\n";
    let ports =
        rows(&heart, |n, x| format!("{}\t0\t{}\t{:.0}\t", n % 16, n * n % 13, 512.0 + 300.0 * x));
    assert_steady(bitalino.to_owned() + &ports, &["A2"], 70.0);
    assert_steady(
        "1644227574.000000\n250.000000\n".to_owned() + &rows(&heart, |_, x| x.to_string()),
        &[],
        70.0,
    );
}

#[test]
fn a_wristbands_events_serve_all_its_files_on_one_clock() {
    let here = Scratch::new();
    let samples = rows(&[1.0; 40], |n, _| (n * n % 17).to_string());
    here.write("s/EDA.csv", format!("1644227574.0\n4.0\n{}", samples.repeat(4)));
    here.write("s/HR.csv", format!("1644227584.0\n1.0\n{samples}"));
    here.write("s/events.csv", "onset,duration,label\n15,20,stress\n");
    assert_eq!(windows(&here, "s/EDA.csv", 20), ["15 stress"]);
    assert_eq!(windows(&here, "s/HR.csv", 20), ["5 stress"]);
}

#[test]
fn beats_that_alternate_in_height_are_all_beats() {
    let height = |n: usize| if (n * 3 / 250).is_multiple_of(2) { 1.0 } else { 0.72 };
    let samples = Vec::from_iter(ecg(180.0, 0.2).iter().enumerate().map(|(n, x)| x * height(n)));
    assert_steady(timed(&samples), &[], 180.0);
}
