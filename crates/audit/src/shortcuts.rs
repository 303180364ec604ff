//! Labels that can be told without looking at the signal.

use std::collections::BTreeMap;

use learn_core::{
    Code, Facts, FeatureTable, Modality, Outline, Provenance, map_jobs, matrix, seeded,
};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::Finding;
use crate::percent;

const MAX_ROWS: usize = 5000;
const PERMUTATIONS: usize = 199;
/// A shortcut is reported when it covers this share of the way from chance to a perfect score.
const LEAST_GAIN: f64 = 0.3;

/// Something that should not give a row's class away.
struct Probe {
    code: Code,
    what: &'static str,
    advice: &'static str,
}

const SUBJECT: Probe = Probe {
    code: Code::LabelFromSubject,
    what: "subject",
    advice: "The classes are uneven among people, so a score means something only with subjects held \
             out, and the number of subjects, not of rows, is your sample size.",
};
const DURATION: Probe = Probe {
    code: Code::LabelFromDuration,
    what: "recording's duration",
    advice: "Many features change with length, so a model can score without learning the signal. \
             Cut the recordings to one length, unless length is what you mean to study.",
};
const RATE: Probe = Probe {
    code: Code::LabelFromRate,
    what: "file's sample rate",
    advice: "The classes were probably recorded on different equipment, whose mark survives \
             resampling. Record every class on each device.",
};
const LEVEL: Probe = Probe {
    code: Code::LabelFromLevel,
    what: "sound's level",
    advice: "Gain and the distance to the microphone change it, so the score may not hold elsewhere. \
             Add a `normalise` step to the recipe, and see what is left.",
};
const NOISE: Probe = Probe {
    code: Code::LabelFromNoise,
    what: "level of the background",
    advice: "The classes were probably recorded in different rooms or at different gains, and a model \
             can score from the silence. Record every class in each setting.",
};
const TIME: Probe = Probe {
    code: Code::LabelFromTime,
    what: "time since the recording's start",
    advice: "The classes come in much the same order for everyone, so a model can score from slow \
             drift, such as a sensor warming up. Vary the order between people.",
};
const MISSING: Probe = Probe {
    code: Code::LabelFromMissing,
    what: "pattern of missing values or modalities",
    advice: "A model can score from what is absent, as when a tracker fails on one class. Score only \
             the rows that are whole, and see what is left.",
};

/// Whether the classes go with which values the rows lack.
pub(crate) fn missing(table: &FeatureTable, seed: u64) -> Option<Finding> {
    if !table.has_missing() {
        return None;
    }
    let mut patterns: BTreeMap<Vec<bool>, usize> = BTreeMap::new();
    let mut bins = Vec::new();
    for row in table.values().rows() {
        let next = patterns.len();
        bins.push(
            *patterns.entry(row.iter().map(|value| value.is_nan()).collect()).or_insert(next),
        );
    }
    MISSING.score(table, &bins, &table.distinct_recordings(), seed)
}

/// Runs [`circumstances`] for each modality whose files are not the ones that speak for their
/// recordings.
pub(crate) fn other_modalities(
    table: &FeatureTable,
    provenance: &Provenance,
    seed: u64,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for Modality { name, .. } in Modality::all_in(table.columns()) {
        let of_modality = provenance.of_other_modality(&name);
        let has = Vec::from_iter(
            table.recordings().rows().map(|id| of_modality.recordings.contains_key(id)),
        );
        if has.contains(&true) {
            let found =
                circumstances(&table.filter(|row| has[row]), &of_modality, seed).into_iter();
            // All modalities share their times.
            let found = found.filter(|finding| finding.code != Code::LabelFromTime);
            findings.extend(found.map(|finding| finding.of_modality(&name)));
        }
    }
    findings
}

/// Whether the classes go with the subjects.
pub(crate) fn subject(table: &FeatureTable, seed: u64) -> Option<Finding> {
    let each_alone = Vec::from_iter(0..table.ids().len());
    SUBJECT.score(table, table.subjects()?.codes(), &each_alone, seed)
}

/// Whether they go with how or when the rows were recorded.
pub(crate) fn circumstances(
    table: &FeatureTable,
    provenance: &Provenance,
    seed: u64,
) -> Vec<Finding> {
    let facts = provenance.facts_by_row(table).unwrap_or_default();
    let spans = table.spans();
    let of_facts =
        |value: fn(&Facts) -> f64| Some(facts.iter().map(|facts| value(facts)).collect());
    let of_sound = |value: fn(&Outline) -> f64| -> Option<Vec<f64>> {
        let sounds =
            facts.iter().map(|facts| facts.outline.as_ref().filter(|outline| outline.is_sound));
        // A clip that is too short to have an outline goes with the quietest.
        let values = sounds.clone().map(|outline| outline.map_or(f64::MIN, value));
        sounds.flatten().next().map(|_| values.collect())
    };
    // A window's features cannot tell how long its recording is.
    let are_whole = spans.iter().any(Option::is_none);
    let measures = [
        (DURATION, if are_whole { of_facts(|facts| facts.seconds) } else { None }),
        (RATE, of_facts(|facts| facts.rate)),
        (LEVEL, if provenance.ignores_gain { None } else { of_sound(|outline| outline.level) }),
        (NOISE, of_sound(|outline| outline.background)),
        (TIME, spans.iter().map(|span| Some(span.as_ref()?.start)).collect()),
    ];
    let classes = table.labels().map_or(0, |labels| labels.names().len());
    let recordings = table.distinct_recordings();
    let people = table.groups();
    let mut findings = Vec::new();
    for (probe, values) in measures {
        let Some(values) = values.filter(|values| !values.is_empty()) else { continue };
        let most_bins = match probe.code {
            Code::LabelFromRate => usize::MAX,
            // Each bin must reach beyond the block of time that is left out.
            Code::LabelFromTime if table.recordings().names().len() == 1 => 2 * classes,
            // Classes may take turns many times in one recording.
            Code::LabelFromTime => 16 * classes,
            _ => 4 * classes,
        };
        let bins = binned(&values, (values.len() / 5).min(most_bins).max(2));
        // Each person has a level of their own, which gives nothing away once they are held out.
        let is_of_file = [Code::LabelFromDuration, Code::LabelFromRate].contains(&probe.code);
        let groups = if is_of_file { &recordings } else { &people };
        findings.extend(probe.score(table, &bins, groups, seed));
    }
    findings
}

