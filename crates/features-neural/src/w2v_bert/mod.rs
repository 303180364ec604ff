//! w2v-BERT 2.0's encoder: a dense layer, then conformer layers.

mod convolution;
mod front_end;

use convolution::Convolution;
use front_end::FrontEnd;
use serde::Deserialize;

use crate::embedding::{Encoder, Heard};
use crate::layers::{
    Activation, Attention, FeedForward, LayerNorm, Linear, LinearWeights, Matrix, RelativeKeys,
};
use crate::weights::{Config, Weights};
use crate::{Error, Precision};

#[derive(Deserialize)]
pub(crate) struct W2vBertConfig {
    conv_depthwise_kernel_size: u16,
    hidden_act: String,
    hidden_size: u16,
    intermediate_size: u16,
    layer_norm_eps: f32,
    left_max_position_embeddings: u16,
    num_attention_heads: u16,
    num_hidden_layers: u16,
    position_embeddings_type: String,
    right_max_position_embeddings: u16,
}

impl Config for W2vBertConfig {
    const MODEL_TYPE: &'static str = "wav2vec2-bert";

    fn check(&self) -> Result<(), &'static str> {
        if self.hidden_size == 0 || !self.hidden_size.is_multiple_of(self.num_attention_heads) {
            return Err("its width is not a multiple of its heads");
        }
        if self.intermediate_size == 0 || self.conv_depthwise_kernel_size == 0 {
            return Err("one of its sizes is 0");
        }
        if !["swish", "silu"].contains(&&*self.hidden_act) {
            return Err("its hidden_act is not swish");
        }
        if self.position_embeddings_type != "relative_key" {
            return Err("its position_embeddings_type is not relative_key");
        }
        if self.layer_norm_eps != LayerNorm::EPSILON {
            return Err("its layer_norm_eps is not 1e-5");
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        self.num_hidden_layers.into()
    }
}

pub(crate) struct W2vBert {
    front_end: FrontEnd,
    input_norm: LayerNorm,
    projection: Linear,
    layers: Vec<ConformerLayer>,
    width: usize,
}

impl Encoder for W2vBert {
    type Config = W2vBertConfig;

    const FAMILY: &'static str = "w2v-BERT";
    const COLUMN_PREFIX: &'static str = "w2v-bert";
    /// The second is that of a model that was fine-tuned with a head.
    const TENSOR_PREFIXES: &'static [&'static str] = &["", "wav2vec2_bert."];
    const LEAST_SAMPLES: usize = front_end::LEAST_SAMPLES;
    /// The front end scales each band over the whole clip, and silence would swamp that.
    const SILENT_SAMPLES: usize = 0;

    fn load(
        weights: &mut Weights,
        config: &W2vBertConfig,
        depth: usize,
        precision: Precision,
    ) -> Result<Self, dsp_core::Error> {
        let width = config.hidden_size.into();
        let inputs = front_end::WIDTH;
        let input_norm = LayerNorm::load(weights, "feature_projection.layer_norm", inputs)?;
        // This is a small part of the work, and its errors would reach every layer.
        let projection =
            LinearWeights::load(weights, "feature_projection.projection", &[width, inputs])?
                .prepare(Precision::F32);
        let mut layers = Vec::new();
        for index in 0..depth {
            dsp_core::halt::check()?;
            let name = format!("encoder.layers.{index}");
            layers.push(LayerLoader { weights, config, name, precision }.load()?);
        }
        Ok(Self { front_end: FrontEnd::new(), input_norm, projection, layers, width })
    }

    fn width(&self) -> usize {
        self.width
    }

    fn hear(&self, samples: &[f64]) -> Result<Heard, dsp_core::Error> {
        self.front_end.hear(samples)
    }

    fn run(&self, input: Matrix, mut visit: impl FnMut(usize, &Matrix)) {
        let mut states = self.projection.apply(self.input_norm.apply(input));
        for (layer, number) in self.layers.iter().zip(1..) {
            states = layer.apply(states);
            visit(number, &states);
        }
    }
}

