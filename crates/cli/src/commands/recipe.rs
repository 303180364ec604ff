use anyhow::Result;

use report::{Document, Table};
use serde_json::json;

use crate::common::Common;
use crate::{output, recipes};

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
        let Some(name) = self.name else { return list_built_in(common) };
        let recipe = recipes::load(&name)?;
        if common.json {
            return output::print_json(&recipe);
        }
        match recipe::BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => output::print(text),
            None => output::print(&recipe.to_toml()?),
        }
    }
}

fn list_built_in(common: &Common) -> Result<()> {
    let purpose =
        |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
    let rows = recipe::BUILT_IN.iter().map(|&(name, text)| [name, purpose(text)]);
    if common.json {
        let entries = rows.map(|[name, purpose]| json!({ "name": name, "purpose": purpose }));
        return output::print_json(&Vec::from_iter(entries));
    }
    let mut document = Document::new("Built-in recipes");
    output::print(&document.table(Table::new(["Name", "Purpose"]).rows(rows)).to_text())
}
