//! The paper's method with speakers held out: `cargo run --release --example paper_by_crates FOLDER`.

use dsp_core::Source;
use features_hos::{BispectrumSettings, FEATURE_NAMES, Frames};
use learn_core::{Chain, FeatureTable};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("give a folder of recordings")?;
    let settings = BispectrumSettings { frames: Frames::Voiced, ..Default::default() };
    let mut rows = Vec::new();
    for entry in corpus::Corpus::open(&folder, None)?.entries {
        let signal = signal_io::read_mono(std::path::Path::new(&folder).join(&entry.id))?;
        let features = settings.plan(signal.rate())?.estimate(&signal)?.features()?;
        rows.push((features, entry.label.unwrap_or_default(), entry.subject.unwrap_or_default()));
    }
    let table = FeatureTable::from_rows(FEATURE_NAMES, rows)?;
    let nearest = classify::Knn { k: 1, ..Default::default() };
    let method = Chain { steps: vec![reduce::MinMax {}], classifier: nearest };
    let evaluation = evaluate::score(&table, &method)?;
    println!("UAR {:.1}%. {}", 100.0 * evaluation.scores.uar, evaluation.protocol);
    Ok(())
}