/// Self-attention and a convolution, between two feed-forward networks that count for a half each.
/// Each part takes its input normalised, and adds to it.
struct ConformerLayer {
    first_norm: LayerNorm,
    first_feed_forward: FeedForward,
    attention_norm: LayerNorm,
    attention: Attention,
    convolution_norm: LayerNorm,
    convolution: Convolution,
    second_norm: LayerNorm,
    second_feed_forward: FeedForward,
    output_norm: LayerNorm,
}

impl ConformerLayer {
    fn apply(&self, mut states: Matrix) -> Matrix {
        let fed = self.first_feed_forward.apply(self.first_norm.apply(states.clone()));
        states.add_scaled(&fed, 0.5);
        let attended = self.attention.apply(self.attention_norm.apply(states.clone()));
        states.add_scaled(&attended, 1.0);
        let convolved = self.convolution.apply(self.convolution_norm.apply(states.clone()));
        states.add_scaled(&convolved, 1.0);
        let fed = self.second_feed_forward.apply(self.second_norm.apply(states.clone()));
        states.add_scaled(&fed, 0.5);
        self.output_norm.apply(states)
    }
}

/// Reads the parts of the layer whose tensors' names begin with `name`.
struct LayerLoader<'a> {
    weights: &'a mut Weights,
    config: &'a W2vBertConfig,
    name: String,
    precision: Precision,
}

impl LayerLoader<'_> {
    fn load(mut self) -> Result<ConformerLayer, Error> {
        Ok(ConformerLayer {
            first_norm: self.norm("ffn1_layer_norm")?,
            first_feed_forward: self.feed_forward("ffn1")?,
            attention_norm: self.norm("self_attn_layer_norm")?,
            attention: self.attention()?,
            convolution_norm: self.norm("conv_module.layer_norm")?,
            convolution: self.convolution()?,
            second_norm: self.norm("ffn2_layer_norm")?,
            second_feed_forward: self.feed_forward("ffn2")?,
            output_norm: self.norm("final_layer_norm")?,
        })
    }

    fn width(&self) -> usize {
        self.config.hidden_size.into()
    }

    fn norm(&mut self, part: &str) -> Result<LayerNorm, Error> {
        LayerNorm::load(self.weights, &format!("{}.{part}", self.name), self.width())
    }

    fn linear(&mut self, part: &str, shape: [usize; 2]) -> Result<LinearWeights, Error> {
        LinearWeights::load(self.weights, &format!("{}.{part}", self.name), &shape)
    }

    fn feed_forward(&mut self, part: &str) -> Result<FeedForward, Error> {
        let width = self.width();
        let hidden = self.config.intermediate_size.into();
        let widen = self.linear(&format!("{part}.intermediate_dense"), [hidden, width])?;
        let narrow = self.linear(&format!("{part}.output_dense"), [width, hidden])?;
        Ok(FeedForward {
            widen: widen.prepare(self.precision),
            activation: Activation::Swish,
            narrow: narrow.prepare(self.precision),
        })
    }

    fn attention(&mut self) -> Result<Attention, Error> {
        let square = [self.width(); 2];
        let queries = self.linear("self_attn.linear_q", square)?;
        let keys = self.linear("self_attn.linear_k", square)?;
        let values = self.linear("self_attn.linear_v", square)?;
        let output = self.linear("self_attn.linear_out", square)?;

        let heads = usize::from(self.config.num_attention_heads);
        let head_width = self.width() / heads;
        let reach_back = usize::from(self.config.left_max_position_embeddings);
        let distances = reach_back + 1 + usize::from(self.config.right_max_position_embeddings);
        let name = format!("{}.self_attn.distance_embedding.weight", self.name);
        let by_distance =
            Matrix::new(self.weights.take(&name, &[distances, head_width])?, head_width);
        Ok(Attention {
            heads,
            projection: queries.followed_by(keys).followed_by(values).prepare(self.precision),
            relative_keys: Some(RelativeKeys { keys: by_distance, reach_back }),
            output: output.prepare(self.precision),
        })
    }

    fn convolution(&mut self) -> Result<Convolution, Error> {
        let name = format!("{}.conv_module", self.name);
        let taps = self.config.conv_depthwise_kernel_size.into();
        Convolution::load(self.weights, &name, self.width(), taps, self.precision)
    }
}
