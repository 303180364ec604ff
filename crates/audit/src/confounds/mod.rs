//! Classes that can be told without looking at the signal.
//!
//! Sessions, files, sites, blocks of time and bins of duration or level all group the rows, and each
//! is tried in the same two ways. Alone, as the only feature, it must not score well on the study's
//! own folds. And the model's lead over chance must not survive a shuffle of its predictions within
//! the groups. A factor that the split holds out passes both.

mod guessing;
mod suspects;

use guessing::Guessing;
use learn_core::{Code, Factor, FeatureTable, Finding, Grouping, Modality, Provenance, list};
use suspects::Suspect;

use crate::percent;

/// A suspect alone must not cover this share of the way from chance to a perfect score.
const LEAST_GAIN: f64 = 0.3;
/// A factor that covers this share cannot be told from the class, whether by luck or by design.
const WHOLE_GAIN: f64 = 0.9;
/// A model must not owe this share of its lead over chance to a suspect.
const LEAST_BORROWED: f64 = 0.4;

/// How a table's rows were split and scored. Each list has an item for each row.
#[derive(Debug, Clone, PartialEq)]
pub struct Protocol {
    /// The fold that tests the row, if any does.
    pub folds: Vec<Option<usize>>,
    /// The group that the row was dealt with.
    pub units: Vec<usize>,
    /// A model is trained only on rows that share this code with those that it tests.
    pub pools: Vec<usize>,
    /// The score, if there is one and it is above chance.
    pub lead: Option<Lead>,
    /// The seed of samples and shuffles.
    pub seed: u64,
}

/// A score that is above chance.
#[derive(Debug, Clone, PartialEq)]
pub struct Lead {
    /// The UAR.
    pub uar: f64,
    /// Whether its interval is above chance too.
    pub is_clear: bool,
    /// For each row, the class that was predicted, if the row was scored.
    pub predicted: Vec<Option<usize>>,
}

impl Protocol {
    /// Tests each of the rows' `groups` in turn.
    pub fn leaving_each_out(groups: Vec<usize>, seed: u64) -> Self {
        let folds = groups.iter().copied().map(Some).collect();
        Self { folds, pools: vec![0; groups.len()], units: groups, lead: None, seed }
    }

    /// Whether `factor` alone gives the classes of `table` away.
    pub fn is_confounded_by(&self, table: &FeatureTable, factor: Factor) -> bool {
        self.fits(table) && self.try_suspect(table, &Suspect::of_factor(factor)).is_some()
    }

    fn fits(&self, table: &FeatureTable) -> bool {
        let mut lengths = vec![self.folds.len(), self.units.len(), self.pools.len()];
        lengths.extend(self.lead.as_ref().map(|lead| lead.predicted.len()));
        lengths.into_iter().all(|length| length == table.ids().len())
    }

    fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            folds: rows.iter().map(|&row| self.folds[row]).collect(),
            units: rows.iter().map(|&row| self.units[row]).collect(),
            pools: rows.iter().map(|&row| self.pools[row]).collect(),
            // The score is that of all the rows.
            lead: self.lead.clone().filter(|_| rows.len() == self.folds.len()),
            seed: self.seed,
        }
    }

    fn try_suspect(&self, table: &FeatureTable, suspect: &Suspect) -> Option<Finding> {
        let labels = table.labels().filter(|labels| labels.names().len() > 1)?;
        let Suspect { code, what, advice, groupings, may_be_uneven } = suspect;
        let advice = match table.numbers() {
            Some(_) => {
                &format!("The classes here are the labels' low, middle and high thirds. {advice}")
            }
            None => advice,
        };
        let guessing = Guessing::new(self, labels.codes(), groupings);
        let chance = guessing.chance();

        let uar = guessing.uar();
        let gain = (uar - chance) / (1.0 - chance);
        let is_the_class = *code == Code::LabelFromFactor && gain >= WHOLE_GAIN;
        let predicts_alone = is_the_class || gain >= LEAST_GAIN && guessing.is_beyond_luck(uar);
        let alone = format!(
            "The {what} alone predicts the label: UAR {}, where chance is {}.",
            percent(uar),
            percent(chance),
        );
        let Some(lead) = &self.lead else {
            return predicts_alone.then(|| Finding::new(*code, format!("{alone} {advice}")));
        };

        let borrowed = guessing.borrowed_uar(&lead.predicted);
        let is_borrowed = borrowed - chance >= LEAST_BORROWED * (lead.uar - chance);
        let shuffled = format!(
            "With the predictions shuffled among rows that share it, the UAR goes from {} to {}",
            percent(lead.uar),
            percent(borrowed),
        );
        let holds_within_groups = !is_borrowed && lead.uar > uar;
        if predicts_alone && *may_be_uneven && !is_the_class && holds_within_groups {
            let message =
                format!("{alone} But most of the score holds within its groups. {shuffled}.");
            return Some(Finding::new(Code::UnevenClasses, message));
        }
        if predicts_alone {
            return Some(Finding::new(*code, format!("{alone} {advice}")));
        }
        let message = format!(
            "The {what} explains much of the score. {shuffled}, where chance is {}. {advice}",
            percent(chance),
        );
        (is_borrowed && lead.is_clear).then(|| Finding::new(*code, message))
    }

    fn try_each(&self, table: &FeatureTable, suspects: &[Suspect]) -> Vec<Finding> {
        suspects.iter().filter_map(|suspect| self.try_suspect(table, suspect)).collect()
    }
}

