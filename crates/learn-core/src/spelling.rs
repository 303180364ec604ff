//! Settling the spellings of classes and subjects, and which classes are kept.

use crate::{Categories, Error, FeatureTable, Finding, list};

impl Categories {
    /// [`unified`](Self::unified), with a finding if any spellings of a `what` were merged.
    pub fn settled(&self, what: &str, findings: &mut Vec<Finding>) -> Result<Self, Error> {
        let (unified, merges) = self.unified()?;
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
    pub fn among(&self, classes: &[String]) -> Result<Vec<bool>, Error> {
        let known = || self.names().iter().filter(|name| !name.is_empty()).cloned().collect();
        let code = |class: &String| {
            self.find(class)
                .ok_or_else(|| Error::UnknownClass { class: class.clone(), known: known() })
        };
        let wanted = classes.iter().map(code).collect::<Result<Vec<_>, _>>()?;
        Ok(self.codes().iter().map(|code| wanted.is_empty() || wanted.contains(code)).collect())
    }
}

impl FeatureTable {
    /// With one spelling of each name, and only the rows of `classes`, if any are named.
    pub fn settled(self, classes: &[String], findings: &mut Vec<Finding>) -> Result<Self, Error> {
        let labels = Categories::new(self.or_unknown(self.labels())).settled("class", findings)?;
        let subjects =
            Categories::new(self.or_unknown(self.subjects())).settled("subject", findings)?;
        let kept = labels.among(classes)?;
        let table = self.with_labels(labels)?.with_subjects(subjects)?;
        Ok(if kept.contains(&false) { table.filter(|row| kept[row]) } else { table })
    }
}
