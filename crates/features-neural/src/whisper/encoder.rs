//! Whisper's encoder: two convolutions, then transformer layers. Rows are frames throughout.

use candle_core::{Device, Tensor};

use super::rows::RowOperation;
use super::weights::{Config, Weights};
use crate::Error;

/// Each convolution spans this many frames.
const TAPS: usize = 3;

/// A dense layer, or a convolution laid out as one.
struct Linear {
    /// A row for each output.
    weight: Tensor,
    bias: Vec<f32>,
}

impl Linear {
    /// `shape` is outputs × inputs, and then × taps for a convolution.
    fn load(weights: &mut Weights, name: &str, shape: &[usize]) -> Result<Self, Error> {
        let is_convolution = shape.len() == 3;
        // A convolution's taps go before its inputs, to match three frames laid end to end.
        let arrange = |weight: Tensor| {
            if is_convolution { weight.transpose(1, 2)?.flatten_from(1) } else { Ok(weight) }
        };
        let weight = weights.take(&format!("{name}.weight"), shape, arrange)?;
        // Whisper's key projections have no bias.
        let bias = if name.ends_with("k_proj") {
            vec![0.0; shape[0]]
        } else {
            weights.take_vector(&format!("{name}.bias"), shape[0])?
        };
        Ok(Self { weight, bias })
    }

    fn apply(&self, x: &Tensor) -> candle_core::Result<Tensor> {
        let product = x.matmul(&self.weight.t()?)?;
        RowOperation::AddBias(&self.bias).apply(product)
    }

    fn apply_with_gelu(&self, x: &Tensor) -> candle_core::Result<Tensor> {
        let product = x.matmul(&self.weight.t()?)?;
        RowOperation::AddBiasThenGelu(&self.bias).apply(product)
    }

    /// Applies it as a convolution over frames, followed by GELU.
    fn convolve(&self, x: &Tensor, stride: usize) -> candle_core::Result<Tensor> {
        let (frames, inputs) = x.dims2()?;
        let padded = x.pad_with_zeros(0, 1, 1)?;
        let starts = (0..frames as u32).step_by(stride);
        let tap_frames = starts.flat_map(|start| start..start + TAPS as u32);
        let tap_frames = Tensor::from_iter(tap_frames, &Device::Cpu)?;
        let unfolded = padded.index_select(&tap_frames, 0)?.reshape(((), TAPS * inputs))?;
        self.apply_with_gelu(&unfolded)
    }
}

struct LayerNorm {
    gains: Vec<f32>,
    biases: Vec<f32>,
}

impl LayerNorm {
    fn load(weights: &mut Weights, name: &str, width: usize) -> Result<Self, Error> {
        let gains = weights.take_vector(&format!("{name}.weight"), width)?;
        let biases = weights.take_vector(&format!("{name}.bias"), width)?;
        Ok(Self { gains, biases })
    }

    fn apply(&self, x: &Tensor) -> candle_core::Result<Tensor> {
        RowOperation::Normalise { gains: &self.gains, biases: &self.biases }.apply(x.copy()?)
    }
}

