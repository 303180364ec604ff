//! Sleep stages: their many names, and the wake that surrounds a night.

use std::collections::BTreeSet;

use dsp_core::Annotation;
use learn_core::Code;

use crate::{Error, LabelMap, Measured};

const WAKE: &str = "W";
/// The AASM's stages, each with its other names. Rechtschaffen and Kales's stages 3 and 4 are both N3.
const STAGES: [(&str, &[&str]); 5] = [
    (WAKE, &["w", "wake", "awake", "wakefulness", "wk", "0", "s0", "n0"]),
    ("N1", &["1", "n1", "s1", "nrem1", "nonrem1"]),
    ("N2", &["2", "n2", "s2", "nrem2", "nonrem2"]),
    ("N3", &["3", "4", "n3", "n4", "s3", "s4", "nrem3", "nrem4", "nonrem3", "nonrem4", "sws"]),
    ("REM", &["r", "rem", "5"]),
];

/// The stage that a text such as `Sleep stage 4`, `SLEEP-S2` or `REM sleep|5` names.
fn stage_of(text: &str) -> Option<&'static str> {
    if is_number(text) && text.trim().len() > 1 {
        return None;
    }
    let name = text.split('|').next().unwrap_or_default().to_lowercase();
    let name = name.replace("sleep", "").replace("stage", "").replace([' ', '_', '-'], "");
    STAGES.iter().find(|(_, names)| names.contains(&&*name)).map(|&(stage, _)| stage)
}

fn is_number(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok()
}

impl LabelMap {
    /// This map, with each stage among `annotations` put in the class that has its AASM name. If
    /// the map is empty, those names are the classes.
    pub(crate) fn with_stages(&self, annotations: &[Annotation]) -> Result<Self, Error> {
        let mut map = self.clone();
        if map.0.is_empty() {
            map.0.extend(STAGES.map(|(stage, _)| (stage.into(), Vec::new())));
        }
        let texts = BTreeSet::from_iter(
            annotations
                .iter()
                .filter(|own| own.duration > 0.0 || !is_number(&own.text))
                .map(|own| &*own.text),
        );
        let stages = || texts.iter().filter_map(|&text| Some((text, stage_of(text)?)));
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
        let Some(wake) = self.class(WAKE) else { return };
        let asleep = rows.iter().filter(|row| row.label.as_deref().is_some_and(|own| own != wake));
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
