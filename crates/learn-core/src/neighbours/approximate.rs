//! Near neighbours in time that grows only a little faster than the rows.
//!
//! The rows are halved again and again along random directions, and each is compared with the
//! others of its last part. That is repeated, so that a pair that one cut parts meets in another.

use ndarray::{ArrayView2, Axis};
use rand::Rng;

use super::{Neighbour, map_nearest};
use crate::{Error, map_jobs, seeded};

const REPEATS: u64 = 8;
const MAX_PART: usize = 512;
/// Up to this many rows, comparing every pair costs no more.
const EXACT_ROWS: usize = REPEATS as usize * MAX_PART;

/// Up to `k` other rows near each row, nearest first.
///
/// With at most 4,096 rows they are the nearest. With more, a row that is much nearer than the rest
/// is almost always found, but the farther of the `k` may be passed over for others nearly as near.
pub fn near_each(
    rows: ArrayView2<'_, f64>,
    k: usize,
    seed: u64,
) -> Result<Vec<Vec<Neighbour>>, Error> {
    if rows.nrows() <= EXACT_ROWS {
        return nearest_each(rows, k);
    }
    let mut found = vec![Vec::new(); rows.nrows()];
    for repeat in 0..REPEATS {
        let parts = random_parts(rows, &mut seeded(seed, repeat));
        let search = |index: usize| nearest_each(rows.select(Axis(0), &parts[index]).view(), k);
        for (part, within) in parts.iter().zip(map_jobs(parts.len(), search)) {
            for (&row, neighbours) in part.iter().zip(within?) {
                let known: &mut Vec<Neighbour> = &mut found[row];
                known.extend(
                    neighbours.iter().map(|&near| Neighbour { row: part[near.row], ..near }),
                );
                known.sort_by(|a, b| a.squared.total_cmp(&b.squared).then(a.row.cmp(&b.row)));
                known.dedup_by_key(|near| near.row);
                known.truncate(k);
            }
        }
    }
    Ok(found)
}

/// The `k` other rows nearest to each row, nearest first. Every pair is compared.
pub fn nearest_each(rows: ArrayView2<'_, f64>, k: usize) -> Result<Vec<Vec<Neighbour>>, Error> {
    let first_k = |_, found: &[Neighbour]| found[..k.min(found.len())].to_vec();
    map_nearest(rows, rows, k, |a, b| a != b, first_k)
}

fn random_parts(rows: ArrayView2<'_, f64>, rng: &mut impl Rng) -> Vec<Vec<usize>> {
    let mut parts = Vec::new();
    let mut pending = vec![Vec::from_iter(0..rows.nrows())];
    while let Some(part) = pending.pop() {
        if part.len() <= MAX_PART {
            parts.push(part);
            continue;
        }
        let mut pick = || rows.row(part[rng.gen_range(0..part.len() as u32) as usize]);
        let direction = &pick() - &pick();
        let mut along: Vec<(f64, usize)> =
            part.iter().map(|&row| (rows.row(row).dot(&direction), row)).collect();
        along.sort_by(|a, b| a.0.total_cmp(&b.0));
        for half in along.chunks(part.len().div_ceil(2)) {
            pending.push(half.iter().map(|&(_, row)| row).collect());
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn twins_are_found_among_many_rows() {
        let mut rng = seeded(0, 0);
        let originals = Array2::from_shape_fn((3000, 30), |_| rng.gen_range(0.0..1.0));
        let rows = Array2::from_shape_fn((6000, 30), |(row, column)| {
            originals[[row % 3000, column]] + rng.gen_range(0.0..0.2)
        });
        let found = near_each(rows.view(), 3, 0).unwrap();
        let twins = (0..6000).filter(|&row| found[row][0].row == (row + 3000) % 6000).count();
        assert!(twins > 5970, "{twins}");
        assert!(found.iter().all(|near| near.len() == 3 && near[0].row != near[1].row));
    }
}
