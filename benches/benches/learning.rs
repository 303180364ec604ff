//! Fitting and predicting, beside scikit-learn on the same rows and cores.
//!
//! Each case runs in a process of its own, so that its peak memory can be read. Arguments keep only
//! the cases whose names hold them.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use learn_core::{Categories, Fit, Predict, Training, Transform, seeded};
use ndarray::{Array2, s};
use rand::Rng;
use rand_distr::StandardNormal;

const CLASSES: usize = 6;
const HIDDEN_DIMENSIONS: usize = 10;
/// The rows and columns of each table.
const SHAPES: [(usize, usize); 2] = [(1400, 600), (50_000, 50)];
const CASES: &str = "standard robust pca ica anova mutual-information knn logistic lda tree forest \
                     boosting mlp linear-svm svm k-means ward";

/// Overlapping classes in ten hidden dimensions, seen through noisy mixtures. A fifth as many rows
/// again follow for predicting.
fn data(rows: usize, columns: usize) -> Array2<f64> {
    let mut rng = seeded(0, 0);
    let mut normal =
        |shape| Array2::<f64>::from_shape_simple_fn(shape, || rng.sample(StandardNormal));
    let all_rows = rows + rows / 5;
    let centres = normal((CLASSES, HIDDEN_DIMENSIONS));
    let mut hidden = normal((all_rows, HIDDEN_DIMENSIONS));
    for (index, mut row) in hidden.rows_mut().into_iter().enumerate() {
        row += &centres.row(index % CLASSES);
    }
    let mixing = normal((HIDDEN_DIMENSIONS, columns));
    let noise = normal((all_rows, columns)) * 3.0;
    (hidden.dot(&mixing) + noise) / 5.0
}

/// Prints the seconds, the peak megabytes and the accuracy of one case.
fn run(case: &str, rows: usize, columns: usize) -> Result<()> {
    let all = data(rows, columns);
    let labels = Categories::new((0..rows).map(|row| (row % CLASSES).to_string()));
    let training = Training::new(all.slice(s![..rows, ..]).to_owned(), &labels)?;
    let test = all.slice(s![rows.., ..]);
    let settings = match case {
        "linear-svm" => serde_json::json!({ "kind": "svm", "kernel": "linear" }),
        "ica" => serde_json::json!({ "kind": "ica", "components": 20 }),
        kind => serde_json::json!({ "kind": kind }),
    };
    let start = Instant::now();
    let mut accuracy = 0.0;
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
    let seconds = start.elapsed().as_secs_f64();
    let megabytes = benches::peak_megabytes()?;
    println!("{seconds} {megabytes} {accuracy}");
    Ok(())
}

/// Runs one case here and in scikit-learn, which reads `data_file`, and prints a row of the table.
fn compare(case: &str, rows: usize, columns: usize, data_file: &Path) -> Result<()> {
    let arguments = [case.into(), rows.to_string(), columns.to_string()];
    let mut this_program = Command::new(std::env::current_exe()?);
    let ours = tests::numbers(this_program.arg("--case").args(&arguments));
    let mut script = tests::python("benches/peers/learning.py");
    let theirs = tests::numbers(script.args(&arguments).arg(data_file));

    let &[time, memory, accuracy] = ours.first_chunk().context("too few numbers")?;
    let &[peer_time, peer_accuracy] = theirs.first_chunk().context("too few numbers")?;
    let ratio = time / peer_time;
    let accuracy = accuracy_cell(accuracy);
    let peer_accuracy = accuracy_cell(peer_accuracy);
    println!(
        "| `{case}` | {time:.3} | {peer_time:.3} | {ratio:.2} | {memory:.0} | {accuracy} | \
         {peer_accuracy} |"
    );
    Ok(())
}

/// A percentage, or a blank for the 0 that stands for a case that does not classify.
fn accuracy_cell(accuracy: f64) -> String {
    if accuracy > 0.0 { format!("{:.1}", 100.0 * accuracy) } else { String::new() }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|a| a != "--bench").collect();
    if let [flag, case, rows, columns] = &arguments[..]
        && flag == "--case"
    {
        return run(case, rows.parse()?, columns.parse()?);
    }
    let file = tempfile::NamedTempFile::new()?;
    let is_wanted = |case: &&str| {
        arguments.is_empty() || arguments.iter().any(|argument| case.contains(argument))
    };
    for (rows, columns) in SHAPES {
        let bytes: Vec<u8> = data(rows, columns).iter().flat_map(|x| x.to_le_bytes()).collect();
        std::fs::write(&file, bytes)?;
        println!(
            "\n| {rows} × {columns} | Seconds | scikit-learn | Time ratio | MB | Accuracy | \
             scikit-learn |"
        );
        for case in CASES.split_whitespace().filter(is_wanted) {
            if case == "ward" && rows > cluster::Dendrogram::MAX_ROWS {
                continue;
            }
            compare(case, rows, columns, file.path())?;
        }
    }
    Ok(())
}
