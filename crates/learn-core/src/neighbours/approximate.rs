//! Near neighbours in time that grows only a little faster than the rows.
//!
//! The rows are halved again and again along random directions, and each is compared with the
//! others of its last part. That is repeated, so that a pair that one cut parts meets in another.

use ndarray::ArrayView2;
use rand::Rng;

use super::{Neighbour, map_nearest, map_nearest_within};
use crate::{Error, map_jobs, matrix, seeded};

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
    let mut found: Vec<Vec<Neighbour>> = vec![Vec::new(); rows.nrows()];
    for repeat in 0..REPEATS {
        let parts = random_parts(rows, &mut seeded(seed, repeat));
        let searched = map_jobs(parts.len(), |index| improved(rows, &parts[index], k, &found));
        for (part, neighbours) in parts.iter().zip(searched) {
            for (&row, of_row) in part.iter().zip(neighbours?) {
                found[row] = of_row;
            }
        }
    }
    Ok(found)
}

/// For each row of `part`, the nearest `k` among its `known` neighbours and the others of that part.
fn improved(
    rows: ArrayView2<'_, f64>,
    part: &[usize],
    k: usize,
    known: &[Vec<Neighbour>],
) -> Result<Vec<Vec<Neighbour>>, Error> {
    let values = matrix::select_rows(rows, part);
    let bound =
        |query: usize| known[part[query]].get(k - 1).map_or(f64::INFINITY, |kth| kth.squared);
    let merge = |query: usize, within: &[Neighbour]| {
        let mut all = Vec::with_capacity(known[part[query]].len() + within.len());
        all.extend(&known[part[query]]);
        all.extend(within.iter().take(k).map(|&near| Neighbour { row: part[near.row], ..near }));
        all.sort_by_key(Neighbour::rank);
        all.dedup_by_key(|near| near.row);
        all.truncate(k);
        all
    };
    map_nearest_within(values.view(), values.view(), k, bound, |a, b| a != b, merge)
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
    fn known_neighbours_and_a_part_give_the_nearest_of_both() {
        let mut rng = seeded(0, 0);
        let rows = Array2::from_shape_fn((300, 3), |_| f64::from(rng.gen_range(0..7)));
        let all = Vec::from_iter(0..300);
        let exact = nearest_each(rows.view(), 5).unwrap();
        // Bounds that are loose, missing or exact must all lead to the same.
        let mut known = nearest_each(rows.view(), 20).unwrap();
        for (row, of_row) in known.iter_mut().enumerate() {
            of_row.drain(..[15, 18, 0][row % 3]);
            of_row.truncate(5);
        }
        assert_eq!(improved(rows.view(), &all, 5, &known).unwrap(), exact);
    }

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