/// A transformer layer: self-attention, then a feed-forward network, each with a residual.
struct TransformerLayer {
    attention_norm: LayerNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    feed_forward_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl TransformerLayer {
    fn load(weights: &mut Weights, config: &Config, index: usize) -> Result<Self, Error> {
        let width = config.d_model;
        let hidden = config.encoder_ffn_dim;
        let name = |part: &str| format!("layers.{index}.{part}");
        Ok(Self {
            query: Linear::load(weights, &name("self_attn.q_proj"), &[width, width])?,
            key: Linear::load(weights, &name("self_attn.k_proj"), &[width, width])?,
            value: Linear::load(weights, &name("self_attn.v_proj"), &[width, width])?,
            attention_output: Linear::load(weights, &name("self_attn.out_proj"), &[width, width])?,
            widen: Linear::load(weights, &name("fc1"), &[hidden, width])?,
            narrow: Linear::load(weights, &name("fc2"), &[width, hidden])?,
            attention_norm: LayerNorm::load(weights, &name("self_attn_layer_norm"), width)?,
            feed_forward_norm: LayerNorm::load(weights, &name("final_layer_norm"), width)?,
        })
    }

    fn apply(&self, x: &Tensor, heads: usize) -> candle_core::Result<Tensor> {
        let x = (x + self.attend(x, heads)?)?;
        &x + self.feed_forward(&x)?
    }

    fn attend(&self, x: &Tensor, heads: usize) -> candle_core::Result<Tensor> {
        let (frames, width) = x.dims2()?;
        let normed = self.attention_norm.apply(x)?;
        // Each projection becomes heads × frames × units.
        let by_head = |projection: &Linear| {
            projection.apply(&normed)?.reshape((frames, heads, ()))?.transpose(0, 1)
        };
        let queries = by_head(&self.query)?;
        let keys = by_head(&self.key)?;
        let values = by_head(&self.value)?;

        let scores = queries.matmul(&keys.t()?)?;
        let scale = ((width / heads) as f32).sqrt().recip();
        let attention = RowOperation::Softmax { scale }.apply(scores)?;
        let attended = attention.matmul(&values)?.transpose(0, 1)?.reshape((frames, width))?;
        self.attention_output.apply(&attended)
    }

    fn feed_forward(&self, x: &Tensor) -> candle_core::Result<Tensor> {
        let normed = self.feed_forward_norm.apply(x)?;
        let hidden = self.widen.apply_with_gelu(&normed)?;
        self.narrow.apply(&hidden)
    }
}

pub(super) struct Encoder {
    /// The number of units in each layer's output.
    pub(super) width: usize,
    /// The number of mel bands in each frame of its input.
    pub(super) bands: usize,
    heads: usize,
    convolutions: [Linear; 2],
    positions: Tensor,
    layers: Vec<TransformerLayer>,
    /// What follows the model's very last layer, if that is loaded.
    last_norm: Option<LayerNorm>,
}

impl Encoder {
    /// Loads the first `depth` layers.
    ///
    /// Tensors enter the checksum in the order that they are loaded, so changing that order would
    /// change the fingerprint that saved models hold.
    pub(super) fn load(
        weights: &mut Weights,
        config: &Config,
        depth: usize,
    ) -> Result<Self, Error> {
        let width = config.d_model;
        let bands = config.num_mel_bins;
        let convolutions = [
            Linear::load(weights, "conv1", &[width, bands, TAPS])?,
            Linear::load(weights, "conv2", &[width, width, TAPS])?,
        ];
        let positions_shape = [config.max_source_positions, width];
        let positions = weights.take("embed_positions.weight", &positions_shape, Ok)?;
        let mut layers = Vec::new();
        for index in 0..depth {
            layers.push(TransformerLayer::load(weights, config, index)?);
        }
        let last_norm = if depth == config.encoder_layers {
            Some(LayerNorm::load(weights, "layer_norm", width)?)
        } else {
            None
        };
        let heads = config.encoder_attention_heads;
        Ok(Self { width, bands, heads, convolutions, positions, layers, last_norm })
    }

    /// Calls `visit` with each layer's number and output, as transformers' `hidden_states` has
    /// them.
    pub(super) fn run(
        &self,
        log_mel: Vec<f32>,
        mut visit: impl FnMut(usize, &[f32]),
    ) -> candle_core::Result<()> {
        let mut x = Tensor::from_vec(log_mel, ((), self.bands), &Device::Cpu)?;
        x = self.convolutions[0].convolve(&x, 1)?;
        x = self.convolutions[1].convolve(&x, 2)?;
        let positions = self.positions.narrow(0, 0, x.dim(0)?)?;
        x = (&x + positions)?;
        for (layer, number) in self.layers.iter().zip(1..) {
            x = layer.apply(&x, self.heads)?;
            if number == self.layers.len()
                && let Some(norm) = &self.last_norm
            {
                x = norm.apply(&x)?;
            }
            visit(number, &x.flatten_all()?.to_vec1()?);
        }
        Ok(())
    }
}
