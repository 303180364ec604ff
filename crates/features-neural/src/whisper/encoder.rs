//! Whisper's encoder: two convolutions, then transformer layers. Rows are frames throughout.

use candle_core::{Device, Result, Tensor};

use super::rows::Rows;
use super::weights::{Config, Weights};
use crate::Error;

struct Linear {
    /// A row for each output.
    weight: Tensor,
    bias: Vec<f32>,
}

impl Linear {
    fn load(
        weights: &mut Weights,
        name: &str,
        shape: &[usize],
    ) -> std::result::Result<Self, Error> {
        // A convolution's taps go before its inputs, to match three frames laid end to end.
        let arrange = |weight: Tensor| {
            if shape.len() == 3 { weight.transpose(1, 2)?.flatten_from(1) } else { Ok(weight) }
        };
        Ok(Self {
            weight: weights.take(&format!("{name}.weight"), shape, arrange)?,
            bias: match name.ends_with("k_proj") {
                true => vec![0.0; shape[0]],
                false => {
                    weights.take(&format!("{name}.bias"), &shape[..1], |bias| bias.to_vec1())?
                }
            },
        })
    }

    fn apply(&self, x: &Tensor) -> Result<Tensor> {
        Rows::Shift(&self.bias).apply(x.matmul(&self.weight.t()?)?)
    }

    fn activate(&self, x: &Tensor) -> Result<Tensor> {
        Rows::ShiftAndGelu(&self.bias).apply(x.matmul(&self.weight.t()?)?)
    }

    /// As a convolution of three taps, and then GELU.
    fn convolve(&self, x: &Tensor, stride: usize) -> Result<Tensor> {
        let taps = (0..x.dim(0)? as u32).step_by(stride).flat_map(|frame| frame..frame + 3);
        let unfolded =
            x.pad_with_zeros(0, 1, 1)?.index_select(&Tensor::from_iter(taps, &Device::Cpu)?, 0)?;
        self.activate(&unfolded.reshape(((), 3 * x.dim(1)?))?)
    }
}

/// A layer normalisation's gains and biases.
struct Norm([Vec<f32>; 2]);

impl Norm {
    fn load(weights: &mut Weights, name: &str, width: usize) -> std::result::Result<Self, Error> {
        let mut part = |part: &str| {
            weights.take(&format!("{name}.{part}"), &[width], |values| values.to_vec1())
        };
        Ok(Self([part("weight")?, part("bias")?]))
    }

    fn apply(&self, x: &Tensor) -> Result<Tensor> {
        Rows::Normalise(&self.0).apply(x.copy()?)
    }
}

struct Layer {
    norms: [Norm; 2],
    /// For queries, keys, values and the output.
    attention: [Linear; 4],
    widen: Linear,
    narrow: Linear,
}

impl Layer {
    fn apply(&self, x: &Tensor, heads: usize) -> Result<Tensor> {
        let ((frames, width), normed) = (x.dims2()?, self.norms[0].apply(x)?);
        let [queries, keys, values] = [0, 1, 2].map(|role| {
            self.attention[role].apply(&normed)?.reshape((frames, heads, ()))?.transpose(0, 1)
        });
        let weights = Rows::Softmax(((width / heads) as f32).sqrt().recip())
            .apply(queries?.matmul(&keys?.t()?)?)?;
        let attended = weights.matmul(&values?)?.transpose(0, 1)?.reshape((frames, width))?;
        let x = (x + self.attention[3].apply(&attended)?)?;
        &x + self.narrow.apply(&self.widen.activate(&self.norms[1].apply(&x)?)?)?
    }
}

pub(super) struct Encoder {
    pub(super) width: usize,
    bands: usize,
    heads: usize,
    convolutions: [Linear; 2],
    positions: Tensor,
    layers: Vec<Layer>,
    /// What follows the model's very last layer, if that is loaded.
    last_norm: Option<Norm>,
}

impl Encoder {
    /// Loads the first `depth` layers.
    pub(super) fn load(
        weights: &mut Weights,
        config: &Config,
        depth: usize,
    ) -> std::result::Result<Self, Error> {
        let &Config { d_model: width, encoder_ffn_dim: wide, num_mel_bins: bands, .. } = config;
        let layer = |weights: &mut Weights, index: usize| {
            let mut linear = |name: &str, shape: [usize; 2]| {
                Linear::load(weights, &format!("layers.{index}.{name}"), &shape)
            };
            let [q, k, v, out] = ["q", "k", "v", "out"]
                .map(|role| linear(&format!("self_attn.{role}_proj"), [width, width]));
            let (widen, narrow) = (linear("fc1", [wide, width])?, linear("fc2", [width, wide])?);
            let [first, second] = ["self_attn", "final"].map(|name| {
                Norm::load(weights, &format!("layers.{index}.{name}_layer_norm"), width)
            });
            Ok(Layer { norms: [first?, second?], attention: [q?, k?, v?, out?], widen, narrow })
        };
        Ok(Self {
            width,
            bands,
            heads: config.encoder_attention_heads,
            convolutions: [
                Linear::load(weights, "conv1", &[width, bands, 3])?,
                Linear::load(weights, "conv2", &[width, width, 3])?,
            ],
            positions: weights.take(
                "embed_positions.weight",
                &[config.max_source_positions, width],
                Ok,
            )?,
            layers: (0..depth)
                .map(|index| layer(weights, index))
                .collect::<std::result::Result<_, Error>>()?,
            last_norm: (depth == config.encoder_layers)
                .then(|| Norm::load(weights, "layer_norm", width))
                .transpose()?,
        })
    }

    /// Shows `visit` each layer's number and output, as transformers' `hidden_states` has them.
    pub(super) fn run(
        &self,
        log_mel: Vec<f32>,
        mut visit: impl FnMut(usize, &[f32]),
    ) -> Result<()> {
        let mel = Tensor::from_vec(log_mel, ((), self.bands), &Device::Cpu)?;
        let mut x = self.convolutions[1].convolve(&self.convolutions[0].convolve(&mel, 1)?, 2)?;
        x = (&x + self.positions.narrow(0, 0, x.dim(0)?)?)?;
        for (layer, number) in self.layers.iter().zip(1..) {
            x = layer.apply(&x, self.heads)?;
            if let Some(norm) = self.last_norm.as_ref().filter(|_| number == self.layers.len()) {
                x = norm.apply(&x)?;
            }
            visit(number, &x.flatten_all()?.to_vec1()?);
        }
        Ok(())
    }
}
