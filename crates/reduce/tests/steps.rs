//! Each step against scikit-learn, and the properties that theory demands.

use learn_core::{Categories, Fit, Training, Transform, seeded};
use ndarray::{Array2, array};
use rand::Rng;
use reduce::{Anova, FittedStep, Ica, Mrmr, MutualInformation, Pca, Step, Variance};
use tests::{Pinned, assert_close};

fn pinned() -> (Pinned, Training) {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let labels = Categories::new(pinned.codes("y").iter().map(usize::to_string));
    let training = Training::new(pinned.matrix("x"), &labels).unwrap();
    (pinned, training)
}

fn step(kind: &str) -> Step {
    serde_json::from_value(serde_json::json!({ "kind": kind })).unwrap()
}

#[test]
fn transforms_match_scikit_learn() {
    let (pinned, training) = pinned();
    for kind in ["standard", "min-max", "robust", "signed-log", "pca"] {
        let fitted = step(kind).fit(&training).unwrap();
        pinned.check(kind, fitted.transform(pinned.matrix("new").view()).unwrap(), 1e-9);
    }
    let pca = Pca::default().fit(&training).unwrap();
    pinned.check("pca ratios", pca.explained_ratio(), 1e-10);
    let errors = pca.reconstruction_error(pinned.matrix("new").view()).unwrap();
    pinned.check("pca errors", errors, 1e-9);

    let wide = Training::unlabelled(pinned.matrix("wide")).unwrap();
    let pca = Pca { components: Some(2), whiten: true, ..Pca::default() }.fit(&wide).unwrap();
    pinned.check("wide pca", pca.transform(wide.values()).unwrap(), 1e-9);

    let mixed = Training::unlabelled(pinned.matrix("mixed")).unwrap();
    let ica = Ica { tolerance: 1e-12, max_iterations: 9999, ..Ica::default() }.fit(&mixed).unwrap();
    pinned.check("mixing", ica.mixing().mapv(f64::abs), 1e-2);
}

#[test]
fn selections_match_scikit_learn() {
    let (pinned, training) = pinned();
    pinned.check("variance", Variance::default().fit(&training).unwrap().scores().to_vec(), 1e-10);
    pinned.check("anova", Anova::default().fit(&training).unwrap().scores().to_vec(), 1e-10);
    let information = MutualInformation::default().fit(&training).unwrap();
    pinned.check("information", information.scores().to_vec(), 1e-10);
    assert_eq!(Mrmr { keep: 4 }.fit(&training).unwrap().kept(), pinned.codes("mrmr"));
}

#[test]
fn pca_axes_are_orthonormal_and_rebuild_the_rows() {
    for seed in 0..20 {
        let mut rng = seeded(seed, 0);
        let shape = (rng.gen_range(2..40), rng.gen_range(1..40));
        let rows = Array2::from_shape_simple_fn(shape, || rng.gen_range(0.0..1.0));
        let training = Training::unlabelled(rows.clone()).unwrap();
        let pca = Pca { variance: 1.0, ..Pca::default() }.fit(&training).unwrap();
        let count = shape.1.min(shape.0 - 1);
        assert_close("axes", pca.axes().t().dot(&pca.axes()), Array2::eye(count), 1e-8);
        let scores = pca.transform(rows.view()).unwrap();
        let variances = Array2::from_diag(&ndarray::arr1(pca.explained_variance()));
        assert_close("scores", scores.t().dot(&scores) / (shape.0 - 1) as f64, variances, 1e-9);
        assert_close("rows", pca.inverse(scores.view()).unwrap(), rows, 1e-8);
    }
}

#[test]
fn ica_recovers_sources_from_random_mixtures() {
    for seed in 0..10 {
        let mut rng = seeded(seed, 1);
        let sources = Array2::from_shape_fn((3000, 3), |(n, source)| match source {
            0 => (n as f64 / 7.0).sin(),
            1 => rng.gen_range(-1.0..1.0),
            _ => rng.gen_range(-1.0f64..1.0).powi(5),
        });
        let mixing = Array2::from_shape_simple_fn((3, 4), || rng.gen_range(-1.0..1.0));
        let mixed = sources.dot(&mixing) + 5.0;
        let training = Training::unlabelled(mixed.clone()).unwrap().with_seed(seed);
        let ica = Ica::default().fit(&training).unwrap();
        let found = ica.transform(mixed.view()).unwrap();
        assert!(ica.converged() && found.ncols() == 3);
        for source in sources.columns() {
            let correlations = found.t().dot(&source) / (3000.0 * source.std(0.0));
            assert!(correlations.iter().any(|r| r.abs() > 0.99), "{seed}: {correlations}");
        }
        assert_close("mixture", ica.inverse(found.view()).unwrap(), mixed, 1e-9);
    }
}

#[test]
fn every_step_copes_with_a_constant_column_and_reloads_exactly() {
    let values =
        array![[0.1, 1.0, 3.0], [0.1, 2.0, 3.0], [0.1, 4.0, 9.0], [0.1, 3.0, 9.0], [0.1, 0.0, 3.0]];
    let training = Training::new(values, &Categories::new(["a", "a", "b", "b", "c"])).unwrap();
    let kinds = "standard min-max robust unscaled signed-log pca ica variance anova \
                 mutual-information mrmr";
    for kind in kinds.split(' ') {
        let fitted = step(kind).fit(&training).unwrap();
        let rows = fitted.transform(array![[7.0, 1.0, 2.0]].view()).unwrap();
        assert!(rows.iter().all(|value| value.abs() < 100.0), "{kind}: {rows}");
        assert_eq!(fitted.columns(&["a", "b", "c"].map(String::from)).len(), rows.ncols());
        assert!(fitted.transform(array![[1.0]].view()).is_err());
        let reloaded: FittedStep =
            serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap();
        assert_eq!(reloaded, fitted);
    }
}

#[test]
fn columns_are_chosen_by_whole_parts_of_their_names_and_limits_hold() {
    let names = ["a.layer1.x", "a.layer10.x", "b.layer1.y"].map(String::from);
    let values = array![[0.0, 0.0, 0.0], [2.0, 2.0, 2.0]];
    let training = Training::unlabelled(values).unwrap().with_columns(&names).unwrap();
    let choose = |keep: &str, drop: &str| {
        let [keep, drop] =
            [keep, drop].map(|list| list.split_whitespace().map(String::from).collect());
        reduce::Columns { keep, drop }.fit(&training).map(|chosen| chosen.kept().to_vec()).ok()
    };
    assert_eq!(choose("layer1", ""), Some(vec![0, 2]));
    assert_eq!(choose("", "layer1.x"), Some(vec![1, 2]));
    assert_eq!(choose("x", "layer10"), Some(vec![0]));
    assert_eq!(choose("layer", ""), None);
    assert_eq!(choose("", "a b"), None);

    let limited = reduce::Standard { limit: Some(3.0) }.fit(&training).unwrap();
    let clipped = limited.transform(array![[-9.0, 3.0, 9.0]].view()).unwrap();
    assert_eq!(clipped, array![[-3.0, 2.0, 3.0]]);
}
