//! Every command with every built-in recipe, and every learner: through the command, Python and the
//! crates, beside a peer, at a usual size and at ten times that.
//!
//! An argument keeps only the inputs or the jobs with that name. `--no-python`, `--no-crates` and
//! `--no-peers` leave those sides out. `BISPEC_COMMAND` may name another build of the command to time.

mod crates;
mod jobs;
mod measure;
mod table;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
// For its allocator, which is the command's.
use benches as _;
use jobs::{Group, Job};
use measure::{Finished, Timing};
use table::{Row, Sides};

/// What was asked for.
struct Run {
    bispec: PathBuf,
    arguments: Vec<String>,
}

impl Run {
    fn has(&self, argument: &str) -> bool {
        self.arguments.iter().any(|given| given == argument)
    }

    /// The groups that were named, each with the jobs that were named. Naming none names all.
    fn chosen(&self, mut groups: Vec<Group>) -> Result<Vec<Group>> {
        for name in self.arguments.iter().filter(|argument| !argument.starts_with("--")) {
            let has_name = |group: &Group| {
                group.name == *name || group.jobs.iter().any(|job| job.name == name)
            };
            ensure!(groups.iter().any(has_name), "no input or job is called `{name}`");
        }
        if groups.iter().any(|group| self.has(&group.name)) {
            groups.retain(|group| self.has(&group.name));
        }
        if groups.iter().flat_map(|group| &group.jobs).any(|job| self.has(job.name)) {
            for group in &mut groups {
                let named =
                    Vec::from_iter(group.jobs.iter().filter(|job| self.has(job.name)).cloned());
                group
                    .jobs
                    .retain(|job| self.has(job.name) || named.iter().any(|later| later.needs(job)));
            }
        }
        if std::env::var_os("BISPEC_DATA").is_none() {
            eprintln!("Without BISPEC_DATA, the input `emodb` is left out.");
            groups.retain(|group| group.input != "emodb");
        }
        groups.retain(|group| !group.jobs.is_empty());
        Ok(groups)
    }

    /// Each of the group's jobs, on an input of this `size`.
    fn sides(&self, group: &Group, size: usize) -> Result<Vec<Sides>> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        let mut inputs = tests::python("benches/python/inputs.py");
        inputs.arg(group.input).arg(size.to_string());
        if group.input == "emodb" {
            inputs.arg(tests::data("emodb"));
        }
        measure::run(&inputs, folder, false)?;

        let mut all = Vec::new();
        for job in &group.jobs {
            all.push(self.command_and_crates(group, job, folder)?);
        }
        let python = self.script("--no-python", "python/calls.py", group, folder)?;
        let peer = self.script("--no-peers", &format!("peers/{}", group.peer), group, folder)?;
        for (sides, job) in all.iter_mut().zip(&group.jobs) {
            sides.python = python.get(job.name).copied();
            sides.peer = peer.get(job.name).copied();
        }
        Ok(all)
    }

    fn command_and_crates(&self, group: &Group, job: &Job, folder: &Path) -> Result<Sides> {
        let mut sides = Sides::default();
        if let Some(arguments) = &job.command {
            let mut command = Command::new(&self.bispec);
            command.args(arguments.split(' '));
            sides.command = Some(measure::fastest(|| {
                sides.megabytes = Some(measure::run(&command, folder, group.is_serial)?.megabytes);
                Ok(None)
            })?);
        }
        if !self.has("--no-crates") {
            // A process of its own has its own peak of memory.
            let mut this_program = Command::new(std::env::current_exe()?);
            this_program.args(["--job", job.name, group.recipe, group.study]);
            let Finished { output, megabytes } =
                measure::run(&this_program, folder, group.is_serial)?;
            sides.crates = serde_json::from_slice(&output)?;
            sides.megabytes = sides.megabytes.or(sides.crates.and(Some(megabytes)));
        }
        Ok(sides)
    }

    /// The timings of the group's jobs that a script knows, unless the `flag` leaves it out.
    fn script(
        &self,
        flag: &str,
        path: &str,
        group: &Group,
        folder: &Path,
    ) -> Result<HashMap<String, Timing>> {
        if self.has(flag) {
            return Ok(HashMap::new());
        }
        let mut script = tests::python(&format!("benches/{path}"));
        script.args([group.recipe, group.study]).args(group.jobs.iter().map(|job| job.name));
        Ok(serde_json::from_slice(&measure::run(&script, folder, group.is_serial)?.output)?)
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    if let [flag, job, recipe, study] = &arguments[..]
        && flag == "--job"
    {
        println!("{}", serde_json::to_string(&crates::time(job, recipe, study)?)?);
        return Ok(());
    }

    let bispec = std::env::var_os("BISPEC_COMMAND").map_or_else(tests::build_bispec, PathBuf::from);
    let run = Run { bispec: bispec.canonicalize()?, arguments };
    println!("{}\n\n{}", table::LEGEND, table::HEADER);
    let mut short = Vec::new();
    let mut failed = Vec::new();
    for group in run.chosen(jobs::all()?)? {
        let at_both_sizes =
            || Ok((run.sides(&group, group.size)?, run.sides(&group, 10 * group.size)?));
        // One input's failure must not cost the rest of a long run.
        let (usual, large) = match at_both_sizes() {
            Ok(both) => both,
            Err::<_, anyhow::Error>(error) => {
                eprintln!("{}: {error}", group.name);
                failed.push(group.name);
                continue;
            }
        };
        for ((job, usual), large) in group.jobs.iter().zip(usual).zip(large) {
            let row = Row { group: group.name.clone(), job: job.name, sizes: [usual, large] };
            println!("{row}");
            if row.falls_short() {
                short.push(row);
            }
        }
    }
    println!("\nSlower than the peer, or growing over 13 times:\n\n{}", table::HEADER);
    for row in short {
        println!("{row}");
    }
    ensure!(failed.is_empty(), "these inputs failed: {}", failed.join(", "));
    Ok(())
}
