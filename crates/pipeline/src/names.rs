//! Settling the spellings of classes and subjects, and which classes are kept.

use evaluate::{Finding, list};
use learn_core::{Categories, FeatureTable};

use crate::Error;

pub(crate) fn unify(
    names: &Categories,
    what: &str,
    findings: &mut Vec<Finding>,
) -> Result<Categories, Error> {
    let (unified, merges) = names.unified()?;
    if !merges.is_empty() {
        let message = format!(
            "Some spellings were read as one {what}: {}. If they are meant to differ, rename them.",
            list(merges)
        );
        findings.push(Finding { code: "merged-names", message });
    }
    Ok(unified)
}

/// For each row, whether its class is among `classes`. With none named, all are.
pub(crate) fn kept_rows(labels: &Categories, classes: &[String]) -> Result<Vec<bool>, Error> {
    let code = |class: &String| match (labels.find(class), labels.names()) {
        (Some(code), _) => Ok(code),
        (None, [only]) if only.is_empty() => Err(evaluate::Error::NoLabels.into()),
        (None, names) => Err(Error::UnknownClass { class: class.clone(), known: names.join(", ") }),
    };
    let wanted = classes.iter().map(code).collect::<Result<Vec<_>, _>>()?;
    Ok(labels.codes().iter().map(|code| wanted.is_empty() || wanted.contains(code)).collect())
}

/// `table` with one spelling of each name, and only the rows of `classes`.
pub(crate) fn settle(
    table: FeatureTable,
    classes: &[String],
    findings: &mut Vec<Finding>,
) -> Result<FeatureTable, Error> {
    let unknown = Categories::new(vec![""; table.ids().len()]);
    let labels = unify(table.labels().unwrap_or(&unknown), "class", findings)?;
    let subjects = unify(table.subjects().unwrap_or(&unknown), "subject", findings)?;
    let kept = kept_rows(&labels, classes)?;
    let table = table.with_labels(labels)?.with_subjects(subjects)?;
    Ok(if kept.contains(&false) { table.filter(|row| kept[row]) } else { table })
}
