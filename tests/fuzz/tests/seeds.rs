//! The seeds, and a quick seeded round of damage to each, with no fuzzer needed.

use rand::{Rng, SeedableRng};

type Target = fn(&[u8]) -> bool;

#[test]
fn seeds_are_accepted_and_damage_never_panics() {
    let targets: [(&str, Target); 17] = [
        ("arff", fuzz::arff),
        ("audio", fuzz::audio),
        ("brainvision", fuzz::brainvision),
        ("bundle", fuzz::bundle),
        ("container", fuzz::container),
        ("stages", fuzz::stages),
        ("edf", fuzz::edf),
        ("eeglab", fuzz::eeglab),
        ("nsrr", fuzz::nsrr),
        ("pipe", fuzz::pipe),
        ("sidecar", fuzz::sidecar),
        ("text_grid", fuzz::text_grid),
        ("turns", fuzz::turns),
        ("npy", fuzz::npy),
        ("sheet", fuzz::sheet),
        ("text", fuzz::text),
        ("wfdb", fuzz::wfdb),
    ];
    for (name, target) in targets {
        for file in
            std::fs::read_dir(format!("{}/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
        {
            let path = file.unwrap().path();
            let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
            let seed = std::fs::read(&path).unwrap();
            assert!(target(&seed), "{path:?}");
            for round in 0..400 {
                let mut damaged = seed.clone();
                for _ in 0..=round % 4 {
                    damaged[rng.gen_range(0..seed.len())] =
                        [rng.r#gen(), 0, 0xFF, b'9', b'-', b','][rng.gen_range(0..6)];
                }
                target(
                    &damaged
                        [..if round % 5 == 0 { rng.gen_range(0..seed.len()) } else { seed.len() }],
                );
            }
        }
    }
}
