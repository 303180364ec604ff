//! Features that depend on where a row stands.
//!
//! Within each class, every row is linked to its nearest row from another subject. If something
//! carries over from file to file, those links are short. They are compared with the same links
//! after whole subjects are reshuffled. Shuffling rows would raise false alarms, because two people
//! who sound alike share many links. Subjects move only within their quarter of the list, so a
//! study that lists one site or sex first raises none either.

use learn_core::neighbours::map_nearest;
use learn_core::{Categories, Code, FeatureTable, map_jobs, seeded};
use ndarray::Axis;
use rand::Rng;

use crate::percent;
use crate::sampling::{ranks, sample};
use crate::{Error, Finding};

const MAX_ROWS: usize = 6000;
const PERMUTATIONS: usize = 999;
/// The false-alarm rate aimed at.
const LEVEL: f64 = 0.005;
/// Links must also be this much shorter than chance, in mean log length, to be worth reporting.
const LEAST_EFFECT: f64 = 0.05;
const SECTIONS: usize = 4;
/// The fewest runs in a section.
const SECTION_RUNS: usize = 5;

/// One class's rows, in the table's order.
struct Class {
    /// Runs of rows from one subject: what its place in a shuffle is keyed on, and its length.
    runs: Vec<(usize, usize)>,
    links: Vec<(usize, usize)>,
}

impl Class {
    /// Each link's length, with the runs ordered by `keys` within their sections.
    fn lengths(&self, keys: Option<&[u32]>) -> impl Iterator<Item = usize> {
        let mut order: Vec<usize> = (0..self.runs.len()).collect();
        if let Some(keys) = keys {
            let sections = (order.len() / SECTION_RUNS).clamp(1, SECTIONS);
            order.sort_by_key(|&run| (run * sections / self.runs.len(), keys[self.runs[run].0]));
        }
        let mut starts = vec![0; order.len()];
        let mut next = 0;
        for run in order {
            starts[run] = next;
            next += self.runs[run].1;
        }
        let places: Vec<usize> =
            starts.iter().zip(&self.runs).flat_map(|(&start, run)| start..start + run.1).collect();
        self.links.iter().map(move |&(a, b)| places[a].abs_diff(places[b]))
    }
}

/// What is known of how a table's rows were measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measurement {
    /// Nothing is known.
    Unknown,
    /// Each recording was measured alone, so nothing can have carried over from one to the next.
    Isolated,
}

/// Looks for features that depend on a row's position in the table.
pub fn order_leak(
    table: &FeatureTable,
    measurement: Measurement,
    seed: u64,
) -> Result<Option<Finding>, Error> {
    let table = sample(table, MAX_ROWS, seed);
    let values = ranks(&table);
    let count = table.ids().len();
    let known = table.subjects().filter(|subjects| subjects.names().len() > 1);
    let subjects = known.unwrap_or(table.recordings());
    let labels = table.labels().cloned().unwrap_or_else(|| Categories::new(vec![""; count]));

    let mut classes = Vec::new();
    for class in 0..labels.names().len() {
        let rows: Vec<usize> = (0..count).filter(|&row| labels.codes()[row] == class).collect();
        let subject = |index: usize| subjects.codes()[rows[index]];
        let of_class = values.select(Axis(0), &rows);
        // A tie goes by a scrambled number, since the first in the list would favour short links.
        let scrambled =
            |a: usize, b: usize| ((a * count + b) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let links = map_nearest(
            of_class.view(),
            of_class.view(),
            1,
            |a, b| subject(a) != subject(b),
            |row, nearest| {
                nearest.iter().map(|n| (row, n.row)).min_by_key(|&(a, b)| scrambled(a, b))
            },
        )?;
        // A subject's first run moves alike in every class. Any later run moves on its own.
        let mut seen = vec![false; count];
        let runs = rows.chunk_by(|&a, &b| subjects.codes()[a] == subjects.codes()[b]).map(|run| {
            let subject = subjects.codes()[run[0]];
            let is_later_run = std::mem::replace(&mut seen[subject], true);
            let key = if is_later_run { count + run[0] } else { subject };
            (key, run.len())
        });
        classes.push(Class { runs: runs.collect(), links: links.into_iter().flatten().collect() });
    }

    let logs: Vec<f64> = (0..=count).map(|length| (length as f64).ln()).collect();
    let mean_log = |keys: Option<&[u32]>| {
        let mut sum = 0.0;
        let mut links = 0.0;
        for length in classes.iter().flat_map(|class| class.lengths(keys)) {
            sum += logs[length];
            links += 1.0;
        }
        sum / f64::max(links, 1.0)
    };
    let observed = mean_log(None);
    let shuffled = map_jobs(PERMUTATIONS, |draw| {
        let mut rng = seeded(seed, 1 + draw as u64);
        mean_log(Some(&(0..2 * count).map(|_| rng.r#gen()).collect::<Vec<u32>>()))
    });
    let p = (1 + shuffled.iter().filter(|&&value| value <= observed + 1e-12).count()) as f64
        / (1 + PERMUTATIONS) as f64;
    let expected = shuffled.iter().sum::<f64>() / PERMUTATIONS as f64;
    let (other, drift) = match known {
        Some(_) => ("subject", "the recordings drift over the study"),
        None => (
            "recording",
            "neighbours share a person, session or subclass that the table does not name",
        ),
    };
    let seen = format!(
        "Features depend on a row's position: its most similar row from another {other} stands {} \
         closer in the list than chance would put it (p = {p:.3}).",
        percent(1.0 - (observed - expected).exp()),
    );
    let finding = match measurement {
        Measurement::Unknown => Finding::new(
            Code::OrderLeak,
            format!(
                "{seen} Something carries over from one file to the next, or {drift}. If the list is \
                 sorted by class, position gives the class away, and holding out subjects does not \
                 help. Extract again with the files shuffled, and check that no row's values change."
            ),
        ),
        Measurement::Isolated => Finding::new(
            Code::AlikeNeighbours,
            format!(
                "{seen} Each recording was measured alone, so {drift}. A model can profit from that. \
                 If they come in sessions or sites, name those as the subjects."
            ),
        ),
    };
    Ok((p <= LEVEL && expected - observed >= LEAST_EFFECT).then_some(finding))
}
