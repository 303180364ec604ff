//! The sets that compare channels, against theory.

use std::f64::consts::TAU;

use features_classic::dsp_core::{ChannelInfo, Multichannel};
use features_classic::{CoherenceSettings, CovarianceSettings, Segment, SegmentExtractor};
use rand::{Rng, SeedableRng};
use tests::assert_close;

fn segment(samples: [Vec<f64>; 3]) -> (Vec<ChannelInfo>, Segment) {
    let channels = ["a", "b", "c"].map(|name| ChannelInfo::new(name, 100.0)).to_vec();
    let held = Multichannel::held(channels.clone(), samples.to_vec()).unwrap();
    (channels, Segment::new(Segment::WHOLE, held))
}

#[test]
fn waves_covary_by_the_cosine_of_their_lag() {
    let wave = |size: f64, turns: f64| {
        Vec::from_iter((0..100).map(|n| 7.0 + size * (TAU * (f64::from(n) / 10.0 + turns)).sin()))
    };
    let (channels, segment) = segment([wave(1.0, 0.0), wave(2.0, 0.25), wave(3.0, 0.5)]);
    let set = CovarianceSettings::default().plan(&channels).unwrap();
    assert_eq!(set.columns()[2], "covariance.a/c");
    let expected = [1.0, 0.0, -3.0, 4.0, 0.0, 9.0].map(|product| product * 50.0 / 99.0);
    assert_close("covariance", set.extract(&segment).unwrap(), expected, 1e-9);
    assert!(CovarianceSettings::default().plan(&channels[..1]).is_err());
}

#[test]
fn coherence_is_the_share_of_power_that_is_common_whatever_the_delay() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let [source, noise, other] =
        [(); 3].map(|()| Vec::from_iter((0..40_000).map(|_| rng.gen_range(-1.0..1.0))));
    let mixed = source[1..].iter().zip(&noise).map(|(a, b)| 5.0 * (a + b)).collect();
    let (channels, segment) = segment([source, mixed, other]);
    let values = CoherenceSettings::default().plan(&channels).unwrap().extract(&segment).unwrap();
    assert_close("coherence", values, [0.5, 0.0, 0.0, 0.5, 0.0, 0.0], 0.03);
}
