use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use cluster::{Linkage, Method};
use pipeline::explore;
use present::files;
use report::Document;
use report::exploration::add_clusters;

use crate::common::{self, Common};
use crate::output;
use crate::recipes::RecipeArgs;

/// Find groups, outliers and anomalies, without using labels
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bispec cluster recordings/ --report clusters.html\n  \
                        bispec cluster features.csv --method hierarchical -k 4 -o clusters.csv")]
pub(crate) struct Cluster {
    #[command(flatten)]
    input: common::Inputs,
    /// How to cluster [default: kmeans, or hierarchical if --linkage is given]
    #[arg(long)]
    method: Option<Kind>,
    /// For hierarchical: ward, average, complete, single, weighted or centroid [default: ward]
    #[arg(long, value_parser = |name: &str| serde_json::from_value::<Linkage>(name.into()))]
    linkage: Option<Linkage>,
    /// The number of clusters [default: from 2 to 10, by silhouette]
    #[arg(short, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    k: Option<u32>,
    /// Write a report with the dendrogram, a scatter plot and the strangest moments
    #[arg(long, value_name = "FILE.html", value_parser = common::ending("html"))]
    report: Option<PathBuf>,
    /// Write each row's cluster, outlier factor and anomaly score
    #[arg(short, long, value_name = "FILE.csv", value_parser = common::ending("csv"))]
    output: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Kmeans,
    Hierarchical,
}

impl Cluster {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let method = match (self.method, self.linkage) {
            (Some(Kind::Kmeans), Some(_)) => Err(output::Usage("k-means has no --linkage".into()))?,
            (Some(Kind::Kmeans) | None, None) => Method::KMeans,
            (_, linkage) => Method::Hierarchical(linkage.unwrap_or(Linkage::Ward)),
        };
        files::check(files::REPORT, self.report.as_ref(), &self.input.paths)?;
        files::check(present::RESULT_LIST, self.output.as_ref(), &self.input.paths)?;
        let input = common.open_all(&self.input)?;
        let recipe = self.recipe.one(Some(&input))?;
        let dataset = common::dataset(&input, &recipe)?;
        output::warn(&dataset.notes());
        output::warn(recipe.normalise.notice().as_slice());
        let k = self.k.map(|k| k as usize);
        let found = output::with_progress("clustering", |_| {
            explore::clusters(&dataset, &recipe, method, k, common.seed)
        })?;

        let mut document = Document::new(format!("Clusters in {}", self.input));
        add_clusters(&mut document, &found);
        let text = document.to_text();
        let mut write_report = || -> Result<()> {
            let Some(path) = &self.report else { return Ok(()) };
            let seed = common.seed;
            present::add_cluster_figures(&mut document, &found, &input, &recipe, &dataset, seed)?;
            common.add_provenance(&mut document, &recipe, &dataset)?;
            Ok(files::write_text(path, &document.to_html())?)
        };
        let write_list = || -> Result<()> {
            let Some(path) = &self.output else { return Ok(()) };
            Ok(present::write_clusters(path, &found)?)
        };
        let report_written = write_report();
        let list_written = write_list();
        let printed = if common.json { output::print_json(&found) } else { output::print(&text) };
        report_written.and(list_written).and(printed)
    }
}
