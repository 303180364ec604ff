//! A dense layer in bytes.
//!
//! A few of a network's channels are many times the size of the rest, and rounding on their scale
//! would wipe the rest out. So the inputs and the weights are both first [mixed](mix) by the same
//! rotation. That leaves their products as they were, and spreads a large value over many channels.
//!
//! The weights then keep 8 bits and the inputs 7. With 8 in both, processors without VNNI would
//! overflow and give other sums. The inputs give up the bit because their errors differ from frame to
//! frame, and so average out.

use fearless_simd::{Level, Simd, SimdBase, dispatch, f32x16};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::{Matrix, rows};

const LARGEST_WEIGHT: f32 = 127.0;
const LARGEST_INPUT: f32 = 63.0;
/// What is added to an input, since the product takes those unsigned.
const INPUT_OFFSET: i32 = 64;
/// Channels that are mixed lie a multiple of this apart, so that whole vectors are added.
const LANES: usize = 16;
/// At most this many channels are mixed together.
const MAX_MIXED: usize = 64;

type ByteProduct = GemmExecutor<u8, i8, i32>;

pub(crate) struct Quantised {
    packed: PackedBMatrix<i8>,
    /// What one step of each output's weights stands for.
    steps: Vec<f32>,
    /// What [`INPUT_OFFSET`] adds to each output's sum.
    offsets: Vec<i32>,
    biases: Vec<f32>,
}

impl Quantised {
    /// `weights` has a row for each output.
    pub(super) fn new(weights: Matrix, biases: Vec<f32>) -> Self {
        let shape = [weights.height(), weights.width()];
        let (bytes, steps) = round_rows(weights, LARGEST_WEIGHT, |whole| whole as i8);
        let offset = |row: &[i8]| INPUT_OFFSET * row.iter().copied().map(i32::from).sum::<i32>();
        // Mixing both sides makes each product this many times too large.
        let gain = mixed_channels(shape[1]) as f32;
        Self {
            packed: ByteProduct::new()
                .prepack_b(NdTensorView::from_data(shape, &bytes[..]).transposed()),
            steps: steps.iter().map(|step| step / gain).collect(),
            offsets: bytes.chunks_exact(shape[1]).map(offset).collect(),
            biases,
        }
    }

    pub(super) fn apply(&self, inputs: Matrix) -> Matrix {
        let shape = [inputs.height(), inputs.width()];
        let (bytes, input_steps) =
            round_rows(inputs, LARGEST_INPUT, |whole| whole.wrapping_add(INPUT_OFFSET) as u8);

        let width = self.steps.len();
        let mut room = Box::new_uninit_slice(shape[0] * width);
        let product = ByteProduct::new();
        // Left to itself, the product would pack the inputs again for each block of outputs.
        let packed_inputs = product.prepack_a(NdTensorView::from_data(shape, &bytes[..]));
        let left = GemmInputA::Packed(&packed_inputs);
        let right = GemmInputB::Packed(&self.packed);
        let sums = product
            .gemm_uninit(&mut room, left, right, GemmUninitOptions::default())
            .expect("the layers' shapes are checked as they are loaded");

        let mut outputs = Matrix::zeros(shape[0], width);
        outputs.change_rows(
            #[inline(always)]
            |frame, row| {
                let input_step = input_steps[frame];
                let sums = sums[frame * width..].iter().zip(&self.offsets);
                let scales = self.steps.iter().zip(&self.biases);
                for (output, ((sum, offset), (step, bias))) in row.iter_mut().zip(sums.zip(scales))
                {
                    *output = sum.wrapping_sub(*offset) as f32 * (step * input_step) + bias;
                }
            },
        );
        outputs
    }
}

/// Mixes each row, and rounds it to whole numbers that reach ±`largest`. Gives those, and what one
/// step stands for in each row.
fn round_rows<Byte: Copy + Default>(
    mut matrix: Matrix,
    largest: f32,
    to_byte: impl Fn(i32) -> Byte,
) -> (Vec<Byte>, Vec<f32>) {
    let width = matrix.width();
    let mut bytes = vec![Byte::default(); matrix.height() * width];
    let mut steps = Vec::new();
    let level = Level::new();
    matrix.change_rows(
        #[inline(always)]
        |index, row| {
            dispatch!(level, simd => mix(simd, row));
            let step = (rows::largest_magnitude(row) / largest).max(f32::MIN_POSITIVE);
            let scale = step.recip();
            for (byte, value) in bytes[index * width..].iter_mut().zip(&*row) {
                *byte = to_byte(rows::nearest_whole(value * scale));
            }
            steps.push(step);
        },
    );
    (bytes, steps)
}

