//! One recording, cleaned as a recipe asks and kept whole.

use std::sync::Arc;

use corpus::{Entry, Recordings};
use dsp_core::{Annotation, ChannelInfo, Header, Multichannel, Piece, merged_spans};
use prepare::{
    ChannelChoice, ChannelRule, Cleaning, Cutting, Decomposition, FilterSettings, IcaSettings,
    OwnLabel, Plan, Recorded,
};
use recipe::Recipe;
use signal_io::{EdfContents, Recording};

use crate::channels::names_in_file;
use crate::gathered::{Pick, described, gathered};
use crate::{Error, Fault, Input, Purpose};

/// The annotation over samples that a file lacks, and for which it repeats the last value.
const MISSING: &str = "BAD_missing";

/// A recording before and after its cleaning. A long one is read again for each pass.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Cleaned {
    /// The recording's id.
    pub id: String,
    /// The steps that were taken.
    pub steps: Vec<Cleaning>,
    /// The channels that went into the steps, as they were recorded.
    pub before: Multichannel,
    /// The channels that came out.
    pub after: Multichannel,
    /// What the EDF file will hold: the cleaned channels, the untouched ones and the annotations.
    pub contents: EdfContents,
    /// What each step `ica` found.
    pub decompositions: Vec<Arc<Decomposition>>,
    /// What was removed, left as it was, or assumed.
    pub notes: Vec<String>,
    /// Why blinks may remain, if the recipe has no step for them.
    pub warning: Option<String>,
}

/// The recipe that removes blinks, and does nothing else.
fn blinks_only() -> Recipe {
    let mut recipe =
        Recipe { prepare: vec![Cleaning::Ica(IcaSettings::default())], ..Recipe::default() };
    recipe.signal.channels = ChannelChoice::Rule(ChannelRule::Separate);
    recipe
}

impl Input {
    /// Cleans the input's one recording by the channels, rate and steps of `recipe`. With none, it
    /// removes blinks.
    pub fn clean(&self, recipe: Option<&Recipe>) -> Result<Cleaned, Error> {
        let recordings = self.recordings().ok_or(Error::NeedsRecordings("cleaning"))?;
        let [entry] = &recordings.corpus.entries[..] else {
            return Err(Error::SeveralToClean(recordings.corpus.entries.len()));
        };
        let recipe = recipe.cloned().unwrap_or_else(blinks_only);
        if !recipe.modalities.is_empty() {
            return Err(Error::NotForFusion("cleaning"));
        }
        self.clean_entry(recordings, entry, &recipe).map_err(|cause| Error::in_file(entry, cause))
    }

    fn clean_entry(
        &self,
        recordings: &Recordings,
        entry: &Entry,
        recipe: &Recipe,
    ) -> Result<Cleaned, Fault> {
        let header = recordings.header(entry)?;
        let request = self.options.applied_to(&recipe.signal);
        let plan = Plan {
            channels: request.resolve_for(
                &recipe.prepare,
                &[(&entry.id, &header)],
                &mut Vec::new(),
            )?,
            cleaning: recipe.prepare.clone(),
            cutting: Cutting::Whole,
            context: Vec::new(),
        };
        // The planned channels are opened first. Unless they were chosen by name, all others follow.
        let planned = plan.channels.channels.len();
        let mut names = names_in_file(&recordings.channels, &plan.channels, Purpose::Describe);
        if let (Some(names), ChannelChoice::Rule(_)) = (&mut names, &request.channels) {
            let taken = Vec::from_iter(names.iter().filter_map(|name| header.find(name)));
            let others = (0..header.channels.len()).filter(|position| !taken.contains(position));
            names.extend(others.map(|position| header.channels[position].name.clone()));
        }
        let mut recording = recordings.open(entry, names.as_deref(), false)?;
        if recording.pieces.len() > 1 {
            recording =
                recording.for_many_parts(entry.bytes.is_packed()).map_err(corpus::Fault::from)?;
        }
        let mut before = recording.samples.clone();
        if planned < before.channels().len() {
            before = gathered(&[&before], (0..planned).map(|at| (0, at)).collect());
            before = before.held_if_short().map_err(prepare::Error::from)?;
        }
        let recorded = Recorded {
            samples: &before,
            pieces: &recording.pieces,
            missing: &recording.unusable()[..planned],
            annotations: &[],
            annotations_are_explicit: false,
            own_label: OwnLabel::None,
        };
        let whole = plan.clean_whole(&recorded, self.options.allow_upsample)?;
        let mut notes = whole.notes;
        notes.append(&mut recording.notes);

        let after = without_units_if_normalised(whole.samples, &plan);
        let picks =
            arranged(&plan, &after, &whole.guides_dropped, recording.samples.channels(), &header);
        let unchanged = picks.iter().filter(|&&(source, _)| source == RECORDED);
        let unchanged =
            Vec::from_iter(unchanged.map(|&(_, at)| &*recording.samples.channels()[at].name));
        if !unchanged.is_empty() {
            notes.push(format!("these channels are kept as they were: {}", unchanged.join(", ")));
        }
        let filters = |&(source, at): &Pick| match source {
            CLEANED => filters_of(&plan.cleaning, after.channels()[at].rate),
            _ => String::new(),
        };
        let contents = EdfContents {
            filters: picks.iter().map(filters).collect(),
            samples: gathered(&[&after, &recording.samples], picks),
            states_roles: header.states_roles,
            annotations: all_annotations(&recording, &mut notes)?,
            pieces: recording.pieces,
            start: recording.clock.start,
        };
        let warning = whole.decompositions.is_empty().then(|| {
            format!(
                "The recipe `{}` has no step `ica`, so any blinks remain. To remove them, name no \
                 recipe, or add [[prepare]] with kind = \"ica\" to it.",
                recipe.name
            )
        });
        Ok(Cleaned {
            id: entry.id.clone(),
            steps: plan.cleaning.clone(),
            before: before
                .renamed(plan.channels.named_channels().into_iter().map(|each| each.name)),
            after,
            contents,
            decompositions: whole.decompositions,
            notes,
            warning,
        })
    }
}