impl Probe {
    /// Scores a guess from each row's bin alone, leaving out each of the `groups` in turn.
    fn score(
        &self,
        table: &FeatureTable,
        bins: &[usize],
        groups: &[usize],
        seed: u64,
    ) -> Option<Finding> {
        let labels = table.labels().filter(|labels| labels.names().len() > 1)?;
        let classes = labels.names().len();
        let mut rows = Vec::from_iter(0..bins.len());
        rows.shuffle(&mut seeded(seed, 0));
        rows.truncate(MAX_ROWS);
        rows.sort_by_key(|&row| (bins[row], groups[row]));
        let places: Vec<Place> =
            rows.iter().map(|&row| Place { bin: bins[row], group: groups[row] }).collect();
        let truth: Vec<usize> = rows.iter().map(|&row| labels.codes()[row]).collect();

        let uar = leave_one_out(&places, &truth, classes);
        let chance = 1.0 / classes as f64;
        let matched_by_luck = |draw: usize| {
            leave_one_out(
                &places,
                &shuffled(&places, &truth, seeded(seed, 1 + draw as u64)),
                classes,
            ) >= uar
        };
        let is_clear = uar - chance >= LEAST_GAIN * (1.0 - chance)
            && map_jobs(PERMUTATIONS, matched_by_luck).into_iter().filter(|&is| is).count() <= 1;
        let message = format!(
            "The {} alone predicts the label: UAR {}, where chance is {}. {}",
            self.what,
            percent(uar),
            percent(chance),
            self.advice
        );
        is_clear.then_some(Finding::new(self.code, message))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    bin: usize,
    group: usize,
}

/// The classes in another order. If each group has a single class, it keeps a single one.
fn shuffled(places: &[Place], truth: &[usize], mut rng: impl Rng) -> Vec<usize> {
    let groups = || places.iter().map(|place| place.group);
    let by_group: BTreeMap<usize, usize> = groups().zip(truth.iter().copied()).collect();
    if groups().zip(truth).any(|(group, class)| by_group[&group] != *class) {
        let mut classes = truth.to_vec();
        classes.shuffle(&mut rng);
        return classes;
    }
    let mut classes: Vec<usize> = by_group.values().copied().collect();
    classes.shuffle(&mut rng);
    let by_group: BTreeMap<usize, usize> = by_group.into_keys().zip(classes).collect();
    groups().map(|group| by_group[&group]).collect()
}

/// Each value's bin among `count` of about equal size. Equal values share a bin.
fn binned(values: &[f64], count: usize) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    values.iter().map(|&x| sorted.partition_point(|&y| y < x) * count / values.len()).collect()
}

/// The UAR of naming, for each row, the class that has the largest share of its rows in that bin,
/// among the other groups.
fn leave_one_out(places: &[Place], truth: &[usize], classes: usize) -> f64 {
    let mut totals = vec![0.0; classes];
    let mut by_bin: BTreeMap<usize, BTreeMap<usize, f64>> = BTreeMap::new();
    let mut by_place: BTreeMap<Place, BTreeMap<usize, f64>> = BTreeMap::new();
    for (&place, &class) in places.iter().zip(truth) {
        *by_bin.entry(place.bin).or_default().entry(class).or_default() += 1.0;
        *by_place.entry(place).or_default().entry(class).or_default() += 1.0;
        totals[class] += 1.0;
    }
    let mut recalls = 0.0;
    for (place, rows_by_class) in by_place {
        let rows_of = |class: &usize| rows_by_class.get(class).copied().unwrap_or(0.0);
        // These rows leave their classes' totals too, or of two classes that fill a bin, the other would always win.
        let shares: Vec<(usize, f64)> = by_bin[&place.bin]
            .iter()
            .map(|(class, rows)| {
                (*class, (rows - rows_of(class)) / (totals[*class] - rows_of(class)).max(1.0))
            })
            .collect();
        let (guess, share) = shares[matrix::argmax(shares.iter().map(|&(_, share)| share))];
        if share > 0.0 {
            recalls += rows_of(&guess) / totals[guess];
        }
    }
    recalls / classes as f64
}
