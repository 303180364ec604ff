//! Default classifiers against scikit-learn's, on its own data sets and the same folds.

use evaluate::{Cv, Splits, cross_validate};
use learn_core::{Categories, FeatureTable};
use pipeline::Recipe;
use tests::Pinned;

const KINDS: [&str; 13] = [
    "knn",
    "logistic",
    "lda",
    "svm",
    "svm:kernel=linear",
    "svm:kernel=polynomial",
    "linfa-svm",
    "linfa-svm:kernel=linear",
    "tree",
    "forest",
    "forest:extra=true",
    "boosting",
    "mlp",
];

#[test]
#[ignore = "needs scikit-learn"]
fn each_classifier_is_within_two_points_and_repeats() {
    let printed = tests::output(&mut tests::python("tests/peers/sklearn_accuracy.py"));
    let peer = Pinned::parse(std::str::from_utf8(&printed).unwrap());
    let mut gaps = Vec::new();
    for name in ["digits", "breast_cancer"] {
        let values = peer.matrix(&format!("{name} x"));
        let numbered = |count: usize| (0..count).map(|n| n.to_string()).collect();
        let names = |key: &str| {
            Categories::new(peer.codes(&format!("{name} {key}")).iter().map(usize::to_string))
        };
        // Each of the peer's folds stands as one subject.
        let table = FeatureTable::new(numbered(values.nrows()), numbered(values.ncols()), values)
            .and_then(|table| table.with_labels(names("y"))?.with_subjects(names("folds")))
            .unwrap();
        let splits = Splits::new(&table, Some(Cv::Loso), 0).unwrap();
        for kind in KINDS {
            let learner = Recipe::default().with_classifier(kind).unwrap().blueprint().unwrap();
            let [ours, again] =
                [(); 2].map(|()| cross_validate(&table, &splits, &learner).unwrap());
            assert!(ours.predictions == again.predictions, "{kind}");
            let theirs = peer.numbers(&format!("{name} {kind}"))[0];
            println!("{name}, {kind}: {:.4}; scikit-learn {theirs:.4}", ours.scores.accuracy);
            gaps.push(ours.scores.accuracy - theirs);
        }
    }
    assert!(gaps.iter().all(|gap| gap.abs() < 0.02), "{gaps:?}");
}
