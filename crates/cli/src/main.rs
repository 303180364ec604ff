//! The `bispec` command: arguments in, results out.

mod commands;
mod common;
mod output;

use std::process::ExitCode;

use clap::Parser;

/// From labelled recordings to features, a score that can be trusted, and a model.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    common: common::Common,
}

const EXAMPLES: &str = "\
INPUT is a recording, a folder, a zip, a manifest (path,label,subject) or a feature table.

Examples:
  bispec info recordings/
  bispec evaluate recordings/ --recipe paper-voiced
  bispec extract recordings.zip -o features.csv";

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    match common.start_threads().and_then(|()| command.run(&common)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => output::fail(&error),
    }
}
