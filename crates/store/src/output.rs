//! Whether a result may be written under a name.
//!
//! A corpus holds more kinds of file than can be listed: annotations, sidecars, lists of
//! participants, splits. So the rule runs the other way. A file may be replaced only if it is
//! empty, or is recognisably an earlier output of the same kind.

use std::path::{Path, PathBuf};

use crate::versioned::is_companion_name;
use crate::{Error, Problem, check_writable};

/// A kind of file that bispec writes. Each is defined beside its writer.
#[derive(Debug, Clone, Copy)]
pub struct Output {
    /// What messages call an earlier file of this kind, such as `an earlier model`.
    pub earlier: &'static str,
    /// Tells whether the file at a path is of this kind.
    pub recognise: fn(&Path) -> bool,
}

impl Output {
    /// Fails if `path` cannot be written, or if writing it would replace one of `inputs` or any
    /// file but an earlier output of this kind. It changes nothing.
    pub fn check(self, path: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<(), Error> {
        let path = path.as_ref();
        check_writable(path)?;
        if let Ok(target) = path.canonicalize()
            && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
        {
            return Err(self.refusal(path, "is an input"));
        }
        if is_companion_name(path) {
            return Err(self.refusal(path, "is the name of a table's description"));
        }
        self.check_replaces_only_its_kind(path)
    }

    pub(crate) fn check_replaces_only_its_kind(self, path: &Path) -> Result<(), Error> {
        let holds_something = path.metadata().is_ok_and(|file| file.len() > 0);
        if holds_something && !(self.recognise)(path) {
            return Err(self.refusal(path, "already exists"));
        }
        Ok(())
    }

    fn refusal(self, path: &Path, occupant: &'static str) -> Error {
        Problem::Occupied { occupant, earlier: self.earlier }.at(path)
    }
}
