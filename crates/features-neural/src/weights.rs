//! Reading a model's files, and only the tensors that are needed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;

const MAX_JSON_BYTES: u64 = 16 << 20;
/// A safetensors file begins with the length of its header, in this many bytes.
const LENGTH_BYTES: usize = 8;

type Cause = Box<dyn std::error::Error>;

/// The part of `config.json` that shapes an encoder.
pub(crate) trait Config: DeserializeOwned {
    /// What transformers calls this family.
    const MODEL_TYPE: &'static str;

    /// Says what is wrong, if the encoder cannot have this shape.
    fn check(&self) -> Result<(), &'static str>;

    /// The number of layers that the model has.
    fn depth(&self) -> usize;
}

/// A tensor's entry in the header of a safetensors file.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TensorEntry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

/// An open safetensors file.
pub(crate) struct Weights {
    path: PathBuf,
    family: &'static str,
    /// What may stand before a tensor's name.
    prefixes: &'static [&'static str],
    file: File,
    data_start: u64,
    entries: HashMap<String, TensorEntry>,
    /// The bytes of the tensor that was read last.
    buffer: Vec<u8>,
    hash: blake3::Hasher,
}

fn bad_file(path: &Path, family: &'static str, cause: Cause) -> Error {
    Error::Weights { path: path.into(), family, cause: cause.to_string() }
}

/// Parses the next `length` bytes of `file`.
fn read_json<T: DeserializeOwned>(file: &File, length: u64) -> Result<T, Cause> {
    let reader = BufReader::new(file.take(length.min(MAX_JSON_BYTES)));
    Ok(serde_json::from_reader(reader)?)
}

/// Reads and checks the `config.json` of a model of this `family`.
pub(crate) fn read_config<C: Config>(path: &Path, family: &'static str) -> Result<C, Error> {
    let read = || -> Result<C, Cause> {
        let config: serde_json::Value = read_json(&File::open(path)?, u64::MAX)?;
        if let Some(other) = config["model_type"].as_str().filter(|&name| name != C::MODEL_TYPE) {
            return Err(format!("it describes a `{other}` model").into());
        }
        let config: C = serde_json::from_value(config)?;
        config.check()?;
        Ok(config)
    };
    read().map_err(|cause| bad_file(path, family, cause))
}

impl Weights {
    pub(crate) fn open(
        path: &Path,
        family: &'static str,
        prefixes: &'static [&'static str],
    ) -> Result<Self, Error> {
        let read_header = || -> Result<Self, Cause> {
            let mut file = File::open(path)?;
            let mut length = [0; LENGTH_BYTES];
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            Ok(Self {
                path: path.into(),
                family,
                prefixes,
                entries: read_json(&file, length)?,
                file,
                data_start: length.saturating_add(LENGTH_BYTES as u64),
                buffer: Vec::new(),
                hash: blake3::Hasher::new(),
            })
        };
        read_header().map_err(|cause| bad_file(path, family, cause))
    }

    /// Reads a tensor, whose last index changes fastest.
    pub(crate) fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        self.read_tensor(name, shape).map_err(|cause| bad_file(&self.path, self.family, cause))
    }

    fn read_tensor(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Cause> {
        let entry = self
            .prefixes
            .iter()
            .find_map(|prefix| self.entries.get(&format!("{prefix}{name}")))
            .filter(|entry| entry.shape == shape)
            .ok_or_else(|| format!("it has no {name} of shape {shape:?}"))?;
        let [from, to] = entry.data_offsets;
        self.buffer.clear();
        self.file.seek(SeekFrom::Start(self.data_start.saturating_add(from)))?;
        (&self.file).take(to.saturating_sub(from)).read_to_end(&mut self.buffer)?;
        self.hash.update(&self.buffer);

        let bytes = &self.buffer;
        let values = match &*entry.dtype {
            "F64" => decode(bytes, |value| f64::from_le_bytes(value) as f32),
            "F32" => decode(bytes, f32::from_le_bytes),
            "F16" => decode(bytes, |value| f16::from_le_bytes(value).to_f32()),
            "BF16" => decode(bytes, |value| bf16::from_le_bytes(value).to_f32()),
            other => return Err(format!("{name} is of type {other}, which is no float").into()),
        };
        let count = shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side));
        if count != Some(values.len()) {
            return Err(format!("{name} is cut off").into());
        }
        Ok(values)
    }

    /// The checksum of every tensor taken so far.
    pub(crate) fn checksum(&self) -> String {
        format!("blake3:{}", self.hash.finalize())
    }
}

fn decode<const BYTES: usize>(bytes: &[u8], to_float: impl Fn([u8; BYTES]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(to_float).collect()
}
