//! The steps for covariance matrices, on sources whose powers are known.

use reduce::ndarray::{Array2, array};
use reduce::{Categories, Csp, Fit, Tangent, Training, Transform};
use tests::assert_close;

/// The logarithm of each of three sources' powers, in four trials. Only the first follows the class.
fn log_powers() -> Array2<f64> {
    array![[1.0, 0.3, -0.5], [0.8, -0.3, 0.5], [-1.0, 0.3, 0.5], [-0.8, -0.3, -0.5]]
}

/// The covariances of three channels that mix those sources, in small units, between two other columns.
fn training() -> Training {
    let mixing = array![[1.0, 0.5, 0.2], [-0.3, 1.0, 0.7], [0.6, 0.1, 2.0]] * 1e-6;
    let mut values = Vec::new();
    for trial in log_powers().rows() {
        let c = mixing.dot(&Array2::from_diag(&trial.exp())).dot(&mixing.t());
        values.extend([7.0, c[[0, 0]], c[[0, 1]], c[[0, 2]], c[[1, 1]], c[[1, 2]], c[[2, 2]], 9.0]);
    }
    let pairs = ["a/a", "a/b", "a/c", "b/b", "b/c", "c/c"].map(|pair| format!("covariance.{pair}"));
    let names = [&["first".into()], &pairs[..], &["last".into()]].concat();
    let values = Array2::from_shape_vec((4, 8), values).unwrap();
    Training::new(values, &Categories::new(["x", "x", "y", "y"]))
        .unwrap()
        .with_columns(&names)
        .unwrap()
}

#[test]
fn tangent_distances_are_those_between_the_sources_log_powers() {
    let training = training();
    let reduced =
        training.transformed(&Tangent { shrinkage: 1e-9 }.fit(&training).unwrap()).unwrap();
    assert_eq!(reduced.columns()[..2], ["first", "tangent.a/a"]);
    let distances =
        |points: Array2<f64>| learn_core::matrix::squared_distances(points.view(), points.view());
    assert_close(
        "distances",
        distances(reduced.values().to_owned()),
        distances(log_powers()),
        1e-5,
    );
}

#[test]
fn csp_finds_the_source_that_follows_the_class() {
    let training = training();
    let fitted = Csp { components: 1, shrinkage: 1e-9 }.fit(&training).unwrap();
    assert_eq!(fitted.columns(training.columns()), ["first", "csp1", "last"]);
    let found = fitted.transform(training.values()).unwrap();
    assert_eq!((found[[3, 0]], found[[3, 2]]), (7.0, 9.0));
    assert_close("powers", &found.column(1) - found[[0, 1]], [0.0, -0.2, -2.0, -1.8], 1e-6);
}

#[test]
fn other_columns_are_refused() {
    let names = Vec::from_iter((0..8).map(|column| format!("time.{column}")));
    let error = Tangent::default().fit(&training().with_columns(&names).unwrap()).unwrap_err();
    assert!(error.to_string().contains("`covariance` set"), "{error}");
    let scaled =
        training().transformed(&reduce::Standard::default().fit(&training()).unwrap()).unwrap();
    assert!(Csp::default().fit(&scaled).unwrap_err().to_string().contains("before any scaling"));
}
