use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use cluster::{Linkage, Method};
use report::Document;
use report::exploration::{add_clusters, add_projection};

use crate::common::{self, Common};
use crate::recipes::RecipeArgs;
use crate::{files, output};

/// Find groups and outliers, without using labels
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
    /// Write a report with the dendrogram and a scatter plot
    #[arg(long, value_name = "FILE.html", value_parser = files::ending("html"))]
    report: Option<PathBuf>,
    /// Write each row's cluster and outlier factor
    #[arg(short, long, value_name = "FILE.csv", value_parser = files::ending("csv"))]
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
        for path in self.report.iter().chain(&self.output) {
            files::check_output(path, &self.input.paths)?;
        }
        let input = common.open_all(&self.input)?;
        let recipe = self.recipe.one(Some(&input))?;
        let dataset = common::dataset(&input, &recipe)?;
        output::warn(&dataset.notes());
        output::warn_normalised(&recipe);
        let k = self.k.map(|k| k as usize);
        let found = output::with_progress("clustering", |_| {
            dataset.cluster(&recipe, method, k, common.seed)
        })?;

        let mut document = Document::new(format!("Clusters in {}", self.input));
        add_clusters(&mut document, &found);
        let text = document.to_text();
        let assignments = &found.clustering.assignments;
        if let Some(path) = &self.report {
            if let Some(projection) = dataset.project(&recipe, common.seed)? {
                let names: Vec<_> =
                    (0..found.clustering.k).map(|cluster| format!("cluster {cluster}")).collect();
                add_projection(document.heading("The table"), &projection, &names, assignments);
            }
            common.add_provenance(&mut document, &recipe, &dataset)?;
            files::write_text(path, &document.to_html())?;
        }
        if let Some(path) = &self.output {
            let row = |i: usize| {
                vec![
                    found.ids[i].clone(),
                    assignments[i].to_string(),
                    found.outlier_scores[i].to_string(),
                ]
            };
            let header = ["id", "cluster", "outlier_factor"].map(String::from).to_vec();
            files::write_csv(path, [header].into_iter().chain((0..assignments.len()).map(row)))?;
        }
        if common.json { output::print_json(&found) } else { output::print(&text) }
    }
}
