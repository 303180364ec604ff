//! Skin conductance against NeuroKit2.

use features_classic::{EdaSettings, Extractor, Signal};
use tests::Pinned;

#[test]
#[ignore = "needs BISPEC_DATA and NeuroKit2"]
fn the_level_and_the_responses_agree() {
    let paths =
        Vec::from_iter((2..=9).map(|person| tests::data(&format!("wrist/S0{person}/EDA.csv"))));
    let printed = tests::output(tests::python("tests/peers/neurokit_eda.py").args(&paths));
    let peer = Pinned::parse(std::str::from_utf8(&printed).unwrap());
    let eda = EdaSettings::default().plan(4.0).unwrap();
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let samples = text.lines().skip(2).map(|line| line.parse().unwrap());
        let found = eda.extract(&Signal::new(samples.collect(), 4.0).unwrap()).unwrap();
        let ours = [found[0], found[2].exp() - 2e-4, found[3], found[4], found[5]];
        let theirs = peer.numbers(path.to_str().unwrap());
        let gaps = Vec::from_iter(ours.iter().zip(&theirs).map(|(a, b)| (a / b - 1.0).abs()));
        println!("{}: {ours:.4?}, apart by {gaps:.4?}", path.display());
        assert!(gaps.iter().all(|&gap| gap < 0.02), "{ours:?} {theirs:?}");
    }
}
