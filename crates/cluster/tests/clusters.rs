//! Clustering against SciPy and scikit-learn.

use cluster::ndarray::Array2;
use cluster::{
    Clustering, Dendrogram, Fit, KMeans, Linkage, Method, Training, adjusted_rand_index,
    anomaly_scores, outlier_scores, silhouettes,
};
use tests::Pinned;

#[test]
fn values_match_the_peers() {
    let pinned = Pinned::parse(include_str!("pinned/values.json"));
    let x = pinned.matrix("x");
    let y = pinned.codes("y");
    let other = pinned.codes("other");
    use Linkage::*;
    for linkage in [Ward, Average, Complete, Single, Weighted, Centroid] {
        let tree = Dendrogram::new(x.view(), linkage).unwrap();
        let rows = tree.merges().iter().flat_map(|merge| {
            let [first, second] = merge.children;
            [first as f64, second as f64, merge.height, merge.size as f64]
        });
        pinned.check(&format!("{linkage:?}").to_lowercase(), rows, 1e-10);
    }
    let cut = Dendrogram::new(x.view(), Average).unwrap().cut_at(2.0).unwrap();
    assert_eq!(adjusted_rand_index(&cut, &pinned.codes("cut")).unwrap(), 1.0);

    let centroids = KMeans::new(3).fit(&Training::unlabelled(x.clone()).unwrap()).unwrap();
    pinned.check("inertia", [centroids.inertia], 1e-10);
    pinned.check("silhouettes", silhouettes(x.view(), &other).unwrap(), 1e-10);
    pinned.check("rand", adjusted_rand_index(&y, &other), 1e-10);
    pinned.check("outliers", outlier_scores(x.view(), 5).unwrap(), 1e-9);
    pinned.check("anomalies", anomaly_scores(x.view(), 0).unwrap(), 1e-9);
    for method in [Method::KMeans, Method::Hierarchical(Ward)] {
        assert_eq!(Clustering::new(x.view(), method, None, 0).unwrap().assignments, y);
    }
}

#[test]
fn thread_count_changes_nothing() {
    let rows =
        Array2::from_shape_fn((600, 9), |(row, column)| ((row * row + column * 31) % 97) as f64);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Clustering::new(rows.view(), Method::KMeans, Some(5), 4).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn identical_rows_give_finite_results() {
    for distinct in [1, 2] {
        let rows = Array2::from_shape_fn((30, 2), |(row, _)| (row % distinct) as f64);
        for method in [Method::KMeans, Method::Hierarchical(Linkage::Centroid)] {
            let clustering = Clustering::new(rows.view(), method, None, 0).unwrap();
            assert_eq!(clustering.silhouette, (distinct - 1) as f64);
        }
        assert_eq!(outlier_scores(rows.view(), 5).unwrap(), [1.0; 30]);
        assert!(Clustering::new(rows.view(), Method::KMeans, Some(31), 0).is_err());
    }
}

#[test]
fn k_means_settings_are_checked_without_rows() {
    assert_eq!(KMeans::new(1000).check(), Ok(()));
    assert!(KMeans::new(0).check().is_err());
    assert!(KMeans { k: 2, runs: 0 }.check().is_err());
}
