//! `linfa-svm` against scikit-learn, and against each trap of the crate that solves it.

use classify::{ClassWeights, Kernel, LinfaSvm, Svm, SvmModel};
use learn_core::{Categories, Error, Fit, Predict, Training, seeded};
use ndarray::{Array2, array};
use rand::Rng;
use rand_distr::StandardNormal;
use tests::{Pinned, assert_close};

const KERNELS: [Kernel; 3] = [Kernel::Rbf, Kernel::Polynomial, Kernel::Linear];

fn training(values: Array2<f64>, labels: impl IntoIterator<Item = usize>) -> Training {
    let labels = Categories::new(labels.into_iter().map(|class| class.to_string()));
    Training::new(values, &labels).unwrap()
}

/// A cloud for each class, moved by `shift` along the class's column.
fn clouds(shape: (usize, usize), classes: usize, shift: f64, seed: u64) -> Training {
    let mut rng = seeded(seed, 0);
    let value = |(row, column)| {
        rng.sample::<f64, _>(StandardNormal) + if row % classes == column { shift } else { 0.0 }
    };
    training(Array2::from_shape_fn(shape, value), (0..shape.0).map(|row| row % classes))
}

fn reloaded(model: &SvmModel) -> SvmModel {
    serde_json::from_str(&serde_json::to_string(model).unwrap()).unwrap()
}

/// The pinned classes are three, of different sizes, so this also holds the pairs' order and the
/// class weights to scikit-learn's.
#[test]
fn decisions_match_scikit_learn_with_each_kernel_and_with_a_given_gamma() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let rows = training(pinned.matrix("x"), pinned.codes("y"));
    let cases = [
        ("rbf", Kernel::Rbf, None),
        ("polynomial", Kernel::Polynomial, None),
        ("hinge", Kernel::Linear, None),
        ("rbf with gamma", Kernel::Rbf, Some(0.05)),
        ("polynomial with gamma", Kernel::Polynomial, Some(0.05)),
    ];
    for (key, kernel, gamma) in cases {
        let class_weights = ClassWeights::Balanced;
        let settings = LinfaSvm { kernel, gamma, c: 2.0, class_weights, ..LinfaSvm::default() };
        let model = settings.fit(&rows).unwrap();
        pinned.check(key, model.decisions(pinned.matrix("new").view()).unwrap(), 5e-3);
    }
}

/// Shrinking starts only once the solver has taken a step for each row.
#[test]
fn a_problem_that_takes_many_steps_has_the_solution_that_svm_finds() {
    let rows = clouds((150, 3), 2, 1.0, 0);
    let by_linfa = LinfaSvm { c: 30.0, ..LinfaSvm::default() }.fit(&rows).unwrap();
    let by_svm = Svm { c: 30.0, ..Svm::default() }.fit(&rows).unwrap();
    let [found, expected] = [by_linfa, by_svm].map(|model| model.decisions(rows.values()).unwrap());
    assert_close("decisions", found, expected, 0.02);
}

#[test]
fn a_machine_that_memorises_noise_is_not_confident_of_new_rows() {
    let rows = clouds((150, 10), 2, 0.0, 1);
    let model = LinfaSvm { c: 100.0, ..LinfaSvm::default() }.fit(&rows).unwrap();
    let decisions = model.decisions(rows.values()).unwrap();
    assert!(decisions.iter().zip(rows.labels()).all(|(&d, &class)| (d > 0.0) == (class == 0)));

    let probabilities = model.probabilities(clouds((200, 10), 2, 0.0, 2).values()).unwrap();
    let confidence = probabilities.column(0).mapv(|p| p.max(1.0 - p)).mean().unwrap();
    assert!(confidence < 0.62, "{confidence}");
}

#[test]
fn too_many_rows_or_classes_are_refused_in_favour_of_svm() {
    let too_long = clouds((LinfaSvm::MAX_ROWS + 1, 2), 2, 0.0, 0);
    assert_eq!(
        LinfaSvm::default().fit(&too_long).unwrap_err().to_string(),
        "the number of training rows is 5001, but must be at most 5000 for `linfa-svm`; use `svm`, \
         which takes more"
    );
    let error = LinfaSvm::default().fit(&clouds((62, 2), 31, 0.0, 0)).unwrap_err();
    assert!(matches!(error, Error::Setting { name: "the number of classes", .. }), "{error}");
}

#[test]
fn a_fit_with_one_class_present_predicts_it_and_reloads() {
    let all = training(array![[0.0], [1.0], [2.0], [3.0], [4.0]], [0, 1, 1, 1, 2]);
    for kernel in KERNELS {
        let settings = LinfaSvm { kernel, ..LinfaSvm::default() };
        let model = settings.fit(&all.subset(&[1, 2, 3]).unwrap()).unwrap();
        assert_eq!(reloaded(&model), model);
        assert_eq!(model.probabilities(array![[9.0]].view()).unwrap(), array![[0.0, 1.0, 0.0]]);
    }
}

#[test]
fn each_kernel_reloads_exactly_even_if_a_fold_lacks_a_class() {
    let values = clouds((31, 3), 2, 2.0, 3).values().to_owned();
    let rows = training(values, (0..31).map(|row| if row == 30 { 2 } else { row % 2 }));
    for kernel in KERNELS {
        let model = LinfaSvm { kernel, ..LinfaSvm::default() }.fit(&rows).unwrap();
        let probabilities = model.probabilities(rows.values()).unwrap();
        assert_eq!(reloaded(&model).probabilities(rows.values()).unwrap(), probabilities);
    }
}

#[test]
fn a_kernel_that_overflows_is_an_error() {
    let rows = training(array![[1e140], [-1e140], [2e140], [0.0]], [0, 1, 0, 1]);
    for kernel in [Kernel::Polynomial, Kernel::Linear] {
        let fitted = LinfaSvm { kernel, gamma: Some(1.0), ..LinfaSvm::default() }.fit(&rows);
        assert!(matches!(fitted, Err(Error::Numerical { what: "the kernel", .. })));
    }
}
