use std::path::PathBuf;

use anyhow::Result;

use crate::common::Common;
use crate::output;

/// Save each plot of a report as SVG
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bispec figures report.html -o figures/")]
pub(crate) struct Figures {
    /// A page that any command's --report wrote
    #[arg(value_name = "REPORT.html")]
    report: PathBuf,
    /// The folder to write them in
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
}

impl Figures {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let paths = present::save_figures(&self.report, &self.output)?;
        let names = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy()));
        if names.is_empty() {
            output::tell(&format!("warning: {} has no plots.", self.report.display()));
        }
        if common.json {
            return output::print_json(&names);
        }
        output::print(&String::from_iter(names.iter().map(|name| format!("Wrote {name}\n"))))
    }
}
