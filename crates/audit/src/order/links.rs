//! The test of whether rows that are alike stand close together.
//!
//! Within each class, every row is linked to its nearest row from another subject. If something
//! carries over from file to file, those links are short. They are compared with the same links
//! after whole subjects are reshuffled. Shuffling rows would raise false alarms, because two people
//! who sound alike share many links. Subjects move only within their quarter of the list, and
//! within any corpus or site that is named, so a study that lists one site or sex first raises none either.

use std::collections::{BTreeMap, HashSet};

use learn_core::neighbours::map_nearest;
use learn_core::{Code, Factor, FeatureTable, Grouping, map_jobs, seeded};
use ndarray::Axis;
use rand::Rng;

use super::Measurement;
use crate::sampling::ranks;
use crate::{Error, Finding, percent};

const PERMUTATIONS: usize = 999;
/// The false-alarm rate aimed at.
const LEVEL: f64 = 0.005;
/// Links must also be this much shorter than chance, in mean log length, to be worth reporting.
const LEAST_EFFECT: f64 = 0.05;
const SECTIONS: usize = 4;
/// The fewest runs in a section.
const SECTION_RUNS: usize = 5;

/// Rows of one class and one group that stand together.
struct Run {
    /// What its place in a shuffle is keyed on.
    key: usize,
    length: usize,
    /// It changes places only with runs of its own corpus, site or the like,
    stratum: usize,
    /// and of its own part of those.
    section: usize,
}

/// Divides each stratum's runs into sections, in their order.
fn number_sections(runs: &mut [Run], most: usize) {
    let mut strata: BTreeMap<usize, Vec<&mut Run>> = BTreeMap::new();
    for run in runs {
        strata.entry(run.stratum).or_default().push(run);
    }
    for members in strata.into_values() {
        let count = members.len();
        let sections = (count / SECTION_RUNS).clamp(1, most);
        for (position, run) in members.into_iter().enumerate() {
            run.section = position * sections / count;
        }
    }
}

/// For each row, its combination of the columns and sessions that hold several whole `groups` each.
fn strata(table: &FeatureTable, groups: &Factor) -> Vec<usize> {
    let mut columns = table.column_factors();
    columns.extend(table.session_factor());
    columns.retain(|column| column.contains(groups) && 2 * column.count() <= groups.count());
    let key = |row: usize| Vec::from_iter(columns.iter().map(|column| column.groups[row]));
    Factor::new(Grouping::Recording, (0..table.ids().len()).map(key)).groups
}

/// One class's rows, in the table's order.
struct Class {
    runs: Vec<Run>,
    links: Vec<(usize, usize)>,
    /// The positions of the runs of each section, in their order.
    sections: Vec<Vec<usize>>,
}

impl Class {
    fn new(runs: Vec<Run>, links: Vec<(usize, usize)>) -> Self {
        let mut sections: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (position, run) in runs.iter().enumerate() {
            sections.entry((run.stratum, run.section)).or_default().push(position);
        }
        Self { runs, links, sections: sections.into_values().collect() }
    }

    /// Each link's length, with the runs ordered by `keys` within their sections.
    fn lengths(&self, keys: Option<&[u32]>) -> impl Iterator<Item = usize> {
        let mut order: Vec<usize> = (0..self.runs.len()).collect();
        if let Some(keys) = keys {
            for places in &self.sections {
                // One integer sorts faster than a pair.
                let packed = |&run: &usize| u64::from(keys[self.runs[run].key]) << 32 | run as u64;
                let mut shuffled = Vec::from_iter(places.iter().map(packed));
                shuffled.sort_unstable();
                for (&place, packed) in places.iter().zip(shuffled) {
                    order[place] = packed as u32 as usize;
                }
            }
        }
        let mut starts = vec![0; order.len()];
        let mut next = 0;
        for run in order {
            starts[run] = next;
            next += self.runs[run].length;
        }
        let places: Vec<usize> = starts
            .iter()
            .zip(&self.runs)
            .flat_map(|(&start, run)| start..start + run.length)
            .collect();
        self.links.iter().map(move |&(a, b)| places[a].abs_diff(places[b]))
    }
}

/// Links each row to the nearest of another group, among the rows of its class and its pool.
pub(super) fn test_order(
    table: &FeatureTable,
    groups: &Factor,
    pools: &[usize],
    measurement: Measurement,
    seed: u64,
) -> Result<Option<Finding>, Error> {
    let values = ranks(table);
    let count = table.ids().len();
    let strata = strata(table, groups);
    // One person's list has no sites or sexes to be sorted by.
    let is_one_at_a_time = groups.grouping == Grouping::Recording && table.subjects().is_some();
    let sections = if is_one_at_a_time { 1 } else { SECTIONS };
    let labels = table.or_unknown(table.labels());
    let mut rows_by_kind: BTreeMap<(usize, &str), Vec<usize>> = BTreeMap::new();
    for row in 0..count {
        rows_by_kind.entry((pools[row], labels[row])).or_default().push(row);
    }

    let mut classes = Vec::new();
    for rows in rows_by_kind.into_values() {
        let subject = |index: usize| groups.groups[rows[index]];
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
        let mut seen = HashSet::new();
        let runs = rows.chunk_by(|&a, &b| groups.groups[a] == groups.groups[b]).map(|run| {
            let subject = groups.groups[run[0]];
            let is_later_run = !seen.insert(subject);
            let key = if is_later_run { count + run[0] } else { subject };
            Run { key, length: run.len(), stratum: strata[run[0]], section: 0 }
        });
        let mut runs = Vec::from_iter(runs);
        number_sections(&mut runs, sections);
        classes.push(Class::new(runs, links.into_iter().flatten().collect()));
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
    let other = groups.grouping.name();
    let drift = match groups.grouping {
        Grouping::Recording => {
            "neighbours share a person, session or subclass that the table does not name"
        }
        _ => "the recordings drift over the study",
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
                 If they come in sessions or sites, name those in a `session` or `site` column."
            ),
        ),
    };
    Ok((p <= LEVEL && expected - observed >= LEAST_EFFECT).then_some(finding))
}
