//! Fitting and predicting, beside scikit-learn on the same rows and cores.
//!
//! Each case runs in a process of its own, so that its peak memory can be read. Arguments keep only
//! the cases whose names hold them.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use learn_core::{Categories, Fit, Predict, Training, Transform, seeded};
use ndarray::{Array2, s};
use rand::Rng;
use rand_distr::StandardNormal;

const CLASSES: usize = 6;
const CASES: &str = "standard robust pca ica anova mutual-information knn logistic tree forest mlp \
                     linear-svm svm k-means ward";

/// Overlapping classes in ten hidden dimensions, seen through noisy mixtures. A fifth as many rows
/// again follow for predicting.
fn data(rows: usize, columns: usize) -> Array2<f64> {
    let mut rng = seeded(0, 0);
    let mut normal =
        |shape| Array2::<f64>::from_shape_simple_fn(shape, || rng.sample(StandardNormal));
    let (all, centres) = (rows + rows / 5, normal((CLASSES, 10)));
    let mut hidden = normal((all, 10));
    hidden
        .rows_mut()
        .into_iter()
        .enumerate()
        .for_each(|(i, mut row)| row += &centres.row(i % CLASSES));
    (hidden.dot(&normal((10, columns))) + normal((all, columns)) * 3.0) / 5.0
}

/// Prints the seconds, the peak megabytes and the accuracy of one case.
fn run(case: &str, rows: usize, columns: usize) -> Result<()> {
    let all = data(rows, columns);
    let labels = Categories::new((0..rows).map(|row| (row % CLASSES).to_string()));
    let (training, test) =
        (Training::new(all.slice(s![..rows, ..]).to_owned(), &labels)?, all.slice(s![rows.., ..]));
    let settings = match case {
        "linear-svm" => serde_json::json!({ "kind": "svm", "kernel": "linear" }),
        "ica" => serde_json::json!({ "kind": "ica", "components": 20 }),
        kind => serde_json::json!({ "kind": kind }),
    };
    let (start, mut accuracy) = (Instant::now(), 0.0);
    if let Ok(step) = serde_json::from_value::<reduce::Step>(settings.clone()) {
        step.fit(&training)?.transform(test)?;
    } else if let Ok(classifier) = serde_json::from_value::<classify::Classifier>(settings) {
        let predicted = classifier.fit(&training)?.predict(test)?;
        let hits = predicted.iter().zip(rows..).filter(|&(&class, row)| class == row % CLASSES);
        accuracy = hits.count() as f64 / predicted.len() as f64;
    } else if case == "k-means" {
        cluster::KMeans::new(CLASSES).fit(&training)?.assign(test)?;
    } else {
        cluster::Dendrogram::new(training.values(), cluster::Linkage::Ward)?;
    }
    println!("{} {} {accuracy}", start.elapsed().as_secs_f64(), benches::peak_megabytes()?);
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|a| a != "--bench").collect();
    if let [flag, case, rows, columns] = &arguments[..]
        && flag == "--case"
    {
        return run(case, rows.parse()?, columns.parse()?);
    }
    let file = tempfile::NamedTempFile::new()?;
    for (rows, columns) in [(1400, 600), (50_000, 50)] {
        std::fs::write(
            &file,
            data(rows, columns).iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>(),
        )?;
        println!(
            "\n| {rows} × {columns} | Seconds | scikit-learn | Time ratio | MB | Accuracy | scikit-learn |"
        );
        let wanted =
            |case: &&str| arguments.is_empty() || arguments.iter().any(|a| case.contains(a));
        for case in CASES.split_whitespace().filter(wanted) {
            if case == "ward" && rows > cluster::Dendrogram::MAX_ROWS {
                continue;
            }
            let shape = [case.into(), rows.to_string(), columns.to_string()];
            let ours =
                tests::numbers(Command::new(std::env::current_exe()?).arg("--case").args(&shape));
            let theirs = tests::numbers(
                tests::python("benches/peers/learning.py").args(&shape).arg(file.path()),
            );
            let ([time, memory, accuracy], [peer_time, peer_accuracy]) =
                ours.first_chunk().zip(theirs.first_chunk()).context("too few numbers")?;
            let [accuracy, peer_accuracy] = [accuracy, peer_accuracy]
                .map(|&a| if a > 0.0 { format!("{:.1}", 100.0 * a) } else { String::new() });
            let ratio = time / peer_time;
            println!(
                "| `{case}` | {time:.3} | {peer_time:.3} | {ratio:.2} | {memory:.0} | {accuracy} | {peer_accuracy} |"
            );
        }
    }
    Ok(())
}
