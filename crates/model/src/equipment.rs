//! Noticing input that comes from other equipment than the training recordings did.

use std::collections::{BTreeMap, BTreeSet};

use learn_core::{Categories, Code, Error, FeatureTable, Finding, Modality, Provenance, Skipped};

use crate::{Decisions, Fingerprints, Levels, Trained};

/// The level of each recording of `table` that has the modality as a biosignal, by its id.
fn levels_of<'a>(
    modality: &Modality,
    table: &'a FeatureTable,
    provenance: &Provenance,
) -> BTreeMap<&'a String, f64> {
    let recordings = table.recordings();
    let rows = modality.rows_in(table.values());
    let mut levels = BTreeMap::new();
    for code in BTreeSet::from_iter(rows.into_iter().map(|row| recordings.codes()[row])) {
        let id = &recordings.names()[code];
        let facts = provenance.recordings.get(id);
        let outline = facts.and_then(|facts| facts.of_modality(&modality.name).outline.as_ref());
        if let Some(outline) = outline.filter(|outline| !outline.is_sound) {
            levels.insert(id, outline.level);
        }
    }
    levels
}

/// A warning if some `tested` recordings seem to have the modality called `name` in another unit than
/// the `training` ones. Each is a table, with what is known of its rows.
pub fn other_units_among(
    name: &str,
    training: (&FeatureTable, &Provenance),
    tested: (&FeatureTable, &Provenance),
) -> Option<Finding> {
    let [learnt, new] = [training, tested].map(|(table, provenance)| {
        Modality::find(name, table.columns())
            .ok()
            .map(|modality| levels_of(&modality, table, provenance))
    });
    let levels = Levels::of(learnt?.into_values().collect())?;
    let mut suspects = Vec::new();
    for (id, level) in new? {
        suspects.extend(levels.other_unit(level).map(|cause| Skipped { id: id.clone(), cause }));
    }
    let first = suspects.first()?;
    let message = format!(
        "Tested recordings that a saved model may refuse: {}. In {}, {}.",
        suspects.len(),
        first.id,
        first.cause
    );
    Some(Finding::new(Code::Unfamiliar, message).of_modality(name))
}

impl Trained {
    /// Remembers the fingerprints of its training `table`, as it was measured, and how long and how strong
    /// the recordings behind it were.
    /// `ignores_gain` says, of a modality's name, whether its features are the same in any unit.
    pub fn note_recordings(
        &mut self,
        table: &FeatureTable,
        provenance: &Provenance,
        ignores_gain: impl Fn(&str) -> bool,
    ) {
        self.fingerprints = Some(Fingerprints::of(table));
        self.trained_on.target = table.target().map(String::from);
        self.trained_on.median_seconds = provenance.median_seconds(table);
        for branch in &mut self.branches {
            if !ignores_gain(&branch.modality.name) {
                branch.levels = Levels::of(
                    levels_of(&branch.modality, table, provenance).into_values().collect(),
                );
            }
        }
    }

    /// The recordings that are plainly in another unit. A level alone does not show that, since the
    /// features may ignore it, so the same modality must find some of their rows unfamiliar too.
    pub fn in_other_units(&self, decisions: &Decisions, provenance: &Provenance) -> Vec<Skipped> {
        let mut doubts = BTreeSet::new();
        for row in &decisions.rows {
            doubts.extend(row.doubted_by.iter().map(|&branch| (&row.key.recording, branch)));
        }
        let mut causes = BTreeMap::new();
        for (id, branch) in doubts {
            if let Some(cause) = self.other_unit(id, branch, provenance) {
                causes.entry(id.clone()).or_insert(cause);
            }
        }
        causes.into_iter().map(|(id, cause)| Skipped { id, cause }).collect()
    }

    fn other_unit(
        &self,
        recording: &str,
        branch: usize,
        provenance: &Provenance,
    ) -> Option<String> {
        let branch = self.branches.get(branch)?;
        let name = &branch.modality.name;
        let outline = provenance.recordings.get(recording)?.of_modality(name).outline.as_ref()?;
        let cause = branch.levels?.other_unit(outline.level)?;
        Some(if branch.modality.is_sole() { cause } else { format!("in `{name}`, {cause}") })
    }

    /// A warning for each modality in which the rows of `table`, or of one of its subjects, have
    /// together moved away from the training rows. It changes no decision.
    pub fn shifts_in(&self, table: &FeatureTable) -> Result<Vec<Finding>, Error> {
        let values = table.values_in(&self.columns)?;
        let subjects = table.subjects().map(Categories::codes);
        let mut findings = Vec::new();
        for branch in &self.branches {
            if branch.is_shifted(values.view(), subjects)? {
                let message = "Taken together, these recordings are shifted from the training data, as \
                               another device, room or group of people would shift them. Their labels \
                               may be wrong more often than their probabilities say. Check the level \
                               and the equipment, or adapt the model to each person.";
                findings
                    .push(Finding::new(Code::Shifted, message).of_modality(&branch.modality.name));
            }
        }
        Ok(findings)
    }
}
