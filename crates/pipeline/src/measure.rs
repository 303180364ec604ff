//! One recording to its rows.

use std::ops::Range;

use corpus::Entry;
use dsp_core::{Annotation, Extractor, Signal, Source};
use prepare::{Anchor, LabelSource, Segmenting, Stretch};
use serde::{Deserialize, Serialize};
use signal_io::Recording;

use crate::signal::Cause;
use crate::{ChannelChoice, Error, Extraction, Facts, Options};

/// An [`Extraction`] ready to run.
pub(crate) struct Plan<'a> {
    extraction: &'a Extraction,
    options: &'a Options,
    /// The channels as they are read, each with its working rate.
    channels: Vec<(String, f64)>,
    /// The feature sets for each signal of a row.
    tracks: Vec<Vec<Box<dyn Extractor>>>,
    pub(crate) columns: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    /// The window, in seconds, unless it is the whole recording.
    pub(crate) span: Option<Range<f64>>,
    /// The class that an annotation gives it.
    pub(crate) label: Option<String>,
    pub(crate) values: Vec<f64>,
}

/// What one recording gives.
#[derive(Serialize, Deserialize)]
pub(crate) struct Measured {
    pub(crate) facts: Facts,
    pub(crate) rows: Vec<Row>,
    /// Whether the rows' labels come from annotations.
    pub(crate) is_annotated: bool,
    /// Windows that could not be measured, such as the pauses in speech.
    pub(crate) gaps: Vec<(Range<f64>, String)>,
    pub(crate) notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(extraction: &'a Extraction, options: &'a Options) -> Result<Self, Error> {
        let (signal, segments) = (&extraction.signal, extraction.segments.as_ref());
        let channels = signal.names_and_rates();
        let is_used_up = |name: &str| {
            extraction
                .prepare
                .iter()
                .filter_map(|step| step.consumes())
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        let (names, rates): (Vec<String>, Vec<f64>) =
            channels.iter().filter(|(name, _)| !is_used_up(name)).cloned().unzip();
        let (mut tracks, mut columns) =
            (Vec::new(), segments.map_or(Vec::new(), |segments| segments.context(&names)));
        for (name, channel) in segments.map_or_else(
            || names.iter().cloned().zip(0..).collect(),
            |segments| segments.tracks(&names),
        ) {
            let sets: Vec<_> = extraction
                .features
                .iter()
                .map(|set| set.plan(rates[channel]))
                .collect::<Result<_, _>>()?;
            let is_only_mix = name == "mean" && !matches!(signal.channels, ChannelChoice::Named(_));
            let prefix = if is_only_mix { String::new() } else { format!("{name}.") };
            for (set, number) in sets.iter().zip(1..) {
                let own = set.columns();
                let clash =
                    own.first().is_some_and(|first| columns.contains(&format!("{prefix}{first}")));
                columns.extend(own.iter().map(|column| {
                    if clash {
                        format!("{prefix}set{number}.{column}")
                    } else {
                        format!("{prefix}{column}")
                    }
                }));
            }
            tracks.push(sets);
        }
        Ok(Self { extraction, options, channels, tracks, columns })
    }

    fn values(
        &self,
        mut context: Vec<f64>,
        signals: &[impl Source],
    ) -> Result<Vec<f64>, dsp_core::Error> {
        for (signal, sets) in signals.iter().zip(&self.tracks) {
            for set in sets {
                context.extend(set.extract(signal)?);
            }
        }
        Ok(context)
    }

    /// What the feature sets depend on besides their settings.
    pub(crate) fn fingerprints(&self) -> Vec<String> {
        self.tracks.iter().take(1).flatten().filter_map(|set| set.fingerprint()).collect()
    }

    pub(crate) fn measure(&self, entry: &Entry) -> Result<Measured, Cause> {
        let Extraction { signal, prepare, segments, .. } = self.extraction;
        let mut recording = signal.open(entry, self.options)?;
        let finds_beats =
            matches!(segments, Some(Segmenting::Events(events)) if events.around == Anchor::Beats);
        let is_flat = |recording: &Recording| {
            !finds_beats && recording.channels.iter().all(|channel| channel.is_flat())
        };
        if is_flat(&recording) {
            return Err(dsp_core::Error::Flat.into());
        }
        let annotations = self.annotations(entry, &mut recording)?;
        let channels = recording.channels.iter().zip(&self.channels);
        let sources = channels.map(|(channel, &(_, rate))| {
            signal.condition(channel, rate, self.options.allow_upsample)
        });
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let sources: Vec<&dyn Source> = sources.iter().map(|source| &**source).collect();

        let (mut rows, mut gaps) = (Vec::new(), Vec::new());
        let whole = |values| Row { span: None, label: None, values };
        let mut window =
            |span: Range<f64>, label: Option<String>, context: Vec<f64>, signals: &[Signal]| {
                match label
                    .as_deref()
                    .is_none_or(|class| self.options.wants(class))
                    .then(|| self.values(context, signals))
                {
                    Some(Ok(values)) => rows.push(Row { span: Some(span), label, values }),
                    Some(Err(cause)) => gaps.push((span, cause.to_string())),
                    None => {}
                }
            };
        let mut single = None;
        // With nothing to clean or cut, long audio is streamed.
        if prepare.is_empty() && segments.is_none() && recording.pieces.len() == 1 {
            match self.options.timeline {
                None => single = Some(self.values(Vec::new(), &sources)?),
                Some((seconds, step)) => {
                    prepare::stream_windows(&sources, seconds, step, &mut |span, signals| {
                        window(span, None, Vec::new(), &signals)
                    })?
                }
            }
        } else {
            let timeline = self.options.timeline.map(|(seconds, step)| {
                Segmenting::Windows(prepare::Windows {
                    seconds,
                    step: Some(step),
                    ..Default::default()
                })
            });
            for mut stretch in self.stretches(&recording, &sources)? {
                prepare.iter().try_for_each(|step| step.apply(&mut stretch))?;
                let is_short = |windows: &prepare::Windows| {
                    annotations.is_none()
                        && recording.pieces.len() == 1
                        && stretch.seconds() < windows.seconds
                };
                match segments
                    .as_ref()
                    .or(timeline.as_ref())
                    .filter(|cut| !matches!(cut, Segmenting::Windows(windows) if is_short(windows)))
                {
                    Some(cut) => cut.cut(&stretch, annotations.as_deref(), &mut |s| {
                        window(s.span, s.label, s.context, &s.signals)
                    })?,
                    None if recording.pieces.len() == 1 => {
                        single = Some(self.values(Vec::new(), &stretch.signals)?)
                    }
                    None => window(
                        stretch.start..stretch.start + stretch.seconds(),
                        None,
                        Vec::new(),
                        &stretch.signals,
                    ),
                }
            }
        }
        rows.extend(single.map(whole));
        let first = &recording.channels[0];
        let (facts, mut notes) =
            (Facts { seconds: first.seconds()?, rate: first.rate() }, recording.notes.clone());
        match (is_flat(&recording), gaps.first()) {
            (true, _) => return Err(dsp_core::Error::Flat.into()),
            (_, Some((_, cause))) if rows.is_empty() => {
                return Err(format!("no window could be measured: {cause}").into());
            }
            _ if rows.is_empty() && annotations.is_none() && finds_beats => {
                notes.push("no heartbeats were found, so it gives no rows".into())
            }
            _ if rows.is_empty() => {
                notes.push("no window fits within a wanted class, so it gives no rows".into())
            }
            _ => {}
        }
        Ok(Measured { facts, rows, is_annotated: annotations.is_some(), gaps, notes })
    }

    /// The annotations that place and label the segments, if any do.
    fn annotations(
        &self,
        entry: &Entry,
        recording: &mut Recording,
    ) -> Result<Option<Vec<Annotation>>, Cause> {
        let Some(segments) = &self.extraction.segments else { return Ok(None) };
        let mut all = std::mem::take(&mut recording.annotations);
        if let Some(file) = &entry.annotations {
            all = signal_io::read_annotations(file, &entry.bytes)
                .map_err(|cause| format!("{}: {cause}", file.name()))?;
        }
        let (is_explicit, predicting) = (
            entry.annotations.is_some() || signal_io::is_table_name(&entry.id),
            self.options.predicting,
        );
        let used = match segments {
            Segmenting::Events(events) => {
                events.around != Anchor::Beats || !predicting && !all.is_empty()
            }
            Segmenting::Windows(windows) if !predicting => {
                let any = all.iter().any(|annotation| annotation.duration > 0.0);
                let settled = is_explicit || entry.label.is_none() || !windows.labels.0.is_empty();
                if windows.label_from == LabelSource::Auto && any && !settled {
                    recording.notes.push("its own label is used, and not its annotations; set label_from in the recipe to choose".into());
                }
                let background = windows.background.is_some();
                windows.label_from == LabelSource::Annotations
                    || windows.label_from == LabelSource::Auto && (any || background) && settled
            }
            _ => false,
        };
        Ok(used.then_some(all))
    }

    fn stretches(
        &self,
        recording: &Recording,
        sources: &[&dyn Source],
    ) -> Result<Vec<Stretch>, Cause> {
        let mut signals =
            sources.iter().map(|&source| Signal::collect(source)).collect::<Result<Vec<_>, _>>()?;
        let mut stretches = Vec::new();
        for piece in recording.pieces.iter().rev() {
            let signals = signals
                .iter_mut()
                .map(|signal| signal.split_off((piece.offset * signal.rate()).round() as usize))
                .collect();
            stretches.push(Stretch {
                start: piece.start,
                names: self.channels.iter().map(|(name, _)| name.clone()).collect(),
                signals,
            });
        }
        stretches.reverse();
        Ok(stretches)
    }
}