/// The positions of the two sources of a cleaned file's channels.
const CLEANED: usize = 0;
const RECORDED: usize = 1;

/// The cleaned channels, and the `recorded` ones that were not planned or that `ica` dropped. They
/// keep the order of the file's `header`, after any that a montage made.
fn arranged(
    plan: &Plan,
    after: &Multichannel,
    dropped: &[String],
    recorded: &[ChannelInfo],
    header: &Header,
) -> Vec<Pick> {
    let planned = plan.channels.named_channels();
    let mut placed = Vec::new();
    for (at, channel) in after.channels().iter().enumerate() {
        placed.push((header.find(&channel.name), (CLEANED, at)));
    }
    for (at, channel) in recorded.iter().enumerate() {
        if planned.get(at).is_none_or(|planned| dropped.contains(&planned.name)) {
            placed.push((header.find(&channel.name), (RECORDED, at)));
        }
    }
    placed.sort_by_key(|&(position, _)| position);
    placed.into_iter().map(|(_, pick)| pick).collect()
}

/// Channels that were divided by their own size are in no unit.
fn without_units_if_normalised(samples: Multichannel, plan: &Plan) -> Multichannel {
    if !plan.cleaning.contains(&Cleaning::Normalise {}) {
        return samples;
    }
    let without_unit =
        |channel: &ChannelInfo| ChannelInfo { unit: String::new(), ..channel.clone() };
    let channels = Vec::from_iter(samples.channels().iter().map(without_unit));
    described(&samples, channels)
}

/// The filters among `steps` that act at this `rate`, as EDF+ names them.
fn filters_of(steps: &[Cleaning], rate: f64) -> String {
    let mut edges = Vec::new();
    for step in steps {
        match *step {
            Cleaning::Filter(FilterSettings { low, high, .. }) => {
                edges.extend([("HP", low), ("LP", high)])
            }
            Cleaning::Notch(ref notch) => edges.push(("N", Some(notch.hz))),
            _ => {}
        }
    }
    let named = |(kind, hertz): (&str, Option<f64>)| {
        hertz.filter(|&hertz| hertz < rate / 2.0).map(|hertz| format!("{kind}:{hertz}Hz"))
    };
    Vec::from_iter(edges.into_iter().filter_map(named)).join(" ")
}

/// A recording's annotations and its marks of gaps, with a mark wherever it lacks samples.
fn all_annotations(
    recording: &Recording,
    notes: &mut Vec<String>,
) -> Result<Vec<Annotation>, Fault> {
    let seconds = recording.samples.seconds().map_err(prepare::Error::from)?;
    let mut missing = Vec::new();
    for (spans, channel) in recording.missing.iter().zip(recording.samples.channels().iter()) {
        // A mark is on all the channels, so one for an idle channel would spoil the rest.
        let lacked: f64 = spans.iter().map(|span| span.end - span.start).sum();
        if channel.role.is_signal() && 2.0 * lacked < seconds {
            missing.extend_from_slice(spans);
        } else if lacked > 0.0 {
            notes.push(format!(
                "`{}` lacks {lacked:.1} s, where its last value is repeated",
                channel.name
            ));
        }
    }
    let mut all = [recording.all_annotations(), recording.gap_marks.clone()].concat();
    for span in merged_spans(missing) {
        let onset = Piece::time_of(&recording.pieces, span.start);
        all.push(Annotation { onset, duration: span.end - span.start, text: MISSING.into() });
    }
    all.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    Ok(all)
}
