use std::path::PathBuf;

use anyhow::Result;
use present::{cleaning, files};

use crate::common::{self, Common};
use crate::{output, recipes};

/// Remove blinks from a recording, or clean it as a recipe does, and write it as EDF+
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bispec clean raw.set -o cleaned.edf --report cleaning.html\n  \
                  bispec clean raw.bdf --recipe mine.toml -o cleaned.edf"
)]
pub(crate) struct Clean {
    /// A recording
    #[arg(value_name = "INPUT")]
    file: PathBuf,
    /// A built-in recipe or a TOML file, whose channels, rate and cleaning steps are used
    /// [default: the step ica alone, which removes blinks]
    #[arg(long, value_name = "NAME|FILE.toml")]
    recipe: Option<String>,
    /// The recording to write
    #[arg(short, long, value_name = "FILE.edf", value_parser = common::ending("edf"))]
    output: PathBuf,
    /// Also write a page that shows each component, and the signal before and after
    #[arg(long, value_name = "FILE.html", value_parser = common::ending("html"))]
    report: Option<PathBuf>,
}

impl Clean {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let recipe = self.recipe.as_deref().map(recipes::load).transpose()?;
        let input = common.open(&self.file)?;
        cleaning::check(&self.output, &input)?;
        files::check(files::REPORT, self.report.as_ref(), std::slice::from_ref(&self.file))?;

        let cleaned = output::with_progress("cleaning", |_| -> Result<_> {
            let mut cleaned = input.clean(recipe.as_ref())?;
            let mut of_format = cleaning::write(&self.output, &cleaned)?;
            cleaned.notes.append(&mut of_format);
            if let Some(path) = &self.report {
                files::write_text(path, &cleaning::page(&cleaned)?.to_html())?;
            }
            Ok(cleaned)
        })?;
        if let Some(warning) = &cleaned.warning {
            output::tell(&format!("warning: {warning}"));
        }
        if common.json {
            let mut summary = cleaning::summary(&cleaned);
            summary["output"] = self.output.to_string_lossy().into();
            return output::print_json(&summary);
        }
        let mut text = String::new();
        for note in &cleaned.notes {
            text += &format!("{}: {note}.\n", cleaned.id);
        }
        let channels = cleaned.contents.samples.channels().len();
        text += &format!("Wrote {channels} channels to {}\n", self.output.display());
        output::print(&report::printable(&text))
    }
}