/// Looks for factors and circumstances that give the classes of `table` away under `protocol`.
pub fn confounds(
    table: &FeatureTable,
    provenance: &Provenance,
    protocol: &Protocol,
) -> Vec<Finding> {
    if !protocol.fits(table) {
        return crate::attempt("confounds", Err("the split is of other rows"));
    }
    let has_personal_models = protocol.pools.iter().any(|&pool| pool != protocol.pools[0]);
    let mut factors = table.column_factors();
    for factor in table.nested_factors() {
        let is_suspect = match factor.grouping {
            Grouping::Session | Grouping::File => true,
            // A split that parts subjects in any other way has a finding of its own.
            Grouping::Subject => has_personal_models,
            // Recordings are held out, and blocks of time are tried at every width below.
            _ => false,
        };
        if is_suspect && factors.iter().all(|earlier| !is_same_nested(earlier, &factor)) {
            factors.push(factor);
        }
    }
    let mut suspects = Vec::from_iter(factors.into_iter().map(Suspect::of_factor));
    suspects.extend(suspects::session_names(table));
    suspects.extend(suspects::times(table, provenance));
    suspects.extend(suspects::equipment(table, provenance));
    suspects.extend(suspects::missing_values(table));

    let mut findings = protocol.try_each(table, &suspects);
    findings.extend(untried_descriptions(table, protocol));
    for Modality { name, .. } in Modality::all_in(table.columns()) {
        let found = of_other_modality(table, &provenance.of_other_modality(&name), protocol);
        findings.extend(found.into_iter().map(|finding| finding.of_modality(&name)));
    }
    findings
}

/// Names the columns that go with the classes and were passed over, in case one is a site after all.
fn untried_descriptions(table: &FeatureTable, protocol: &Protocol) -> Option<Finding> {
    let unscored = Protocol { lead: None, ..protocol.clone() };
    let mut columns = table.class_descriptions();
    columns.retain(|column| unscored.is_confounded_by(table, column.clone()));
    let message = format!(
        "These columns go with the classes, and are taken to describe them: {}. If one says where or \
         how the rows were recorded, call it `site` or `device`.",
        list(columns.iter().map(|column| column.grouping.name()))
    );
    (!columns.is_empty()).then(|| Finding::new(Code::Table, message))
}

/// Whether two nested factors have the same groups, as when each session is one file.
fn is_same_nested(earlier: &Factor, later: &Factor) -> bool {
    !matches!(earlier.grouping, Grouping::Column(_))
        && earlier.contains(later)
        && later.contains(earlier)
}

/// Tries the equipment of a modality whose files are not the ones that speak for their recordings.
fn of_other_modality(
    table: &FeatureTable,
    provenance: &Provenance,
    protocol: &Protocol,
) -> Vec<Finding> {
    let ids = table.recordings().rows().enumerate();
    let rows = ids.filter(|(_, id)| provenance.recordings.contains_key(*id)).map(|(row, _)| row);
    let rows = Vec::from_iter(rows);
    if rows.is_empty() {
        return Vec::new();
    }
    let table = table.select_rows(&rows);
    protocol.select_rows(&rows).try_each(&table, &suspects::equipment(&table, provenance))
}

/// Whether the classes go with the subjects, however the rows are split.
pub(crate) fn uneven_subjects(table: &FeatureTable, seed: u64) -> Option<Finding> {
    let each_alone = Protocol::leaving_each_out((0..table.ids().len()).collect(), seed);
    each_alone.try_suspect(table, &Suspect::of_subjects(table.subject_factor()?))
}
