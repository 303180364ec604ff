//! Which rows follow each other in time, with no gap between them.

use std::collections::HashMap;

use crate::FeatureTable;

/// Rows that come unevenly, as beats do, follow each other within this many of their usual steps.
const MOST_STEPS: f64 = 1.5;
/// A saved table has its times to the millisecond.
const SLACK: f64 = 0.002;

/// For each row of a table, the one that comes next in its recording, unless a gap does.
#[derive(Debug, Clone, PartialEq)]
pub struct Sequences {
    next: Vec<Option<usize>>,
}

impl Sequences {
    /// Goes by the rows' spans, whatever their order. A whole recording follows nothing.
    pub fn of(table: &FeatureTable) -> Self {
        let mut by_recording = vec![Vec::new(); table.recordings().names().len()];
        for (row, span) in table.spans().iter().enumerate() {
            by_recording[table.recordings().codes()[row]]
                .extend(span.as_ref().map(|span| (row, span)));
        }
        let mut next = vec![None; table.spans().len()];
        for mut rows in by_recording {
            rows.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
            let steps = Vec::from_iter(rows.array_windows().map(|[a, b]| b.1.start - a.1.start));
            let usual = usual_step(&steps);
            let even_steps = steps.iter().filter(|&step| (step - usual).abs() <= SLACK).count();
            let are_windows = 2 * even_steps > steps.len();
            for (&[(row, span), (later_row, later)], step) in rows.array_windows().zip(steps) {
                let follows = if are_windows {
                    step <= usual + SLACK
                } else {
                    later.start <= span.end + SLACK || step <= MOST_STEPS * usual
                };
                next[row] = follows.then_some(later_row);
            }
        }
        Self { next }
    }

    /// The unbroken runs of all the table's rows, each in time order.
    pub fn runs(&self) -> Vec<Vec<usize>> {
        self.among(&Vec::from_iter(0..self.next.len()))
    }

    /// The unbroken runs that these `rows` make, each in time order, as positions in `rows`.
    pub fn among(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let positions: HashMap<usize, usize> = rows.iter().copied().zip(0..).collect();
        let after =
            |position: &usize| positions.get(self.next.get(rows[*position])?.as_ref()?).copied();
        let mut is_first = vec![true; rows.len()];
        for later in (0..rows.len()).filter_map(|position| after(&position)) {
            is_first[later] = false;
        }
        let firsts = (0..rows.len()).filter(|&position| is_first[position]);
        firsts.map(|first| std::iter::successors(Some(first), after).collect()).collect()
    }
}

/// The median time from one row to the next, or 0 if there are too few to tell it from a gap.
fn usual_step(steps: &[f64]) -> f64 {
    let mut sorted = steps.to_vec();
    sorted.sort_by(f64::total_cmp);
    if sorted.len() < 3 { 0.0 } else { sorted[(sorted.len() - 1) / 2] }
}
