use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Problem};

/// Writes a file beside `path` and renames it into place, so that a failure leaves the old file
/// as it was. A file that is replaced keeps its permissions. Missing folders are created.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let attempt = || {
        let target = regular_file(path)?;
        let folder = folder_of(&target);
        std::fs::create_dir_all(folder)?;
        let file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        // This comes first, so that a private file's new contents are never open to others.
        if let Ok(existing) = target.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        let mut out = BufWriter::new(file.as_file());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    attempt().map_err(|error| Problem::Write(error).at(path))
}

/// Fails if [`write_atomically`] is bound to fail at `path`. The check leaves nothing behind.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    let attempt = || {
        let target = regular_file(path)?;
        // Windows replaces no file that is read-only, or that a spreadsheet has open.
        if cfg!(windows) && target.exists() {
            std::fs::OpenOptions::new().write(true).open(&target)?;
        }
        let mut folder = folder_of(&target);
        // A drive that is not there has no parent.
        while !folder.try_exists()? && folder.parent().is_some() && folder != folder_of(folder) {
            folder = folder_of(folder);
        }
        tempfile::tempfile_in(folder).map(drop)
    };
    attempt().map_err(|error| Problem::Write(error).at(path))
}

/// Whether there is a file at `path` that begins with `mark`.
pub fn starts_with(path: impl AsRef<Path>, mark: &[u8]) -> bool {
    let mut start = vec![0; mark.len()];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == mark
}

/// Whether there is a file at `path` whose first line is a header with this `layout`.
pub fn is_headed_by(path: impl AsRef<Path>, layout: delimited::Layout) -> bool {
    const LONGEST_HEADER: u64 = 16 << 20;
    let Ok(file) = std::fs::File::open(path) else { return false };
    let mut line = String::new();
    BufReader::new(file.take(LONGEST_HEADER)).read_line(&mut line).is_ok() && layout.heads(&line)
}

/// Where `path` leads, so that a link is written through. A device or a pipe is never replaced.
fn regular_file(path: &Path) -> io::Result<PathBuf> {
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    match target.metadata() {
        Ok(existing) if existing.is_dir() => Err(io::Error::other("it is a folder")),
        Ok(existing) if !existing.is_file() => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(target),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_replaced_file_keeps_its_permissions() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_atomically(&path, |out| out.write_all(b"old")).unwrap();
        for mode in [0o600, 0o664] {
            std::fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
            write_atomically(&path, |out| out.write_all(b"new")).unwrap();
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        }
    }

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
