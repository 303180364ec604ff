//! Whisper's encoder: two convolutions, then transformer layers.

mod front_end;

use front_end::FrontEnd;
use serde::Deserialize;

use crate::embedding::{Encoder, Heard};
use crate::layers::{Activation, Attention, FeedForward, LayerNorm, Linear, LinearWeights, Matrix};
use crate::weights::{Config, Weights};
use crate::{Error, Precision};

/// Each convolution spans this many frames.
const TAPS: usize = 3;
/// The frames of the longest piece, which lasts 30 s.
const LEAST_POSITIONS: u16 = 1500;

#[derive(Deserialize)]
pub(crate) struct WhisperConfig {
    d_model: u16,
    encoder_attention_heads: u16,
    encoder_ffn_dim: u16,
    encoder_layers: u16,
    max_source_positions: u16,
    num_mel_bins: u16,
}

impl Config for WhisperConfig {
    const MODEL_TYPE: &'static str = "whisper";

    fn check(&self) -> Result<(), &'static str> {
        if self.d_model == 0 || !self.d_model.is_multiple_of(self.encoder_attention_heads) {
            return Err("its width is not a multiple of its heads");
        }
        if self.encoder_ffn_dim == 0 {
            return Err("its encoder_ffn_dim is 0");
        }
        if self.max_source_positions < LEAST_POSITIONS {
            return Err("it has positions for less than 30 s");
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        self.encoder_layers.into()
    }
}

pub(crate) struct Whisper {
    front_end: FrontEnd,
    convolutions: [Linear; 2],
    positions: Matrix,
    layers: Vec<TransformerLayer>,
    /// What follows the model's very last layer, if that is loaded.
    last_norm: Option<LayerNorm>,
}

impl Encoder for Whisper {
    type Config = WhisperConfig;

    const FAMILY: &'static str = "Whisper";
    const COLUMN_PREFIX: &'static str = "whisper";
    const TENSOR_PREFIXES: &'static [&'static str] = &["model.encoder.", "encoder."];
    const LEAST_SAMPLES: usize = front_end::NFFT;
    /// Whisper was trained on speech between silences, and treats a clip that has none differently.
    const SILENT_SAMPLES: usize = 4800;

    fn load(
        weights: &mut Weights,
        config: &WhisperConfig,
        depth: usize,
        precision: Precision,
    ) -> Result<Self, dsp_core::Error> {
        let width = config.d_model.into();
        let bands = config.num_mel_bins.into();
        let front_end = FrontEnd::new(bands)?;
        // These are a small part of the work, and their errors would reach every layer.
        let convolutions = [
            LinearWeights::load(weights, "conv1", &[width, bands, TAPS])?.prepare(Precision::F32),
            LinearWeights::load(weights, "conv2", &[width, width, TAPS])?.prepare(Precision::F32),
        ];
        let positions_shape = [config.max_source_positions.into(), width];
        let positions =
            Matrix::new(weights.take("embed_positions.weight", &positions_shape)?, width);
        let mut layers = Vec::new();
        for index in 0..depth {
            dsp_core::halt::check()?;
            layers.push(TransformerLayer::load(weights, config, index, precision)?);
        }
        let mut last_norm = None;
        if depth == config.depth() {
            last_norm = Some(LayerNorm::load(weights, "layer_norm", width)?);
        }
        Ok(Self { front_end, convolutions, positions, layers, last_norm })
    }

    fn width(&self) -> usize {
        self.positions.width()
    }

    fn hear(&self, samples: &[f64]) -> Result<Heard, dsp_core::Error> {
        Ok(self.front_end.hear(samples))
    }

    fn run(&self, input: Matrix, mut visit: impl FnMut(usize, &Matrix)) {
        let mut states = input;
        for (convolution, stride) in self.convolutions.iter().zip([1, front_end::STRIDE]) {
            states = Activation::Gelu.apply(convolution.apply(unfolded(&states, stride)));
        }
        states.add_scaled(&self.positions, 1.0);
        for (layer, number) in self.layers.iter().zip(1..) {
            layer.apply(&mut states);
            if number == self.layers.len()
                && let Some(norm) = &self.last_norm
            {
                states = norm.apply(states);
            }
            visit(number, &states);
        }
    }
}

/// Every `stride`th frame with its two neighbours, interleaved as a convolution's weights are. That
/// makes the convolution a dense layer. Beyond the ends there are zeros.
fn unfolded(states: &Matrix, stride: usize) -> Matrix {
    let mut unfolded = Matrix::zeros(states.height().div_ceil(stride), TAPS * states.width());
    unfolded.change_rows(|index, row| {
        for tap in 0..TAPS {
            let frame = (index * stride + tap).checked_sub(TAPS / 2);
            if let Some(frame) = frame.filter(|&frame| frame < states.height()) {
                for (taps, &unit) in row.chunks_exact_mut(TAPS).zip(states.row(frame)) {
                    taps[tap] = unit;
                }
            }
        }
    });
    unfolded
}

/// Self-attention, then a feed-forward network. Each adds to its own input.
struct TransformerLayer {
    attention_norm: LayerNorm,
    attention: Attention,
    feed_forward_norm: LayerNorm,
    feed_forward: FeedForward,
}

impl TransformerLayer {
    fn load(
        weights: &mut Weights,
        config: &WhisperConfig,
        index: usize,
        precision: Precision,
    ) -> Result<Self, Error> {
        let width = config.d_model.into();
        let hidden = config.encoder_ffn_dim.into();
        let square = [width, width];
        let name = |part: &str| format!("layers.{index}.{part}");
        let queries = LinearWeights::load(weights, &name("self_attn.q_proj"), &square)?;
        let keys = LinearWeights::load_unbiased(weights, &name("self_attn.k_proj"), &square)?;
        let values = LinearWeights::load(weights, &name("self_attn.v_proj"), &square)?;
        let output = LinearWeights::load(weights, &name("self_attn.out_proj"), &square)?;
        let widen = LinearWeights::load(weights, &name("fc1"), &[hidden, width])?;
        let narrow = LinearWeights::load(weights, &name("fc2"), &[width, hidden])?;
        Ok(Self {
            attention_norm: LayerNorm::load(weights, &name("self_attn_layer_norm"), width)?,
            attention: Attention {
                heads: config.encoder_attention_heads.into(),
                projection: queries.followed_by(keys).followed_by(values).prepare(precision),
                relative_keys: None,
                output: output.prepare(precision),
            },
            feed_forward_norm: LayerNorm::load(weights, &name("final_layer_norm"), width)?,
            feed_forward: FeedForward {
                widen: widen.prepare(precision),
                activation: Activation::Gelu,
                narrow: narrow.prepare(precision),
            },
        })
    }

    fn apply(&self, states: &mut Matrix) {
        let attended = self.attention.apply(self.attention_norm.apply(states.clone()));
        states.add_scaled(&attended, 1.0);
        let fed = self.feed_forward.apply(self.feed_forward_norm.apply(states.clone()));
        states.add_scaled(&fed, 1.0);
    }
}
