use learn_core::{Categories, Error, FeatureTable, Provenance, Task};
use ndarray::ArrayView2;
use serde::Serialize;

use crate::{
    Clustering, Dendrogram, Linkage, Method, Moment, adjusted_rand_index, anomaly_scores,
    outlier_scores,
};

/// The neighbours that a local outlier factor is measured against, unless the table is small.
const NEIGHBOURS: usize = 20;
/// A local outlier factor above this is reported.
const UNUSUAL: f64 = 1.5;
/// This many of the strangest rows are listed.
const LISTED_ANOMALIES: usize = 15;
/// Up to this many rows, k-means is shown beside a tree by Ward's linkage.
const TREE_ROWS: usize = 5000;

/// Rows on their first two principal components.
#[derive(Debug, Clone, PartialEq)]
pub struct Projection {
    /// The share of the variance along every component.
    pub explained: Vec<f64>,
    /// Each row's scores on the first two components.
    pub points: Vec<(f64, f64)>,
}

impl Projection {
    /// `scores` has a column for each of the first components. Any that it lacks is taken as 0.
    pub fn new(explained: Vec<f64>, scores: ArrayView2<'_, f64>) -> Self {
        let on = |row, component| scores.get((row, component)).copied().unwrap_or(0.0);
        let points = (0..scores.nrows()).map(|row| (on(row, 0), on(row, 1))).collect();
        Self { explained, points }
    }
}

/// A row that stands apart.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outlier {
    /// Its id.
    pub id: String,
    /// Its local outlier factor.
    pub score: f64,
}

/// A table's clusters, outliers and anomalies.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Exploration {
    /// The rows' ids.
    pub ids: Vec<String>,
    /// The clusters.
    #[serde(flatten)]
    pub clustering: Clustering,
    /// The adjusted Rand index between clusters and labels, if there are any. Decimal labels count by their thirds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_agreement: Option<f64>,
    /// The adjusted Rand index between clusters and subjects, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject_agreement: Option<f64>,
    /// Each row's local outlier factor.
    pub outlier_scores: Vec<f64>,
    /// The rows whose factor is above 1.5, highest first.
    pub outliers: Vec<Outlier>,
    /// Each row's [anomaly score](anomaly_scores).
    pub anomaly_scores: Vec<f64>,
    /// The 15 rows with the highest anomaly scores, highest first.
    pub anomalies: Vec<Moment>,
    /// Every row, in the table's order.
    #[serde(skip)]
    pub moments: Vec<Moment>,
}

impl Exploration {
    /// `rows` is the table's values, scaled. See [`Clustering::new`] for the rest.
    pub fn new(
        table: &FeatureTable,
        rows: ArrayView2<'_, f64>,
        method: Method,
        k: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        Error::same_size("rows", table.ids().len(), rows.nrows())?;
        let mut clustering = Clustering::new(rows, method, k, seed)?;
        if clustering.dendrogram.is_none() && rows.nrows() <= TREE_ROWS {
            clustering.dendrogram = Some(Dendrogram::new(rows, Linkage::Ward)?);
        }
        let agreement = |names: Option<&Categories>| {
            let Some(names) = names else { return Ok(None) };
            adjusted_rand_index(names.codes(), &clustering.assignments).map(Some)
        };
        let neighbours = NEIGHBOURS.min(rows.nrows() / 3);
        let scores = outlier_scores(rows, neighbours)?;
        let mut outliers = Vec::new();
        for (id, &score) in table.ids().iter().zip(&scores) {
            if score > UNUSUAL {
                outliers.push(Outlier { id: id.clone(), score });
            }
        }
        outliers.sort_by(|a, b| b.score.total_cmp(&a.score));
        let anomaly_scores = anomaly_scores(rows, seed)?;
        let moments = Moment::of_each_row(table, &anomaly_scores);
        let strangest = Moment::strangest_first(&moments).into_iter().take(LISTED_ANOMALIES);
        let are_numbers = |labels: &&Categories| labels.task(false) == Ok(Task::Numbers);
        let numbers = table.labels().filter(are_numbers).and_then(|labels| labels.numbers().ok());
        let strata = numbers.map(|numbers| Categories::strata_of(&numbers));
        Ok(Self {
            ids: table.ids().to_vec(),
            label_agreement: agreement(strata.as_ref().or(table.labels()))?,
            subject_agreement: agreement(table.subjects())?,
            clustering,
            outlier_scores: scores,
            outliers,
            anomaly_scores,
            anomalies: strangest.cloned().collect(),
            moments,
        })
    }

    /// Gives each moment the time of the event that its window was cut around. A window starts
    /// `before` seconds ahead of its event. `None` says that the rows were cut in another way.
    pub fn with_event_times(mut self, before: Option<f64>, provenance: &Provenance) -> Self {
        let Some(before) = before else { return self };
        for moment in self.moments.iter_mut().chain(&mut self.anomalies) {
            moment.note_event_time(before, provenance);
        }
        self
    }
}
