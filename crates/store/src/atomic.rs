use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Problem};

/// Writes a file beside `path` and renames it into place, so that a failure leaves the old file
/// as it was. Missing folders are created.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        // Write through a link, and never swap a device or a pipe for a file.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        if target.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it exists, and is not a regular file"));
        }
        let folder = target.parent().filter(|p| *p != Path::new("")).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut out = BufWriter::new(file.as_file());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    attempt().map_err(|error| Problem::Write(error).at(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        write_atomically(&path, |out| out.write_all(b"old")).unwrap();
        let fail = |out: &mut dyn Write| out.write_all(b"half").and(Err(io::Error::other("full")));
        assert!(write_atomically(&path, fail).is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(folder.path().join("new").read_dir().unwrap().count(), 1);
    }
}
