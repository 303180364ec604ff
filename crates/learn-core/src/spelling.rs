//! Settling the spellings of classes and subjects, and which classes are kept.

use crate::{Categories, Code, Error, FeatureTable, Finding, list};

impl Categories {
    /// [`unified`](Self::unified), with a finding if any spellings of a `what` were merged.
    pub fn with_one_spelling(
        &self,
        what: &str,
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let (unified, merges) = self.unified()?;
        if !merges.is_empty() {
            let message = format!(
                "Some spellings were read as one {what}: {}. If they are meant to differ, rename them.",
                list(merges)
            );
            findings.push(Finding::new(Code::MergedNames, message));
        }
        Ok(unified)
    }

    /// The code that [`find_class`](Self::find_class) gives. It fails if there is none.
    pub fn position_of_class(&self, class: &str) -> Result<usize, Error> {
        let known = || self.names().iter().filter(|name| !name.is_empty()).cloned().collect();
        self.find_class(class)
            .ok_or_else(|| Error::UnknownClass { class: class.into(), known: known() })
    }

    /// For each row, whether its class is among `classes`. With none named, all are.
    pub fn among(&self, classes: &[String]) -> Result<Vec<bool>, Error> {
        let codes = classes.iter().map(|class| self.position_of_class(class));
        let wanted = codes.collect::<Result<Vec<_>, _>>()?;
        Ok(self.codes().iter().map(|code| wanted.is_empty() || wanted.contains(code)).collect())
    }
}

impl FeatureTable {
    /// Gives each class and subject one spelling. Any merging is added to `findings`.
    pub fn with_one_spelling(self, findings: &mut Vec<Finding>) -> Result<Self, Error> {
        let labels = Categories::new(self.or_unknown(self.labels()));
        let subjects = Categories::new(self.or_unknown(self.subjects()));
        self.with_labels(labels.with_one_spelling("class", findings)?)?
            .with_subjects(subjects.with_one_spelling("subject", findings)?)
    }

    /// Keeps only the rows of `classes` in each of `tables`, though a table may lack some of them.
    /// With none named, all are kept.
    pub fn only_classes_of_any(tables: Vec<&mut Self>, classes: &[String]) -> Result<(), Error> {
        if classes.is_empty() {
            return Ok(());
        }
        Categories::new(tables.iter().flat_map(|table| table.or_unknown(table.labels())))
            .among(classes)?;
        for table in tables {
            let labels = Categories::new(table.or_unknown(table.labels()));
            let wanted =
                Vec::from_iter(classes.iter().filter_map(|class| labels.find_class(class)));
            *table = table.filter(|row| wanted.contains(&labels.codes()[row]));
        }
        Ok(())
    }

    /// Only the rows of `classes`. With none named, all are kept.
    pub fn only_classes(self, classes: &[String]) -> Result<Self, Error> {
        let is_kept = Categories::new(self.or_unknown(self.labels())).among(classes)?;
        Ok(if is_kept.contains(&false) { self.filter(|row| is_kept[row]) } else { self })
    }
}
