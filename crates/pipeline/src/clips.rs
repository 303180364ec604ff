//! The sound behind each decision.

use std::collections::BTreeMap;

use dsp_core::Signal;
use model::{Decision, Decisions};

use crate::error::Error;
use crate::input::Input;
use crate::trained_model::Model;

impl Model {
    /// Shows `visit` the samples of each window or utterance among `decisions`, which this model
    /// made on these `inputs`. They are at their file's own rate, and not cleaned.
    pub fn for_each_clip<E: From<Error>>(
        &self,
        inputs: &[&Input],
        decisions: &Decisions,
        mut visit: impl FnMut(&Decision, &Signal) -> Result<(), E>,
    ) -> Result<(), E> {
        let plan = &self.extraction.as_ref().ok_or(Error::NeedsTable)?.plan.channels;
        let mut by_recording: BTreeMap<&String, Vec<&Decision>> = BTreeMap::new();
        for row in decisions.rows.iter().filter(|row| row.key.span.is_some()) {
            by_recording.entry(&row.key.recording).or_default().push(row);
        }
        for input in inputs {
            let recordings = input.recordings().ok_or(Error::NeedsRecordings("saving clips"))?;
            let prefix = input.id_prefix(inputs.len());
            for entry in &recordings.corpus.entries {
                let Some(rows) = by_recording.get(&format!("{prefix}{}", entry.id)) else {
                    continue;
                };
                let spans = Vec::from_iter(rows.iter().filter_map(|row| row.key.span.clone()));
                let clips = recordings.clips(entry, plan, &spans).map_err(Error::from)?;
                for (row, clip) in rows.iter().zip(clips) {
                    visit(row, &clip.map_err(Error::from)?)?;
                }
            }
        }
        Ok(())
    }
}
