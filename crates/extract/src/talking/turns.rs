//! Which of the listed turns are a recording's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use corpus::{Entry, Recordings};
use signal_io::{ListedTurn, TURN_ENDINGS};
use talk::Turn;

use crate::{Error, Fault};

/// The turns of one file, or of all the files in a folder.
#[derive(Debug)]
pub(super) struct TurnFiles {
    path: PathBuf,
    /// The turns by what their recording is called. Those of no named recording go by their file's name.
    by_recording: BTreeMap<String, Vec<Turn>>,
    /// Whether they are one file's, and all of one recording.
    are_of_one: bool,
}

impl TurnFiles {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let mut by_recording: BTreeMap<String, Vec<Turn>> = BTreeMap::new();
        // A name that is typed in several cases keeps its first spelling.
        let mut spellings: BTreeMap<String, String> = BTreeMap::new();
        for file in files_at(path)? {
            let in_file = |cause| Error::Turns { path: file.clone(), cause };
            let listed = signal_io::read_turns(&(Arc::new(file.clone()) as _)).map_err(in_file)?;
            let names = BTreeSet::from_iter(listed.iter().map(|turn| &turn.recording));
            // Diarisers often call a recording `waveform` or `audio`, so in a folder a file's name comes first.
            let goes_by_own_name = path.is_dir() && names.len() == 1;
            let own_name = file.file_stem().unwrap_or_default().to_string_lossy();
            let mut of_file: BTreeMap<String, Vec<Turn>> = BTreeMap::new();
            for ListedTurn { recording, span, speaker } in listed {
                let name = recording.filter(|_| !goes_by_own_name).unwrap_or(own_name.to_string());
                let speaker = spellings.entry(speaker.to_lowercase()).or_insert(speaker).clone();
                of_file.entry(name).or_default().push(Turn { span, speaker });
            }
            for (name, turns) in of_file {
                if by_recording.insert(name.clone(), turns).is_some() {
                    let problem = format!("another file also has turns for `{name}`; keep one");
                    return Err(in_file(signal_io::Error::Turns(problem)));
                }
            }
        }
        let are_of_one = !path.is_dir() && by_recording.len() == 1;
        Ok(Self { path: path.into(), by_recording, are_of_one })
    }

    /// The turns of `entry`. If it `is_alone` in its job, a file of one recording is its own by any name.
    pub(super) fn of(&self, entry: &Entry, is_alone: bool) -> Result<&[Turn], Fault> {
        match self.listing_of(entry, is_alone) {
            Some(name) => Ok(&self.by_recording[name]),
            None => {
                let listed = self.by_recording.keys().cloned().collect();
                Err(Fault::NoTurns { path: self.path.clone(), listed })
            }
        }
    }

    /// The name under which the turns of `entry` are listed, if exactly one fits.
    fn listing_of(&self, entry: &Entry, is_alone: bool) -> Option<&str> {
        let fits =
            |name: &&String| is_alone && self.are_of_one || is_name_of(name, entry.file_id());
        let mut found = self.by_recording.keys().filter(fits);
        match (found.next(), found.next()) {
            (Some(name), None) => Some(name),
            _ => None,
        }
    }

    /// Fails if the same turns would be given to two files, as to `p1/session.wav` and `p2/session.wav`.
    pub(super) fn check_serve_one_file_each(&self, inputs: &[&Recordings]) -> Result<(), Error> {
        let mut served = BTreeMap::new();
        for (position, input) in inputs.iter().enumerate() {
            for entry in &input.corpus.entries {
                let Some(name) = self.listing_of(entry, false) else { continue };
                let file = (position, entry.file_id());
                let first = *served.entry(name).or_insert(file);
                if first != file {
                    let problem = format!(
                        "the turns for `{name}` fit more than one recording, such as {}; give each recording and its \
                         turns a name of their own",
                        file.1
                    );
                    let cause = signal_io::Error::Turns(problem);
                    return Err(Error::Turns { path: self.path.clone(), cause });
                }
            }
        }
        Ok(())
    }
}

/// The file itself, or a folder's files of turns in order.
fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let unreadable = |cause| Error::Turns { path: path.into(), cause: signal_io::Error::Io(cause) };
    let mut files = Vec::new();
    for entry in path.read_dir().map_err(unreadable)? {
        let file = entry.map_err(unreadable)?.path();
        let ending = file.extension().unwrap_or_default();
        let is_hidden =
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
        if !is_hidden && TURN_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
            files.push(file);
        }
    }
    files.sort();
    Ok(files)
}

/// Whether `name` is the path `id`, with or without its ending, and with fewer or more of its folders.
fn is_name_of(name: &str, id: &str) -> bool {
    let name = PathBuf::from(name.replace('\\', "/"));
    let forms = [PathBuf::from(id), Path::new(id).with_extension("")];
    forms.iter().any(|form| form.ends_with(&name) || name.ends_with(form))
}
