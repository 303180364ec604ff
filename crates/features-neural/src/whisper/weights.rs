//! Finding a model's files, and reading only the tensors that are needed.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, Tensor};
use serde::Deserialize;

use crate::{Error, WhisperSettings};

const MAX_JSON_BYTES: u64 = 16 << 20;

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
struct Place {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

pub(super) struct Weights {
    path: PathBuf,
    file: File,
    data_start: u64,
    places: HashMap<String, Place>,
    hash: blake3::Hasher,
}

fn locate(settings: &WhisperSettings, name: &str) -> Result<PathBuf, Error> {
    let model = &settings.model;
    if Path::new(model).is_dir() {
        return Ok(Path::new(model).join(name));
    }
    let fetch = || -> Result<PathBuf, Cause> {
        let is_word =
            |part: &str| part.starts_with(char::is_alphanumeric) && !part.contains(['/', '\\']);
        let (owner, repository) = model
            .split_once('/')
            .filter(|(a, b)| is_word(a) && is_word(b))
            .ok_or("a name is OWNER/MODEL")?;
        let repository = hf_hub::HFClientSync::new()?.model(owner, repository);
        let get = |cached: bool| {
            repository
                .download_file()
                .filename(name)
                .revision(&settings.revision)
                .local_files_only(cached)
                .send()
        };
        Ok(get(true).or_else(|_| get(false))?)
    };
    fetch().map_err(|cause| Error::Fetch { model: model.clone(), cause: cause.to_string() })
}

fn fault(path: &Path) -> impl FnOnce(Cause) -> Error {
    |cause| Error::Weights { path: path.into(), cause: cause.to_string() }
}

fn json<T: serde::de::DeserializeOwned>(file: &File, length: u64) -> Result<T, Cause> {
    Ok(serde_json::from_reader(std::io::BufReader::new(file.take(length.min(MAX_JSON_BYTES))))?)
}

impl Weights {
    pub(super) fn open(settings: &WhisperSettings) -> Result<(Self, Config), Error> {
        let path = locate(settings, "config.json")?;
        let config = File::open(&path)
            .map_err(Cause::from)
            .and_then(|file| json::<Config>(&file, u64::MAX))
            .map_err(fault(&path))?;
        if config.d_model == 0 || !config.d_model.is_multiple_of(config.encoder_attention_heads) {
            return Err(fault(&path)("its width is not a multiple of its heads".into()));
        }
        let path = locate(settings, "model.safetensors")?;
        let open = || -> Result<_, Cause> {
            let (mut file, mut length) = (File::open(&path)?, [0; 8]);
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length);
            Ok(Self {
                places: json(&file, length)?,
                path: path.clone(),
                file,
                data_start: length.saturating_add(8),
                hash: blake3::Hasher::new(),
            })
        };
        Ok((open().map_err(fault(&path))?, config))
    }

    /// A tensor of the encoder, as `f32`, after `arrange`.
    pub(super) fn take<T>(
        &mut self,
        name: &str,
        shape: &[usize],
        arrange: impl FnOnce(Tensor) -> candle_core::Result<T>,
    ) -> Result<T, Error> {
        let read = || -> Result<T, Cause> {
            let place = ["model.encoder", "encoder"]
                .iter()
                .find_map(|prefix| self.places.get(&format!("{prefix}.{name}")));
            let Place { dtype, data_offsets: [from, to], .. } = place
                .filter(|place| place.shape == shape)
                .ok_or(format!("it has no {name} of shape {shape:?}"))?;
            let (dtype, mut bytes): (DType, _) = (dtype.to_lowercase().parse()?, Vec::new());
            self.file.seek(SeekFrom::Start(self.data_start.saturating_add(*from)))?;
            (&self.file).take(to.saturating_sub(*from)).read_to_end(&mut bytes)?;
            if shape.iter().try_fold(dtype.size_in_bytes(), |size, &side| size.checked_mul(side))
                != Some(bytes.len())
            {
                return Err(format!("{name} is cut off").into());
            }
            self.hash.update(&bytes);
            Ok(arrange(
                Tensor::from_raw_buffer(&bytes, dtype, shape, &Device::Cpu)?
                    .to_dtype(DType::F32)?,
            )?)
        };
        read().map_err(fault(&self.path))
    }

    /// Of every tensor taken so far.
    pub(super) fn checksum(&self) -> String {
        format!("blake3:{}", self.hash.finalize())
    }
}
