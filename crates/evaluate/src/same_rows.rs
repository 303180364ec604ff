//! Several tables that describe the same rows, which are rivals and not corpora.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use learn_core::{Categories, Code, FeatureTable, Finding, class_key, list};

use crate::Error;

/// Tables of the same rows, ready to be scored on the same folds.
#[derive(Debug, Clone)]
pub struct SameRows {
    /// Each table, with only the rows that all have. All have the order, the labels, subjects and attributes of
    /// the first that has those.
    pub tables: Vec<FeatureTable>,
    /// What was left out, if anything.
    pub findings: Vec<Finding>,
}

impl SameRows {
    /// Lines `tables` up, if most ids are in all of them and their columns differ. Tables with the same
    /// columns are corpora, since two days or sites of one protocol often share their ids.
    pub fn of(tables: &[&FeatureTable]) -> Result<Option<Self>, Error> {
        let [first, _, ..] = tables else { return Ok(None) };
        let positions = Vec::from_iter(
            tables
                .iter()
                .map(|table| HashMap::<&String, usize>::from_iter(table.ids().iter().zip(0..))),
        );
        let is_in_all = |id: &&String| positions.iter().all(|ids| ids.contains_key(id));
        let shared = Vec::from_iter(first.ids().iter().filter(is_in_all));
        let have_unique_ids =
            tables.iter().zip(&positions).all(|(table, ids)| ids.len() == table.ids().len());
        let share_most = tables.iter().all(|table| 2 * shared.len() > table.ids().len());
        let columns_of =
            |table: &FeatureTable| BTreeSet::from_iter(table.columns().iter().cloned());
        let share_columns = tables.iter().all(|table| columns_of(table) == columns_of(first));
        if !have_unique_ids || !share_most || share_columns {
            return Ok(None);
        }

        let line_up = |(table, ids): (&&FeatureTable, &HashMap<&String, usize>)| {
            table.select_rows(&Vec::from_iter(shared.iter().map(|id| ids[id])))
        };
        let lined_up = Vec::from_iter(tables.iter().zip(&positions).map(line_up));
        let labels = agreed(&lined_up, "label", FeatureTable::labels)?;
        let subjects = agreed(&lined_up, "subject", FeatureTable::subjects)?;
        let attributes =
            BTreeMap::from_iter(lined_up.iter().rev().flat_map(|table| table.attributes().clone()));
        let with_names = |mut table: FeatureTable| {
            for (name, values) in &attributes {
                table = table.with_attribute(name, values.clone())?;
            }
            table.with_labels(labels.clone())?.with_subjects(subjects.clone())
        };
        let kept = BTreeSet::from_iter(shared.iter().copied());
        let left_out = BTreeSet::from_iter(
            tables.iter().flat_map(|table| table.ids()).filter(|id| !kept.contains(id)),
        );
        let message = format!(
            "Rows that some table lacks are left out of all: {} ({}).",
            left_out.len(),
            list(&left_out)
        );
        Ok(Some(Self {
            tables: lined_up.into_iter().map(with_names).collect::<Result<_, _>>()?,
            findings: Vec::from_iter(
                (!left_out.is_empty()).then(|| Finding::new(Code::Skipped, message)),
            ),
        }))
    }
}

/// The `names` of the first table that has any, provided that no other contradicts them.
fn agreed(
    tables: &[FeatureTable],
    what: &'static str,
    names: fn(&FeatureTable) -> Option<&Categories>,
) -> Result<Categories, Error> {
    let mut given = tables.iter().filter_map(names);
    let Some(first) = given.next() else { return Ok(Categories::new(tables[0].or_unknown(None))) };
    for other in given {
        let differs = |(a, b): (&str, &str)| a != b && class_key(a) != class_key(b);
        if let Some(row) = first.rows().zip(other.rows()).position(differs) {
            return Err(Error::TablesDisagree { what, id: tables[0].ids()[row].clone() });
        }
    }
    Ok(first.clone())
}
