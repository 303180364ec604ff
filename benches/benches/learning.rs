//! Fitting and predicting, beside scikit-learn on the same rows and cores.
//!
//! Each case runs in a process of its own, so that its peak memory can be read. Arguments keep only
//! the cases whose names hold them.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use learn_core::{Categories, Fit, Predict, Training, Transform, seeded};
use ndarray::{Array1, Array2, Axis, s};
use rand::Rng;
use rand_distr::StandardNormal;

const CLASSES: usize = 6;
const HIDDEN_DIMENSIONS: usize = 10;
/// The rows and columns of each table.
const SHAPES: [(usize, usize); 2] = [(1400, 600), (50_000, 50)];
const CASES: &str = "standard robust pca ica anova mutual-information knn logistic lda tree forest \
                     boosting mlp linear-svm svm k-means ward ridge-numbers knn-numbers \
                     forest-numbers boosting-numbers svm-numbers";

/// Overlapping classes in ten hidden dimensions, seen through noisy mixtures. A fifth as many rows
/// again follow for predicting. A last column holds a number, which is a curved function of those dimensions.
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
    let curve =
        |row: ndarray::ArrayView1<'_, f64>| row[0] + row[1] * row[2] / 2.0 + 2.0 * row[3].sin();
    let numbers = hidden.map_axis(Axis(1), curve).insert_axis(Axis(1)) + normal((all_rows, 1));
    ndarray::concatenate![Axis(1), (hidden.dot(&mixing) + noise) / 5.0, numbers]
}

/// Prints the seconds, the peak megabytes and the score of one case.
fn run(case: &str, rows: usize, columns: usize) -> Result<()> {
    let all = data(rows, columns);
    let labels = Categories::new((0..rows).map(|row| (row % CLASSES).to_string()));
    let numbers = all.column(columns).to_vec();
    let mut training = Training::new(all.slice(s![..rows, ..columns]).to_owned(), &labels)?;
    let test = all.slice(s![rows.., ..columns]).to_owned();
    let test = test.view();
    let kind = case.trim_end_matches("-numbers");
    if kind != case {
        training = training.with_numbers(&numbers[..rows])?;
    }
    let settings = match case {
        "linear-svm" => serde_json::json!({ "kind": "svm", "kernel": "linear" }),
        "ica" => serde_json::json!({ "kind": "ica", "components": 20 }),
        "knn-numbers" => serde_json::json!({ "kind": "knn", "k": 5 }),
        // With every column tried at each split, a hundred trees would take the peer many minutes.
        "forest-numbers" => serde_json::json!({ "kind": "forest", "trees": 20 }),
        _ => serde_json::json!({ "kind": kind }),
    };
    let start = Instant::now();
    let mut score = 0.0;
    if let Ok(step) = serde_json::from_value::<reduce::Step>(settings.clone()) {
        step.fit(&training)?.transform(test)?;
    } else if let Ok(classifier) = serde_json::from_value::<classify::Classifier>(settings) {
        let model = classifier.fit(&training)?;
        score = if training.numbers().is_some() {
            let errors = Array1::from(model.values(test)?) - ndarray::aview1(&numbers[rows..]);
            errors.pow2().mean().context("no rows")?.sqrt()
        } else {
            let hits = model
                .predict(test)?
                .into_iter()
                .zip(rows..)
                .filter(|&(class, row)| class == row % CLASSES);
            100.0 * hits.count() as f64 / test.nrows() as f64
        };
    } else if case == "k-means" {
        cluster::KMeans::new(CLASSES).fit(&training)?.assign(test)?;
    } else {
        cluster::Dendrogram::new(training.values(), cluster::Linkage::Ward)?;
    }
    let seconds = start.elapsed().as_secs_f64();
    let megabytes = benches::peak_megabytes()?;
    println!("{seconds} {megabytes} {score}");
    Ok(())
}

/// Runs one case here and in scikit-learn, which reads `data_file`, and prints a row of the table.
fn compare(case: &str, rows: usize, columns: usize, data_file: &Path) -> Result<()> {
    let arguments = [case.into(), rows.to_string(), columns.to_string()];
    let mut this_program = Command::new(std::env::current_exe()?);
    let ours = tests::numbers(this_program.arg("--case").args(&arguments));
    let mut script = tests::python("benches/peers/learning.py");
    let theirs = tests::numbers(script.args(&arguments).arg(data_file));

    let &[time, memory, score] = ours.first_chunk().context("too few numbers")?;
    let &[peer_time, peer_score] = theirs.first_chunk().context("too few numbers")?;
    let ratio = time / peer_time;
    let score = score_cell(score);
    let peer_score = score_cell(peer_score);
    println!(
        "| `{case}` | {time:.3} | {peer_time:.3} | {ratio:.2} | {memory:.0} | {score} | \
         {peer_score} |"
    );
    Ok(())
}

/// An accuracy in percent or an RMSE, or a blank for the 0 that stands for a case that predicts nothing.
fn score_cell(score: f64) -> String {
    if score > 0.0 { format!("{score:.3}") } else { String::new() }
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
            "\n| {rows} × {columns} | Seconds | scikit-learn | Time ratio | MB | Accuracy or RMSE | \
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
