//! One recording to its rows.

use std::collections::BTreeSet;
use std::ops::Range;

use corpus::{Entry, Layout};
use dsp_core::{Annotation, Extractor, Signal, Source};
use prepare::{Anchor, OwnLabel, Segment, Segmenting, Stretch, Windows};
use serde::{Deserialize, Serialize};
use signal_io::{Piece, Recording};

use crate::signal::Cause;
use crate::{ChannelChoice, Error, Extraction, Facts, Options};

/// An [`Extraction`] ready to run.
pub(crate) struct Plan<'a> {
    extraction: &'a Extraction,
    options: &'a Options,
    layout: Layout,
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
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Measured {
    pub(crate) facts: Facts,
    pub(crate) rows: Vec<Row>,
    /// Who the file itself says was recorded.
    pub(crate) subject: Option<String>,
    /// Whether the rows' labels come from annotations.
    pub(crate) is_annotated: bool,
    /// Windows that could not be measured, such as the pauses in speech.
    pub(crate) gaps: Vec<(Range<f64>, String)>,
    pub(crate) notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        extraction: &'a Extraction,
        options: &'a Options,
        layout: Layout,
    ) -> Result<Self, Error> {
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
        Ok(Self { extraction, options, layout, channels, tracks, columns })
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
        // A long recording is known to be flat only once it has been read.
        let is_flat = |recording: &Recording| {
            !finds_beats && recording.channels.iter().all(|channel| channel.is_flat())
        };
        if is_flat(&recording) {
            return Err(dsp_core::Error::Flat.into());
        }
        let annotations = self.annotations(entry, &mut recording)?;
        let channels = recording.channels.iter().zip(&self.channels);
        let sources = channels
            .map(|(channel, &(_, rate))| signal.condition(channel, rate, self.options))
            .collect::<Result<Vec<_>, _>>()?;
        let sources: Vec<&dyn Source> = sources.iter().map(|source| &**source).collect();

        let mut found = Measured {
            is_annotated: annotations.is_some(),
            subject: recording.subject.clone(),
            notes: recording.notes.clone(),
            ..Measured::default()
        };
        if prepare.is_empty() && segments.is_none() && recording.pieces.len() == 1 {
            self.stream(&sources, &mut found)?;
        } else {
            self.cut(&recording, &sources, annotations.as_deref(), &mut found)?;
        }
        if is_flat(&recording) {
            return Err(dsp_core::Error::Flat.into());
        }
        match found.gaps.first() {
            _ if !found.rows.is_empty() => {}
            Some((_, cause)) => return Err(format!("no window could be measured: {cause}").into()),
            None if finds_beats && !found.is_annotated => {
                found.notes.push("no heartbeats were found, so it gives no rows".into())
            }
            None => {
                found.notes.push("no window fits within a wanted class, so it gives no rows".into())
            }
        }
        let first = &recording.channels[0];
        Ok(Measured { facts: Facts { seconds: first.seconds()?, rate: first.rate() }, ..found })
    }

    /// With nothing to clean or cut, a recording of any length needs little memory.
    fn stream(&self, sources: &[&dyn Source], found: &mut Measured) -> Result<(), dsp_core::Error> {
        match self.options.timeline {
            Some((seconds, step)) => {
                prepare::stream_windows(sources, seconds, step, &mut |span, signals| {
                    self.add(Segment { span, label: None, signals, context: Vec::new() }, found)
                })
            }
            None => self
                .values(Vec::new(), sources)
                .map(|values| found.rows.push(Row { span: None, label: None, values })),
        }
    }

    fn cut(
        &self,
        recording: &Recording,
        sources: &[&dyn Source],
        annotations: Option<&[Annotation]>,
        found: &mut Measured,
    ) -> Result<(), Cause> {
        let timeline = self.options.timeline.map(|(seconds, step)| {
            Segmenting::Windows(Windows { seconds, step: Some(step), ..Default::default() })
        });
        let (segments, is_whole) =
            (self.extraction.segments.as_ref().or(timeline.as_ref()), recording.pieces.len() == 1);
        let (mut classes, mut end) = (BTreeSet::new(), 0.0);
        for mut stretch in self.stretches(recording, sources)? {
            self.extraction.prepare.iter().try_for_each(|step| step.apply(&mut stretch))?;
            end = stretch.start + stretch.seconds();
            let context = match segments {
                Some(Segmenting::Windows(windows))
                    if is_whole && annotations.is_none() && end < windows.seconds =>
                {
                    windows.context(&stretch.signals)
                }
                Some(segments) => {
                    segments.cut(&stretch, annotations, &mut |segment| {
                        classes.extend(segment.label.clone());
                        self.add(segment, found);
                    })?;
                    continue;
                }
                None => Vec::new(),
            };
            match is_whole {
                true => found.rows.push(Row {
                    span: None,
                    label: None,
                    values: self.values(context, &stretch.signals)?,
                }),
                false => self.add(
                    Segment {
                        span: stretch.start..end,
                        label: None,
                        signals: stretch.signals,
                        context,
                    },
                    found,
                ),
            }
        }
        found.notes.extend(
            segments
                .zip(annotations)
                .into_iter()
                .flat_map(|(segments, all)| segments.losses(all, &classes, end)),
        );
        Ok(())
    }

    fn add(&self, Segment { span, label, signals, context }: Segment, found: &mut Measured) {
        if label.as_deref().is_none_or(|class| self.options.wants(class)) {
            match self.values(context, &signals) {
                Ok(values) => found.rows.push(Row { span: Some(span), label, values }),
                Err(cause) => found.gaps.push((span, cause.to_string())),
            }
        }
    }

    pub(crate) fn own_label(&self, entry: &Entry) -> OwnLabel {
        match &entry.label {
            _ if self.options.predicting => OwnLabel::Sought,
            Some(_) if entry.annotations.is_some() || signal_io::is_table_name(&entry.id) => {
                OwnLabel::None
            }
            Some(_) if self.layout == Layout::FolderPerClass => OwnLabel::Guessed,
            Some(_) => OwnLabel::Stated,
            None => OwnLabel::None,
        }
    }

    /// The annotations that place and label the segments, if any do.
    fn annotations(
        &self,
        entry: &Entry,
        recording: &mut Recording,
    ) -> Result<Option<Vec<Annotation>>, Cause> {
        let Some(segments) = &self.extraction.segments else { return Ok(None) };
        let all = match &entry.annotations {
            Some(file) => signal_io::read_annotations(file, &entry.bytes)
                .map_err(|cause| format!("{}: {cause}", file.name()))?,
            None => std::mem::take(&mut recording.annotations),
        };
        Ok(segments.uses(&all, self.own_label(entry), &mut recording.notes)?.then_some(all))
    }

    fn stretches(
        &self,
        recording: &Recording,
        sources: &[&dyn Source],
    ) -> Result<Vec<Stretch>, Cause> {
        let mut signals =
            sources.iter().map(|&source| Signal::collect(source)).collect::<Result<Vec<_>, _>>()?;
        let stretch = |piece: &Piece| Stretch {
            start: piece.start,
            names: self.channels.iter().map(|(name, _)| name.clone()).collect(),
            signals: signals
                .iter_mut()
                .map(|signal| signal.split_off((piece.offset * signal.rate()).round() as usize))
                .collect(),
        };
        let mut stretches: Vec<_> = recording.pieces.iter().rev().map(stretch).collect();
        stretches.reverse();
        Ok(stretches)
    }
}
