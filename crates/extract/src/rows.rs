//! Recordings' rows, gathered into a table.

use std::collections::{BTreeMap, BTreeSet};

use corpus::{Entry, Evidence, Subject};
use learn_core::{
    Categories, Degraded, Facts, FeatureTable, Finding, Provenance, Role, RowKey, Skipped,
};
use ndarray::Array2;
use prepare::Measured;
use talk::Talk;

/// A table, as it is gathered.
#[derive(Default)]
pub(crate) struct Rows {
    keys: Vec<RowKey>,
    labels: Vec<String>,
    values: Vec<f64>,
    /// The values of each degraded version.
    degraded: Vec<Vec<f64>>,
    pub(crate) provenance: Provenance,
}

impl Rows {
    pub(crate) fn add(&mut self, entry: &Entry, subject: Option<Subject>, measured: Measured) {
        let key = |span| RowKey {
            recording: entry.id.clone(),
            span,
            subject: subject.as_ref().map(|subject| subject.name.clone()),
            session: entry.session.clone(),
        };

        let mut cues = Vec::new();
        for row in measured.rows {
            cues.extend(row.span.as_ref().map(|span| span.start).zip(row.cue));
            let label = if measured.is_annotated { row.label } else { entry.label.clone() };
            self.keys.push(key(row.span));
            self.labels.push(label.unwrap_or_default());
            self.degraded.resize(row.degraded.len(), Vec::new());
            for (all, version) in self.degraded.iter_mut().zip(row.degraded) {
                all.extend(version.unwrap_or_else(|| vec![f64::NAN; row.values.len()]));
            }
            self.values.extend(row.values);
        }
        for (span, cause) in measured.unmeasured {
            self.provenance.skipped.push(Skipped { id: key(Some(span)).id(), cause });
        }
        for (code, message) in measured.findings {
            let finding = Finding::new(code, message);
            if !self.provenance.findings.contains(&finding) {
                self.provenance.findings.push(finding);
            }
        }
        let name = subject.as_ref().map(|subject| subject.name.clone());
        let talk = measured.talk.map(|talk| Talk { subject: name, ..talk });
        let assumed = subject.filter(|subject| subject.evidence == Evidence::Assumed);
        let facts = Facts {
            seconds: measured.seconds,
            rate: measured.rate,
            start: measured.start,
            utc_offset: measured.utc_offset,
            offset: entry
                .span
                .as_ref()
                .filter(|span| !span.is_epoch)
                .map(|span| span.seconds.start),
            session: entry.session.clone(),
            assumed_subject: assumed.map(|subject| subject.name),
            notes: measured.notes,
            attributes: entry.attributes.clone(),
            outline: measured.outline,
            episodes: measured.episodes,
            event_times: measured.event_times,
            cues,
            talk,
            other_modalities: BTreeMap::new(),
        };
        self.provenance.recordings.insert(entry.id.clone(), facts);
    }

    /// Makes a table of the gathered rows. `roles` says what each degraded version is for.
    pub(crate) fn into_table(
        mut self,
        columns: Vec<String>,
        roles: Vec<Role>,
    ) -> Result<(FeatureTable, Provenance), learn_core::Error> {
        let shape = (self.keys.len(), columns.len());
        learn_core::Error::same_size("values", shape.0 * shape.1, self.values.len())?;
        let values = Array2::from_shape_vec(shape, self.values).unwrap_or_default();
        // With no rows there is still a version for each role, so that every shard has the same.
        self.degraded.resize(roles.len(), Vec::new());
        let version = |(role, values)| Degraded {
            role,
            values: Array2::from_shape_vec(shape, values).unwrap_or_default(),
        };
        let degraded = roles.into_iter().zip(self.degraded).map(version).collect();
        let table = FeatureTable::keyed(&self.keys, columns, values)?.with_degraded(degraded)?;
        let table = table.with_labels(Categories::new(self.labels))?;
        let recordings = &self.provenance.recordings;
        Ok((with_attributes(table, |id| Some(&recordings.get(id)?.attributes))?, self.provenance))
    }
}

/// Gives each row the attributes of its recording.
pub(crate) fn with_attributes<'a>(
    mut table: FeatureTable,
    of_recording: impl Fn(&str) -> Option<&'a BTreeMap<String, String>>,
) -> Result<FeatureTable, learn_core::Error> {
    let known: Vec<_> = table.recordings().names().iter().map(|id| of_recording(id)).collect();
    for name in BTreeSet::from_iter(known.iter().flatten().flat_map(|attributes| attributes.keys()))
    {
        let value = |&recording: &usize| {
            known[recording].and_then(|attributes| attributes.get(name)).map_or("", |text| text)
        };
        let values = Categories::new(table.recordings().codes().iter().map(value));
        table = table.with_attribute(name, values)?;
    }
    Ok(table)
}
