//! Self-attention with several heads.

use rten_gemm::GemmInputB;

use super::{Linear, Matrix, rows};

pub(crate) struct Attention {
    pub(crate) heads: usize,
    /// Gives each frame's queries, then its keys, then its values.
    pub(crate) projection: Linear,
    pub(crate) relative_keys: Option<RelativeKeys>,
    pub(crate) output: Linear,
}

/// What is added to a key for its distance from the query, as in Shaw and others (2018).
pub(crate) struct RelativeKeys {
    /// A row for each distance, from the farthest back to the farthest ahead.
    pub(crate) keys: Matrix,
    /// Frames that are more than this far back share a row.
    pub(crate) reach_back: usize,
}

impl Attention {
    pub(crate) fn apply(&self, states: Matrix) -> Matrix {
        let width = states.width();
        let head_width = width / self.heads;
        let scale = (head_width as f32).sqrt().recip();
        let mut attended = Matrix::zeros(states.height(), width);
        let projected = self.projection.apply(states);
        for start in (0..width).step_by(head_width) {
            let [queries, keys, values] = [start, width + start, 2 * width + start]
                .map(|first| projected.columns(first..first + head_width));
            let mut scores = Matrix::product(queries, GemmInputB::Unpacked(keys.transposed()));
            if let Some(relative) = &self.relative_keys {
                let keys = GemmInputB::Unpacked(relative.keys.view().transposed());
                relative.add_scores(&mut scores, &Matrix::product(queries, keys));
            }
            scores.change_rows(
                #[inline(always)]
                |_, row| rows::softmax(row, scale),
            );
            let of_head = Matrix::product(scores.view(), GemmInputB::Unpacked(values));
            attended.change_rows(|frame, row| {
                row[start..start + head_width].copy_from_slice(of_head.row(frame));
            });
        }
        self.output.apply(attended)
    }
}

impl RelativeKeys {
    /// `by_distance` has each query's score for each of the relative keys.
    fn add_scores(&self, scores: &mut Matrix, by_distance: &Matrix) {
        scores.change_rows(
            #[inline(always)]
            |frame, row| {
                let addends = by_distance.row(frame);
                let in_reach = &addends[self.reach_back.saturating_sub(frame)..];
                let (far_back, rest) = row.split_at_mut(frame.saturating_sub(self.reach_back));
                let (near, far_ahead) = rest.split_at_mut(in_reach.len().min(rest.len()));
                for score in far_back {
                    *score += addends[0];
                }
                for (score, addend) in near.iter_mut().zip(in_reach) {
                    *score += addend;
                }
                for score in far_ahead {
                    *score += addends[addends.len() - 1];
                }
            },
        );
    }
}
