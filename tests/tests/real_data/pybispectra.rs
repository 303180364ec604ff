//! The bispectrum, cross-bispectrum and bicoherence against PyBispectra.

use dsp_core::{Signal, Source};
use features_hos::{BispectrumSettings, Normalisation, Precision};
use tests::Pinned;

#[test]
#[ignore = "needs PyBispectra"]
fn values_match_where_definitions_coincide() {
    let printed = tests::output(&mut tests::python("tests/peers/pybispectra_values.py"));
    let peer = Pinned::parse(std::str::from_utf8(&printed).unwrap());
    let [x, y, z] =
        [0, 1, 2].map(|row| Signal::new(peer.matrix("signals").row(row).to_vec(), 64.0).unwrap());
    for (precision, tolerance) in [(Precision::F32, 1e-4), (Precision::F64, 1e-11)] {
        let settings = BispectrumSettings {
            frame_seconds: 1.0,
            overlap: 0.0,
            precision,
            ..Default::default()
        };
        let plan = settings.plan(64.0).unwrap();
        // Its `Threenorm` is the mean of |X₁X₂X₃|, and it fills only the half where f1 ≤ f2.
        let auto = plan.bicoherence(&z, Normalisation::Hagihira).unwrap();
        let cross =
            plan.cross_bicoherence([&y as &dyn Source, &x, &z], Normalisation::Hagihira).unwrap();
        for (name, ours) in [("auto", auto), ("cross", cross)] {
            let bins = ours.bispectrum().bins().filter(|(l, m, _)| m <= l);
            peer.check(
                name,
                bins.flat_map(|(l, m, b)| [b.re, b.im, ours.get(l, m).unwrap()]),
                tolerance,
            );
        }
    }
}
