//! The order-leak check on tables that are known to leak, and on honest ones in many orders.

use evaluate::audit::Measurement::Unknown;
use evaluate::audit::{of_table, order_leak};
use learn_core::{Categories, Code, FeatureTable, seeded};
use ndarray::Axis;
use rand::seq::SliceRandom;

use crate::reference;

/// The same rows, sorted by `key(class, subject)`.
fn reordered<K: Ord>(table: &FeatureTable, key: impl Fn(usize, usize) -> K) -> FeatureTable {
    let labels = table.labels().unwrap();
    let subjects = table.subjects().unwrap();
    let mut rows: Vec<usize> = (0..table.ids().len()).collect();
    rows.sort_by_key(|&row| key(labels.codes()[row], subjects.codes()[row]));
    let names =
        |all: &Categories| Categories::new(rows.iter().map(|&row| &all.names()[all.codes()[row]]));
    let ids = rows.iter().map(|&row| table.ids()[row].clone()).collect();
    FeatureTable::new(ids, table.columns().to_vec(), table.values().select(Axis(0), &rows))
        .and_then(|sorted| sorted.with_labels(names(labels))?.with_subjects(names(subjects)))
        .unwrap()
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn the_leaky_tables_are_flagged_and_the_honest_ones_are_not() {
    for (name, leaky) in
        [("accumulated", true), ("overwritten", true), ("entire", false), ("voiced", false)]
    {
        for seed in 0..3 {
            let findings = of_table(&reference(&format!("ravdess-{name}")), Unknown, seed);
            assert_eq!(
                findings.iter().any(|f| f.code == Code::OrderLeak),
                leaky,
                "{name}: {findings:?}"
            );
            assert!(
                leaky || findings.iter().all(|f| f.code == Code::Duplicates),
                "{name}: {findings:?}"
            );
        }
        println!("{name}: {:?}", order_leak(&reference(&format!("ravdess-{name}")), Unknown, 0));
    }
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn false_alarms_are_rare() {
    let tables = ["ravdess-entire", "ravdess-voiced"].map(reference);
    // In RAVDESS, odd and even actors are the two sexes.
    for men_first in [false, true] {
        let alarm = |trial: &usize| {
            let mut places: Vec<usize> = (0..24).collect();
            places.shuffle(&mut seeded(*trial as u64, 7));
            let key =
                |class, subject: usize| (class, men_first && subject % 2 == 1, places[subject]);
            order_leak(&reordered(&tables[trial % 2], key), Unknown, *trial as u64)
                .unwrap()
                .is_some()
        };
        let alarms = (0..200).filter(alarm).count();
        println!("false alarms with men first {men_first}: {alarms} of 200");
        assert!(alarms <= 4);
    }
}
