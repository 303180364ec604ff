//! Checks on real recordings and against peers. `docs/testing.md` says what they need.

mod anomalies;
mod arrays;
mod audit;
mod biosignals;
mod containers;
mod enterface;
mod ffmpeg;
mod neurokit;
mod praat;
mod pybispectra;
mod reference_tables;
mod scikit_learn;
mod speech;
mod weka;

use learn_core::FeatureTable;

fn reference(name: &str) -> FeatureTable {
    store::read_table::<()>(&tests::data(&format!("tables/{name}.csv"))).unwrap().table
}
