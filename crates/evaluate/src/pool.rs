//! Several corpora as one table.

use std::collections::BTreeMap;

use learn_core::{Categories, Code, FeatureTable, Finding, Provenance, name_key};

use crate::{Error, list};

/// The attribute that says which corpus a pooled row is from.
const CORPUS: &str = "corpus";

/// One corpus among several.
#[derive(Debug, Clone, Copy)]
pub struct Member<'a> {
    /// What to call it. No other member may have this name.
    pub name: &'a str,
    /// The corpus's rows.
    pub table: &'a FeatureTable,
    /// How they came about.
    pub provenance: &'a Provenance,
}

/// The rows of all `members`, in the columns of the first. A lone member stays as it is.
///
/// Each corpus's name goes before its ids and subjects, so people of different corpora are different
/// people. It is also the attribute `corpus`. A class is named as in the first corpus that has it.
pub fn pool(members: &[Member<'_>]) -> Result<(FeatureTable, Provenance), Error> {
    if let [only] = members {
        return Ok((only.table.clone(), only.provenance.clone()));
    }
    let mut provenance = Provenance {
        is_measured_alone: members.iter().all(|member| member.provenance.is_measured_alone),
        has_rolling_columns: members.iter().any(|member| member.provenance.has_rolling_columns),
        ignores_gain: members.iter().all(|member| member.provenance.ignores_gain),
        ..Provenance::default()
    };
    let mut tables: Vec<FeatureTable> = Vec::new();
    for member in members {
        let Member { name, table, .. } = *member;
        let classes = tables.iter().filter_map(FeatureTable::labels).flat_map(Categories::names);
        let marked = marked(table, name, &Categories::new(classes), &mut provenance.findings)?;
        let columns = tables.first().unwrap_or(&marked).columns();
        let in_order = marked.select(columns);
        tables.push(in_order.map_err(|cause| Error::OtherColumns { name: name.into(), cause })?);
        provenance.merge(member.provenance.clone().with_id_prefix(&prefix(name)));
    }
    provenance.findings.extend(namesakes(members.iter().map(|member| member.table)));
    Ok((FeatureTable::concatenate(&Vec::from_iter(&tables))?, provenance))
}

/// A code for each row's corpus.
pub(crate) fn corpora_of(table: &FeatureTable) -> Vec<usize> {
    match table.attributes().get(CORPUS) {
        Some(corpora) => corpora.codes().to_vec(),
        None => vec![0; table.ids().len()],
    }
}

/// Each row's subject, without the name of any corpus that pooling put before it. It is empty if unknown.
pub fn subjects_within_corpora(table: &FeatureTable) -> Vec<&str> {
    let corpora = table.or_unknown(table.attributes().get(CORPUS));
    let subjects = table.or_unknown(table.subjects()).into_iter().zip(corpora);
    subjects.map(|(name, corpus)| name.strip_prefix(&prefix(corpus)).unwrap_or(name)).collect()
}

/// What stands before the ids and subjects of the corpus with this name.
pub(crate) fn prefix(name: &str) -> String {
    format!("{}/", name.trim_end_matches('/'))
}

/// `table` with its `name` on every row, and its classes named as in `classes`.
pub(crate) fn marked(
    table: &FeatureTable,
    name: &str,
    classes: &Categories,
    findings: &mut Vec<Finding>,
) -> Result<FeatureTable, Error> {
    let prefix = prefix(name);
    let mark = |name: &str| if name.is_empty() { String::new() } else { format!("{prefix}{name}") };
    let subjects = Categories::new(table.or_unknown(table.subjects()).into_iter().map(mark));
    let mut marked = table.clone().with_id_prefix(&prefix).with_subjects(subjects)?;
    if !table.attributes().contains_key(CORPUS) {
        marked = marked.with_attribute(CORPUS, Categories::new(vec![name; table.ids().len()]))?;
    }
    Ok(marked.with_classes_named_as(classes, name, findings)?)
}

/// A warning if several of `tables` have subjects of one name.
pub(crate) fn namesakes<'a>(tables: impl IntoIterator<Item = &'a FeatureTable>) -> Option<Finding> {
    let mut spellings: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for subjects in tables.into_iter().filter_map(FeatureTable::subjects) {
        for name in subjects.names().iter().filter(|name| !name.is_empty()) {
            spellings.entry(name_key(name)).or_default().push(name);
        }
    }
    let shared = Vec::from_iter(spellings.values().filter_map(|names| names.get(1)));
    let message = format!(
        "More than one corpus has subjects called {}. They are kept apart. If \
         they are the same people, a score is not one for new people.",
        list(&shared)
    );
    (!shared.is_empty()).then(|| Finding::new(Code::CrossCorpus, message))
}
