use anyhow::Result;
use pipeline::Recipe;
use report::{Document, Table};

use crate::common::Common;
use crate::output::{self, Usage};

/// Print a built-in recipe to start your own from, or list them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  bispec recipe classic > mine.toml\n  bispec evaluate recordings/ --recipe mine.toml"
)]
pub(crate) struct Show {
    /// The recipe. A file is checked, and printed with every default spelled out
    name: Option<String>,
}

impl Show {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let Some(name) = self.name else {
            let purpose = |text: &'static str| {
                text.lines().next().unwrap_or_default().trim_start_matches("# ")
            };
            let rows = Recipe::built_in().iter().map(|&(name, text)| [name, purpose(text)]);
            if common.json {
                return output::print_json(&rows.map(|[name, purpose]| serde_json::json!({ "name": name, "purpose": purpose })).collect::<Vec<_>>());
            }
            return output::print(
                &Document::new("Built-in recipes")
                    .table(Table::new(["Name", "Purpose"]).rows(rows))
                    .to_text(),
            );
        };
        let recipe = match Recipe::load(&name) {
            Err(error) if !std::path::Path::new(&name).exists() => Err(Usage(error.to_string()))?,
            other => other?,
        };
        match Recipe::built_in().iter().find(|(known, _)| *known == name) {
            _ if common.json => output::print_json(&recipe),
            Some((_, text)) => output::print(text),
            None => output::print(&recipe.to_toml()?),
        }
    }
}