/// How many channels are mixed together in a row of this `width`.
fn mixed_channels(width: usize) -> usize {
    if !width.is_multiple_of(LANES) {
        return 1;
    }
    MAX_MIXED.min(1 << (width / LANES).trailing_zeros())
}

/// The Walsh–Hadamard transform, unscaled, of each set of channels that are mixed together.
#[inline(always)]
fn mix<S: Simd>(simd: S, row: &mut [f32]) {
    let count = mixed_channels(row.len());
    let (vectors, _) = row.as_chunks_mut::<LANES>();
    for set in vectors.chunks_exact_mut(count) {
        let mut distance = 1;
        while distance < count {
            for pair in set.chunks_exact_mut(2 * distance) {
                let (firsts, seconds) = pair.split_at_mut(distance);
                for (first, second) in firsts.iter_mut().zip(seconds) {
                    let a = f32x16::load_array_ref(simd, first);
                    let b = f32x16::load_array_ref(simd, second);
                    (a + b).store_array(first);
                    (a - b).store_array(second);
                }
            }
            distance *= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn random(height: usize, width: usize, seed: u64) -> Matrix {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        Matrix::new((0..height * width).map(|_| rng.gen_range(-1.0..1.0)).collect(), width)
    }

    /// The size of the layer's errors, relative to that of the exact products.
    fn relative_error(inputs: &Matrix, weights: &Matrix) -> f32 {
        let layer = Quantised::new(weights.clone(), vec![0.0; weights.height()]);
        let outputs = layer.apply(inputs.clone());
        let (mut errors, mut sizes) = (0.0, 0.0);
        for (input, output) in inputs.rows().zip(outputs.rows()) {
            for (weight, found) in weights.rows().zip(output) {
                let exact: f32 = input.iter().zip(weight).map(|(a, b)| a * b).sum();
                errors += (found - exact).powi(2);
                sizes += exact.powi(2);
            }
        }
        (errors / sizes).sqrt()
    }

    #[test]
    fn products_are_close_at_any_shape() {
        for (frames, inputs, outputs) in [(1, 7, 3), (9, 160, 33), (70, 768, 40), (3, 4096, 5)] {
            let error = relative_error(&random(frames, inputs, 1), &random(outputs, inputs, 2));
            assert!(error < 0.03, "{frames} × {inputs} × {outputs}: {error}");
        }
    }

    #[test]
    fn a_huge_channel_does_not_wipe_out_the_rest() {
        // Unmixed, a step would be 100 / 63, and the error would be over a half.
        let mut inputs = random(20, 1024, 1);
        inputs.change_rows(|_, row| row[5] = 100.0);
        let mut weights = random(50, 1024, 2);
        weights.change_rows(|_, row| row[5] = 0.0);
        let error = relative_error(&inputs, &weights);
        assert!(error < 0.15, "{error}");
    }

    #[test]
    fn the_largest_bytes_cannot_overflow_a_pair_of_products() {
        // Without VNNI, two products are summed in 16 bits.
        let matrix = random(30, 256, 1);
        let (inputs, _) = round_rows(matrix.clone(), LARGEST_INPUT, |whole| whole + INPUT_OFFSET);
        let (weights, _) = round_rows(matrix, LARGEST_WEIGHT, i32::abs);
        let largest = |values: &[i32]| values.iter().copied().max().unwrap();
        assert!(inputs.iter().all(|&input| input >= 0));
        assert!(2 * largest(&inputs) * largest(&weights) <= i32::from(i16::MAX));
    }

    #[test]
    fn a_silent_frame_gives_the_biases() {
        let outputs = Quantised::new(random(2, 32, 1), vec![0.5, -2.0]).apply(Matrix::zeros(1, 32));
        assert_eq!(outputs.row(0), [0.5, -2.0]);
    }
}
