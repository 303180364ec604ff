//! Sleep stages as classes, and the wake that surrounds a night.

use std::collections::BTreeSet;

use dsp_core::Annotation;
use learn_core::Code;
use sleep_stage::{Stage, is_number};

use crate::{Error, LabelMap, Measured};

impl LabelMap {
    /// This map, with each stage among `annotations` put in the class that has its AASM name. If
    /// the map is empty, those names are the classes.
    pub(crate) fn with_stages(&self, annotations: &[Annotation]) -> Result<Self, Error> {
        let mut map = self.clone();
        if map.0.is_empty() {
            map.0.extend(Stage::AASM.map(|(_, name)| (name.into(), Vec::new())));
        }
        let texts = BTreeSet::from_iter(
            annotations
                .iter()
                .filter(|mark| mark.duration > 0.0 || !is_number(&mark.text))
                .map(|mark| &*mark.text),
        );
        let stages =
            || texts.iter().filter_map(|&text| Some((text, Stage::of(text)?.aasm_name()?)));
        // Where wake or REM is a number too, 4 may be N3 or REM, and some schemes count downwards.
        let are_all_numbers = stages().all(|(text, _)| is_number(text));
        let has_coded_stage = texts.contains("0") || texts.contains("5");
        // Where the depths of sleep have names, a number is some other mark.
        let has_named_depths =
            stages().any(|(text, stage)| stage.starts_with('N') && !is_number(text));
        let mut unclear = Vec::new();
        for (text, stage) in stages() {
            if map.class(text).is_some() || is_number(text) && has_named_depths {
                continue;
            }
            if is_number(text) && (are_all_numbers || has_coded_stage) {
                unclear.push(text.into());
            } else if let Some(class) = map.class(stage).map(String::from) {
                map.0.entry(class).or_default().push(text.into());
            }
        }
        // Someone who has listed the numbers that they want has left the rest out on purpose.
        let lists_numbers = self.0.values().flatten().any(|text| is_number(text));
        if unclear.is_empty() || lists_numbers {
            Ok(map)
        } else {
            Err(Error::NumberedStages(unclear))
        }
    }

    /// Leaves out the wake that lies over `keep` seconds before the first sleep or after the last,
    /// and says so. Its rows are labelled by this map, and in time order.
    pub(crate) fn trim_wake(&self, measured: &mut Measured, keep: f64) {
        let Measured { rows, findings, .. } = measured;
        let Some(wake) = Stage::Wake.aasm_name().and_then(|name| self.class(name)) else { return };
        let asleep =
            rows.iter().filter(|row| row.label.as_deref().is_some_and(|label| label != wake));
        let mut spans = asleep.filter_map(|row| row.span.clone());
        let Some(first) = spans.next() else { return };
        let kept = first.start - keep..=spans.next_back().unwrap_or(first).end + keep;
        let count = rows.len();
        rows.retain(|row| {
            row.span.as_ref().is_none_or(|span| kept.contains(&span.start.midpoint(span.end)))
        });
        if rows.len() < count {
            let message = format!(
                "Wake that lies over {} minutes before the first sleep or after the last is left \
                 out, since it would flatter a score. Set keep_wake in the recipe to keep more.",
                keep / 60.0
            );
            findings.push((Code::TrimmedWake, message));
        }
    }
}
