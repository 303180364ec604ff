//! With random labels, nothing that is fitted inside its fold can beat chance.

use evaluate::{Splits, cross_validate};
use learn_core::{Categories, FeatureTable, Fit, Training, Transform, seeded};
use ndarray::Array2;
use pipeline::Recipe;
use rand::Rng;

const RECIPE: &str = r#"
reduce = [{ kind = "anova" }, { kind = "pca" }]
classifier = { kind = "logistic" }

[search]
anova.keep = [10, 40]
pca.components = [3, 10]
classifier.c = [0.1, 10]
"#;

fn table(values: Array2<f64>, labels: &Categories) -> FeatureTable {
    let numbered = |count: usize| (0..count).map(|n| n.to_string()).collect();
    let subjects = Categories::new((0..values.nrows()).map(|row| (row / 4).to_string()));
    FeatureTable::new(numbered(values.nrows()), numbered(values.ncols()), values)
        .and_then(|table| table.with_labels(labels.clone())?.with_subjects(subjects))
        .unwrap()
}

fn uar(table: &FeatureTable) -> f64 {
    let learner = Recipe::parse("noise", RECIPE).unwrap().blueprint().unwrap();
    cross_validate(table, &Splits::new(table, None, 0).unwrap(), &learner).unwrap().scores.uar
}

#[test]
fn selection_and_nested_search_score_chance_on_2000_noise_columns() {
    let mut honest = 0.0;
    let mut leaky = 0.0;
    for seed in 0..5 {
        let mut rng = seeded(seed, 0);
        let noise = Array2::from_shape_simple_fn((80, 2000), || rng.r#gen::<f64>());
        let labels = Categories::new((0..80).map(|_| ["a", "b"][rng.gen_range(0..2)]));
        honest += uar(&table(noise.clone(), &labels)) / 5.0;

        // The mistake that this guards against: selecting on all rows, before the split.
        let selection =
            reduce::Anova { keep: 40 }.fit(&Training::new(noise.clone(), &labels).unwrap());
        leaky += uar(&table(selection.unwrap().transform(noise.view()).unwrap(), &labels)) / 5.0;
    }
    assert!((0.42..0.58).contains(&honest) && leaky > 0.8, "{honest}, {leaky}");
}
