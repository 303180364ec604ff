//! Reading only the tensors that are needed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, Tensor};
use serde::Deserialize;

use super::hub::locate;
use crate::{Error, WhisperSettings};

const MAX_JSON_BYTES: u64 = 16 << 20;
/// A safetensors file begins with the length of its header, in this many bytes.
const LENGTH_BYTES: usize = 8;
/// What the names of the encoder's tensors may begin with.
const PREFIXES: [&str; 2] = ["model.encoder", "encoder"];

type Cause = Box<dyn std::error::Error>;

/// The part of `config.json` that shapes the encoder.
#[derive(Deserialize)]
pub(super) struct Config {
    pub(super) d_model: usize,
    pub(super) encoder_attention_heads: usize,
    pub(super) encoder_ffn_dim: usize,
    pub(super) encoder_layers: usize,
    pub(super) max_source_positions: usize,
    pub(super) num_mel_bins: usize,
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
pub(super) struct Weights {
    path: PathBuf,
    file: File,
    data_start: u64,
    entries: HashMap<String, TensorEntry>,
    hash: blake3::Hasher,
}

fn bad_file(path: &Path, cause: Cause) -> Error {
    Error::Weights { path: path.into(), cause: cause.to_string() }
}

/// Parses the next `length` bytes of `file`.
fn read_json<T: serde::de::DeserializeOwned>(file: &File, length: u64) -> Result<T, Cause> {
    let reader = BufReader::new(file.take(length.min(MAX_JSON_BYTES)));
    Ok(serde_json::from_reader(reader)?)
}

impl Config {
    fn read(path: &Path) -> Result<Self, Cause> {
        let config: Self = read_json(&File::open(path)?, u64::MAX)?;
        if config.d_model == 0 || !config.d_model.is_multiple_of(config.encoder_attention_heads) {
            return Err("its width is not a multiple of its heads".into());
        }
        Ok(config)
    }
}

impl Weights {
    pub(super) fn open(settings: &WhisperSettings) -> Result<(Self, Config), Error> {
        let path = locate(settings, "config.json")?;
        let config = Config::read(&path).map_err(|cause| bad_file(&path, cause))?;
        let path = locate(settings, "model.safetensors")?;
        let weights = Self::read_header(&path).map_err(|cause| bad_file(&path, cause))?;
        Ok((weights, config))
    }

    fn read_header(path: &Path) -> Result<Self, Cause> {
        let mut file = File::open(path)?;
        let mut length = [0; LENGTH_BYTES];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let entries = read_json(&file, length)?;
        let data_start = length.saturating_add(LENGTH_BYTES as u64);
        Ok(Self { path: path.into(), file, data_start, entries, hash: blake3::Hasher::new() })
    }

    /// Reads a tensor of the encoder as `f32`, and passes it through `arrange`.
    pub(super) fn take<T>(
        &mut self,
        name: &str,
        shape: &[usize],
        arrange: impl FnOnce(Tensor) -> candle_core::Result<T>,
    ) -> Result<T, Error> {
        let tensor = self.read_tensor(name, shape).map_err(|cause| bad_file(&self.path, cause))?;
        arrange(tensor).map_err(|cause| bad_file(&self.path, cause.into()))
    }

    /// Reads a tensor of one dimension.
    pub(super) fn take_vector(&mut self, name: &str, length: usize) -> Result<Vec<f32>, Error> {
        self.take(name, &[length], |tensor| tensor.to_vec1())
    }

    fn read_tensor(&mut self, name: &str, shape: &[usize]) -> Result<Tensor, Cause> {
        let entry = PREFIXES
            .iter()
            .find_map(|prefix| self.entries.get(&format!("{prefix}.{name}")))
            .filter(|entry| entry.shape == shape)
            .ok_or_else(|| format!("it has no {name} of shape {shape:?}"))?;
        let dtype: DType = entry.dtype.to_lowercase().parse()?;
        let [from, to] = entry.data_offsets;

        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(self.data_start.saturating_add(from)))?;
        (&self.file).take(to.saturating_sub(from)).read_to_end(&mut bytes)?;
        let expected_bytes =
            shape.iter().try_fold(dtype.size_in_bytes(), |size, &side| size.checked_mul(side));
        if expected_bytes != Some(bytes.len()) {
            return Err(format!("{name} is cut off").into());
        }
        self.hash.update(&bytes);
        let tensor = Tensor::from_raw_buffer(&bytes, dtype, shape, &Device::Cpu)?;
        Ok(tensor.to_dtype(DType::F32)?)
    }

    /// The checksum of every tensor taken so far.
    pub(super) fn checksum(&self) -> String {
        format!("blake3:{}", self.hash.finalize())
    }
}
