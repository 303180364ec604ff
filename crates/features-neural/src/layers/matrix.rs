//! Rows of numbers, and their products.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::NdTensorView;
use rten_tensor::prelude::*;

/// Rows of one width, laid end to end.
#[derive(Debug, Clone)]
pub(crate) struct Matrix {
    values: Vec<f32>,
    width: usize,
}

impl Matrix {
    /// `width` is above 0, and divides the number of values.
    pub(crate) fn new(values: Vec<f32>, width: usize) -> Self {
        Self { values, width }
    }

    pub(crate) fn zeros(height: usize, width: usize) -> Self {
        Self { values: vec![0.0; height * width], width }
    }

    /// `left` times `right`, which has as many rows as `left` has columns.
    pub(super) fn product(left: NdTensorView<'_, f32, 2>, right: GemmInputB<'_, f32>) -> Self {
        let mut product = Self::zeros(left.size(0), right.cols());
        GemmExecutor::<f32>::new()
            .gemm(&mut product.values, GemmInputA::Unpacked(left), right, GemmOptions::default())
            .expect("the layers' shapes are checked as they are loaded");
        product
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn height(&self) -> usize {
        self.values.len() / self.width
    }

    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.width)
    }

    pub(super) fn view(&self) -> NdTensorView<'_, f32, 2> {
        NdTensorView::from_data([self.height(), self.width], &self.values[..])
    }

    /// These columns of every row.
    pub(super) fn columns(&self, columns: Range<usize>) -> NdTensorView<'_, f32, 2> {
        self.view().slice((.., columns))
    }

    /// Puts the rows of `other`, which is as wide, below its own.
    pub(super) fn append(&mut self, other: Self) {
        self.values.extend(other.values);
    }

    /// Calls `change` with each row's index and values.
    ///
    /// It is compiled for the processor's widest vectors only if it is marked `#[inline(always)]`.
    pub(crate) fn change_rows(&mut self, mut change: impl FnMut(usize, &mut [f32])) {
        dispatch!(Level::new(), _simd => {
            for (index, row) in self.values.chunks_exact_mut(self.width).enumerate() {
                change(index, row);
            }
        });
    }

    /// Adds `factor` times `other`, which is as wide and has at least as many rows.
    pub(crate) fn add_scaled(&mut self, other: &Self, factor: f32) {
        self.change_rows(
            #[inline(always)]
            |index, row| {
                for (value, addend) in row.iter_mut().zip(other.row(index)) {
                    *value += factor * addend;
                }
            },
        );
    }
}
