//! The `bispec` command: arguments in, results out.

mod advice;
mod commands;
mod common;
mod live;
mod output;
mod recipes;
mod views;

use std::process::ExitCode;

use clap::Parser;

/// The system allocator hands each recording's buffers back to the kernel, which costs a quarter of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
  bispec evaluate recordings/ --report report.html
  bispec train recordings/ -o model.json
  bispec predict model.json new.wav";

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    match common.start_threads().and_then(|()| command.run(&common)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => output::fail(&error),
    }
}
