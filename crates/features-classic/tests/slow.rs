//! The sets for slow signals, against theory.

use features_classic::{ContourSettings, EdaSettings, Extractor, Signal};
use tests::assert_close;

#[test]
fn a_ramp_s_contour_follows_from_its_line() {
    // From 10 to 30 in 10 s.
    let ramp = Vec::from_iter((0..=100).map(|n| 10.0 + 0.2 * f64::from(n)));
    let deviation = 0.2 * ((101f64.powi(2) - 1.0) / 12.0).sqrt();
    let expected = [20.0, (deviation + 1e-4).ln(), 11.0, 20.0, 29.0, 2.0, 2.0001f64.ln()];
    for root in [1, 4] {
        let contour = ContourSettings { root, ..Default::default() }.plan(10.0).unwrap();
        let signal = Signal::new(ramp.iter().map(|x| x.powi(root as i32)).collect(), 10.0).unwrap();
        assert_close("contour", contour.extract(&signal).unwrap(), expected, 1e-9);
    }
}

#[test]
fn responses_are_counted_on_any_tonic_level_and_at_any_rate() {
    let eda = |rate: f64, height: f64| {
        let at = |time: f64| {
            let since = time % 30.0 - 10.0;
            let response = if since > 0.0 {
                (-since / 4.0).exp() * (1.0 - (-since * since).exp())
            } else {
                0.0
            };
            5.0 + 0.002 * time + height * response
        };
        let samples = (0..(120.0 * rate) as u32).map(|n| at(f64::from(n) / rate));
        let settings = EdaSettings { least_amplitude: 0.1 };
        settings
            .plan(rate)
            .unwrap()
            .extract(&Signal::new(samples.collect(), rate).unwrap())
            .unwrap()
    };
    for rate in [4.0, 250.0] {
        let calm = eda(rate, 0.0);
        assert!(
            (calm[0] - 5.12).abs() < 0.01 && (calm[1] - 0.002).abs() < 1e-4 && calm[3] == 0.0,
            "{calm:?}"
        );
        let aroused = eda(rate, 0.5);
        assert!(aroused[3] == 2.0 && (0.2..0.35).contains(&aroused[4]), "{aroused:?}");
        assert!((1.0..2.0).contains(&aroused[5]), "{aroused:?}");
    }
}

#[test]
fn a_sensor_that_is_off_the_skin_gives_nothing() {
    let samples = (0..240).map(|n| if n < 200 { 3.0 } else { 0.0 });
    let outcome = EdaSettings::default()
        .plan(4.0)
        .unwrap()
        .extract(&Signal::new(samples.collect(), 4.0).unwrap());
    assert!(matches!(outcome, Err(features_classic::Error::Flat)));
}
