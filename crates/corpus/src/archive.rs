//! Zip members, read in place. Each reader has its own handle, so threads never wait for another.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use signal_io::{Bytes, Input};
use zip::{CompressionMethod, ZipArchive};

use crate::{Entry, Problem, is_clutter};

const MAX_MEMBER_BYTES: u64 = 16 << 30;
/// Seeking back means inflating again from the start, so it is rationed.
const MAX_RESTARTS: usize = 32;

pub(crate) fn files(path: &Path) -> Result<Vec<Entry>, Problem> {
    let damaged = |error: zip::result::ZipError| Problem::Archive(error.to_string());
    let mut zip = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
    if zip.has_overlapping_entries().map_err(damaged)? {
        return Err(Problem::Archive("its members overlap".into()));
    }
    let archive: Arc<Path> = path.into();
    let mut members = BTreeMap::new();
    for index in 0..zip.len() {
        let file = zip.by_index_raw(index).map_err(damaged)?;
        let id = file.name().map_err(damaged)?.replace('\\', "/");
        if file.is_dir() || id.split('/').any(is_clutter) {
            continue;
        }
        let size = file.size();
        if size > MAX_MEMBER_BYTES {
            let cause = format!("{id} claims {size} bytes, and the limit is {MAX_MEMBER_BYTES}");
            return Err(Problem::Archive(cause));
        }
        let member = Member {
            archive: archive.clone(),
            start: file.data_start().unwrap_or_default(),
            method: (!file.encrypted()).then(|| file.compression()),
            stored_size: file.compressed_size(),
            size,
            crc: file.crc32(),
        };
        if members.insert(id.trim_start_matches("./").to_owned(), Arc::new(member)).is_some() {
            return Err(Problem::Archive(format!("it holds {id} twice")));
        }
    }
    let members = Arc::new(members);
    Ok(members
        .keys()
        .map(|id| Entry::new(id.clone(), Zipped { id: id.clone(), members: members.clone() }))
        .collect())
}

/// One member of a zip archive.
struct Zipped {
    id: String,
    members: Arc<BTreeMap<String, Arc<Member>>>,
}

struct Member {
    archive: Arc<Path>,
    start: u64,
    /// The member's compression method, or `None` if the member is encrypted.
    method: Option<CompressionMethod>,
    stored_size: u64,
    size: u64,
    crc: u32,
}

type Contents = CrcReader<io::Take<Box<dyn Read + Send + Sync>>>;

impl Member {
    fn contents(&self) -> io::Result<Contents> {
        let mut file = File::open(&self.archive)?;
        file.seek(SeekFrom::Start(self.start))?;
        let stored = file.take(self.stored_size);
        let contents: Box<dyn Read + Send + Sync> = match self.method {
            Some(CompressionMethod::Stored) => Box::new(stored),
            Some(CompressionMethod::Deflated) => Box::new(DeflateDecoder::new(stored)),
            Some(_) => return Err(io::Error::other("it is not deflated; unpack the zip first")),
            None => return Err(io::Error::other("it needs a password; unpack the zip first")),
        };
        Ok(CrcReader::new(contents.take(self.size)))
    }
}

impl Bytes for Zipped {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        let member = self.members[&self.id].clone();
        let contents = member.contents()?;
        let size = member.size;
        Ok((Box::new(MemberReader { member, contents, position: 0, restarts: 0 }), size))
    }

    fn is_packed(&self) -> bool {
        true
    }

    fn name(&self) -> String {
        self.id.rsplit('/').next().unwrap_or_default().into()
    }

    fn sibling(&self, name: &str) -> Option<Arc<dyn Bytes>> {
        self.in_folder_above(0, name)
    }

    fn in_folder_above(&self, levels: usize, name: &str) -> Option<Arc<dyn Bytes>> {
        let parts = Vec::from_iter(self.id.split_inclusive('/'));
        let id = parts[..parts.len().checked_sub(levels + 1)?].concat() + name;
        self.members
            .contains_key(&id)
            .then(|| Arc::new(Self { id, members: self.members.clone() }) as _)
    }
}

struct MemberReader {
    member: Arc<Member>,
    contents: Contents,
    position: u64,
    restarts: usize,
}

impl Read for MemberReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.contents.read(out)?;
        self.position += count as u64;
        let ended = self.position == self.member.size || count == 0 && !out.is_empty();
        if ended && self.contents.crc().sum() != self.member.crc {
            return Err(io::Error::other("its checksum in the zip is wrong; download it again"));
        }
        Ok(count)
    }
}

impl Seek for MemberReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.member.size.saturating_add_signed(offset),
        };
        if target < self.position {
            self.restarts += 1;
            if self.restarts > MAX_RESTARTS {
                return Err(io::Error::other("it needs random access; unpack the zip first"));
            }
            self.contents = self.member.contents()?;
            self.position = 0;
        }
        let ahead = target - self.position;
        io::copy(&mut self.by_ref().take(ahead), &mut io::sink())?;
        Ok(target)
    }
}
