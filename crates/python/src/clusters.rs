//! What `cluster` gives, kept so that it can be shown and saved.

use std::path::PathBuf;

use pipeline::cluster::{Exploration, Method};
use pipeline::extract::Purpose;
use pipeline::{Dataset, Recipe, explore};
use present::report::Document;
use present::report::exploration::add_clusters;
use pyo3::prelude::*;

use crate::advice::with_keywords;
use crate::input::Input;
use crate::runtime::{run, run_counting};

#[pyclass(frozen, module = "bispec._native")]
pub(crate) struct Clusters {
    found: Exploration,
    dataset: Dataset,
    recipe: Recipe,
    input: Py<Input>,
}

#[pymethods]
impl Clusters {
    /// With a `linkage` the clustering is hierarchical, and otherwise by k-means.
    #[new]
    fn new(
        py: Python<'_>,
        input: Py<Input>,
        linkage: Option<&str>,
        k: Option<usize>,
    ) -> PyResult<Self> {
        run_counting(py, |progress| {
            let method = match linkage {
                Some(name) => Method::Hierarchical(serde_json::from_value(name.into())?),
                None => Method::KMeans,
            };
            let source = input.get();
            let recipe = source.recipe()?;
            let dataset = source.only()?.dataset_for(Purpose::Describe, &recipe, progress)?;
            let found = explore::clusters(&dataset, &recipe, method, k, source.settings.seed)?;
            Ok(Self { found, dataset, recipe, input })
        })
    }

    /// What was found, and the messages to warn of.
    fn json(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || {
            let mut notes = self.dataset.notes();
            notes.extend(self.recipe.normalise.notice());
            Ok(serde_json::to_string(&(&self.found, with_keywords(&notes)))?)
        })
    }

    fn html(&self, py: Python<'_>, call: &str) -> PyResult<String> {
        run(py, || {
            let Self { found, dataset, recipe, input } = self;
            let seed = input.get().settings.seed;
            let input = input.get().only()?;
            let mut document = Document::new(format!("Clusters in {}", input.name));
            add_clusters(&mut document, found);
            present::add_cluster_figures(&mut document, found, input, recipe, dataset, seed)?;
            present::add_recipe(&mut document, call, recipe, dataset, seed)?;
            Ok(document.to_html())
        })
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || {
            let read = Vec::from_iter(self.input.get().only()?.path.clone());
            present::files::check(present::RESULT_LIST, Some(&path), &read)?;
            Ok(present::write_clusters(&path, &self.found)?)
        })
    }
}
