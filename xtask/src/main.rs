//! `cargo xtask reproduce`: the paper's experiments, from recordings to a report.

mod leak;
mod page;
mod paper;
mod results;
mod study;
mod synthetic;
mod verdict;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use present::Remedy;
use report::Document;

/// The system allocator hands each recording's buffers back to the kernel, which costs a quarter of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(Reproduce),
}

/// Run the paper's experiments, print its tables, and write results.json and report.html
#[derive(clap::Args)]
struct Reproduce {
    /// A folder, zip or manifest of emotional speech [default: synthetic voices]
    corpus: Option<PathBuf>,
    /// Where to write the results
    #[arg(long, value_name = "DIR", default_value = "target/reproduction")]
    out: PathBuf,
    /// Leave out the carried-over-buffer experiment
    #[arg(long)]
    no_leak: bool,
    /// Leave out the `speech` recipe, which shows what to use instead
    #[arg(long)]
    no_speech: bool,
    /// Print results.json in place of the tables
    #[arg(long)]
    json: bool,
    /// Use this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Seed for the folds and the synthetic voices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep these classes [default: those of the paper's six that exist]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    classes: Vec<String>,
    /// Where the label and subject stand in each path, such as '{subject}/{label}_*'
    #[arg(long)]
    pattern: Option<corpus::Pattern>,
    /// The sample rate of files that state none
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// Work at this rate [default: 44100, or the corpus's rate if lower]
    #[arg(long, value_name = "HZ")]
    resample: Option<f64>,
    /// Accept recordings below the working rate, though they lack its upper band
    #[arg(long)]
    allow_upsample: bool,
    /// Go on without recordings that cannot be used, and list them in the results
    #[arg(long)]
    skip_bad: bool,
}

fn main() -> ExitCode {
    let Task::Reproduce(task) = Task::parse();
    match reproduce(&task) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", report::printable(&error.to_string()));
            let remedies = present::remedies(&*error);
            let options: Vec<String> = remedies.into_iter().filter_map(option).collect();
            if !options.is_empty() {
                eprintln!("Options that may help: {}", options.join(", "));
            }
            ExitCode::FAILURE
        }
    }
}

/// How this task spells a remedy, if it has it.
fn option(remedy: Remedy) -> Option<String> {
    match remedy {
        Remedy::Rate => Some("--rate HZ".into()),
        Remedy::Resample(rate) => Some(format!("--resample {rate}")),
        Remedy::AllowUpsample => Some("--allow-upsample".into()),
        Remedy::SkipBad => Some("--skip-bad".into()),
        Remedy::Pattern(example) => Some(format!("--pattern '{example}'")),
        Remedy::OneSpeaker
        | Remedy::Weights
        | Remedy::Whole
        | Remedy::Map
        | Remedy::Shard
        | Remedy::TrustFeatures
        | Remedy::Bins
        | Remedy::Task
        | Remedy::Target
        | Remedy::Channels
        | Remedy::RawSamples
        | Remedy::Impute => None,
    }
}

fn reproduce(task: &Reproduce) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(task.threads.map_or(0, usize::from))
        .build_global()?;
    let stages = 4 + usize::from(!task.no_speech) + usize::from(!task.no_leak);
    let mut stage = 0;
    let mut announce = |what: &str| {
        stage += 1;
        eprintln!("[{stage}/{stages}] {what}");
    };

    let path = if let Some(path) = &task.corpus {
        announce("Listing the recordings");
        path.clone()
    } else {
        announce("Making synthetic voices");
        synthetic::write(&task.out.join("synthetic"), task.seed)?
    };
    let options = pipeline::Options {
        pattern: task.pattern.clone(),
        classes: task.classes.clone(),
        rate: task.rate,
        resample: task.resample,
        allow_upsample: task.allow_upsample,
        skip_bad: task.skip_bad,
        ..Default::default()
    };
    let (input, left_out) = study::open(&path, options)?;
    announce("Measuring the bispectra");
    let study = study::Study::extract(&path, task.corpus.is_none(), input, left_out)?;
    announce("Running the paper's experiments");
    let mut results = study.evaluate(task.seed)?;
    if !task.no_speech {
        announce("Scoring the speech recipe, for comparison (--no-speech leaves this out)");
        results.speech = Some(study.speech(task.seed)?);
    }
    if !task.no_leak {
        announce("Running the experiment on a leak (--no-leak leaves this out)");
        results.leak_experiment = Some(leak::run(&study, task.seed)?);
    }
    results.verdict = study.evidence(&results).verdict();
    announce("Drawing the figures");
    write(task, page::build(&study, &results)?, &results)
}

/// Saves the results and the report, and prints the tables. The verdict comes last of all.
fn write(task: &Reproduce, mut document: Document, results: &results::Results) -> Result<()> {
    let json = serde_json::to_string_pretty(results)? + "\n";
    let tables = document.to_text();
    document.heading("Conclusion").paragraph(&results.verdict);
    let [results_path, report_path] =
        ["results.json", "report.html"].map(|name| task.out.join(name));
    store::write_atomically(&results_path, |out| out.write_all(json.as_bytes()))?;
    store::write_atomically(&report_path, |out| out.write_all(document.to_html().as_bytes()))?;

    print(if task.json { &json } else { &tables })?;
    eprintln!("\nWrote {} and {}", results_path.display(), report_path.display());
    if !task.json {
        print(&format!("\n{}\n", results.verdict))?;
    }
    Ok(())
}

/// A reader such as `head` may stop early, which is no error.
fn print(text: &str) -> std::io::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// A progress bar, drawn only on a terminal.
fn progress_bar(label: &str, length: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(length as u64).with_finish(indicatif::ProgressFinish::AndClear);
    Ok(bar.with_style(style).with_message(label.to_owned()))
}
