//! From samples to pooled hidden layers, for any encoder.

use std::sync::Arc;

use dsp_core::{Error, Extractor, Source, mean_over_pieces};

use crate::hub::Repository;
use crate::layers::Matrix;
use crate::loaded::{Key, shared};
use crate::pooling::Pooling;
use crate::weights::{Config, Weights, read_config};
use crate::{Frames, Precision, RATE};

/// With its remainder, a piece stays within the 30 s that Whisper has positions for. It also bounds
/// attention, whose cost grows as the square of the length.
const PIECE_SAMPLES: usize = 20 * 16_000;

/// What an encoder's front end makes of some samples.
pub(crate) struct Heard {
    /// The encoder's input.
    pub(crate) input: Matrix,
    /// The level of the sound in each frame of the encoder's output.
    pub(crate) levels_db: Vec<f64>,
}

/// A family of pretrained networks.
pub(crate) trait Encoder: Sized + Send + Sync + 'static {
    type Config: Config;

    /// What messages call it.
    const FAMILY: &'static str;
    /// What its columns' names begin with.
    const COLUMN_PREFIX: &'static str;
    /// What the names of its tensors may begin with.
    const TENSOR_PREFIXES: &'static [&'static str];
    /// The fewest samples that make a frame.
    const LEAST_SAMPLES: usize;
    /// For [`Frames::Speech`], this many samples of silence go on each side of a clip.
    const SILENT_SAMPLES: usize;

    /// Loads the first `depth` layers.
    ///
    /// Tensors enter the checksum in the order that they are loaded, so changing that order would
    /// change the fingerprint that saved models hold.
    fn load(
        weights: &mut Weights,
        config: &Self::Config,
        depth: usize,
        precision: Precision,
    ) -> Result<Self, Error>;

    /// The number of units in each layer's output.
    fn width(&self) -> usize;

    /// Runs the front end on at least [`LEAST_SAMPLES`](Self::LEAST_SAMPLES).
    fn hear(&self, samples: &[f64]) -> Result<Heard, Error>;

    /// Calls `visit` with each layer's number and output, as transformers' `hidden_states` has them.
    fn run(&self, input: Matrix, visit: impl FnMut(usize, &Matrix));
}

/// The settings that every encoder has.
pub(crate) struct Request<'a> {
    pub(crate) repository: Repository<'a>,
    pub(crate) layers: &'a [usize],
    pub(crate) spread: bool,
    pub(crate) frames: Frames,
    pub(crate) precision: Precision,
}

impl Request<'_> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let allowed = "a folder, or a name on the Hugging Face hub";
        Error::require(!self.repository.model.is_empty(), "model", "empty", allowed)?;
        self.check_layers(None)
    }

    /// `depth` is the model's number of layers, once that is known.
    fn check_layers(&self, depth: Option<usize>) -> Result<(), Error> {
        let layers = self.layers;
        let allowed_layers = 1..=depth.unwrap_or(usize::MAX);
        let valid = !layers.is_empty()
            && layers.is_sorted_by(|a, b| a < b)
            && layers.iter().all(|layer| allowed_layers.contains(layer));
        let allowed = match depth {
            Some(depth) => format!("a rising list within 1 to {depth}, such as layers=[{depth}]"),
            None => "a rising list within 1 to the model's number of layers".into(),
        };
        Error::require(valid, "layers", format_args!("{layers:?}"), allowed)
    }

    pub(crate) fn plan<E: Encoder>(&self, rate: f64) -> Result<Box<dyn Extractor>, Error> {
        self.check()?;
        let allowed = format_args!("16000 for {}; resample to 16000 Hz", E::FAMILY);
        Error::require(rate == RATE, "the rate", rate, allowed)?;

        // The small file is checked first, so that a wrong setting costs no long download.
        let config: E::Config = read_config(&self.repository.locate("config.json")?, E::FAMILY)?;
        self.check_layers(Some(config.depth()))?;
        let path = self.repository.locate("model.safetensors")?;
        let depth = self.layers.last().copied().unwrap_or_default();
        let load = || -> Result<_, Error> {
            let mut weights = Weights::open(&path, E::FAMILY, E::TENSOR_PREFIXES)?;
            let encoder = E::load(&mut weights, &config, depth, self.precision)?;
            Ok(Loaded { encoder, checksum: weights.checksum() })
        };
        Ok(Box::new(Embedding {
            loaded: shared(Key::new(&path, depth, self.precision), load)?,
            layers: self.layers.to_vec(),
            spread: self.spread,
            frames: self.frames,
        }))
    }
}

struct Loaded<E> {
    encoder: E,
    checksum: String,
}

struct Embedding<E> {
    loaded: Arc<Loaded<E>>,
    layers: Vec<usize>,
    spread: bool,
    frames: Frames,
}

impl<E: Encoder> Embedding<E> {
    /// The chosen layers' outputs for one piece, pooled over time.
    fn pooled_layers(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        dsp_core::halt::check()?;
        if samples.len() < E::LEAST_SAMPLES {
            return Err(Error::TooShort { samples: samples.len(), needed: E::LEAST_SAMPLES });
        }
        if samples.iter().all(|&sample| sample == samples[0]) {
            return Err(Error::Flat);
        }
        let silence = vec![dsp_core::mean(samples); self.silent_samples()];
        let heard = self.loaded.encoder.hear(&[&silence[..], samples, &silence].concat())?;
        let pooling = Pooling::new(self.frames, &heard.levels_db);
        let mut values = Vec::new();
        self.loaded.encoder.run(heard.input, |layer, states| {
            if self.layers.contains(&layer) {
                let (means, deviations) = pooling.means_and_deviations(states);
                values.extend(means);
                if self.spread {
                    values.extend(deviations);
                }
            }
        });
        Ok(values)
    }

    fn silent_samples(&self) -> usize {
        if self.frames == Frames::Speech { E::SILENT_SAMPLES } else { 0 }
    }

    fn measures(&self) -> &[&str] {
        if self.spread { &["mean", "std"] } else { &["mean"] }
    }
}

impl<E: Encoder> Extractor for Embedding<E> {
    fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for layer in &self.layers {
            for measure in self.measures() {
                for unit in 0..self.loaded.encoder.width() {
                    columns.push(format!("{}.layer{layer}.{measure}.{unit}", E::COLUMN_PREFIX));
                }
            }
        }
        columns
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(RATE)?;
        mean_over_pieces(signal, PIECE_SAMPLES - 2 * self.silent_samples(), |samples| {
            Ok((self.pooled_layers(samples)?, samples.len() as f64))
        })
    }

    fn fingerprint(&self) -> Option<String> {
        Some(self.loaded.checksum.clone())
    }
}
