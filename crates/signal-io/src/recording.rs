//! A file of any format, as channels and annotations.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use dsp_core::{Annotation, Channel, Multichannel, Piece, merged_spans};

use crate::checked::checked;
use crate::missing::{self, Filled};
use crate::open::{OpenFile, open_audio};
use crate::sound::Sound;
use crate::{Bytes, Channels, Error, WallClock, annotation_file, audio, marks, spool};

/// Times this close are the same, in seconds.
const SLACK: f64 = 1e-6;
/// An annotation and a trigger with one text are the same event if they are this close, in seconds.
const SAME_EVENT: f64 = 0.02;

const GAP_NOTE: &str = "these annotations mark gaps, and are no classes";

/// An open recording.
#[derive(Debug, Clone)]
pub struct Recording {
    /// Its channels, to be read together. A file of annotations alone has none.
    pub samples: Multichannel,
    /// The same channels, each to be read on its own.
    pub channels: Vec<Channel>,
    /// Its own annotations, or the runs in its column of labels, or else its triggers' events. Those
    /// that mark a span as bad are not here, but among the `gap_marks`.
    pub annotations: Vec<Annotation>,
    /// Its triggers' events, if it has other annotations too.
    pub triggers: Vec<Annotation>,
    /// Its pieces: one, unless it has gaps. The first starts late if a container delays the sound.
    pub pieces: Vec<Piece>,
    /// For each channel, the seconds of stored samples that it lacks. `samples` repeats the last
    /// value there, and nothing should be measured on that.
    pub missing: Vec<Vec<Range<f64>>>,
    /// The annotations that mark a span as bad, or a splice.
    pub gap_marks: Vec<Annotation>,
    /// The seconds of stored samples that those mark as bad.
    bad: Vec<Range<f64>>,
    /// Its pieces without the splices that those mark.
    unmarked_pieces: Vec<Piece>,
    /// When it was recorded.
    pub clock: WallClock,
    /// Who was recorded, if it has a column that says so.
    pub subject: Option<String>,
    /// What was left out or assumed in reading it.
    pub notes: Vec<String>,
    is_verified: bool,
    is_audio: bool,
    are_annotations_triggers: bool,
}

impl Recording {
    /// Opens a recording. `rate` is used if the file states no rate. A short file is read at once.
    /// A fault late in a long file may come to light only when its samples are read.
    pub fn open(
        bytes: Arc<dyn Bytes>,
        channels: Channels<'_>,
        rate: Option<f64>,
    ) -> Result<Self, Error> {
        let file = match OpenFile::new(&bytes, rate)? {
            OpenFile::Audio(audio) => {
                let mut notes = Vec::new();
                let Sound { samples, pieces } = open_audio(&bytes, audio, channels, &mut notes)?;
                let pieces = pieces.map_or_else(|| audio::pieces(&bytes), Ok)?;
                return Ok(Self {
                    notes,
                    unmarked_pieces: pieces.clone(),
                    pieces,
                    is_audio: true,
                    ..Self::of(samples)
                });
            }
            OpenFile::Biosignal(file) => file,
        };
        let leads = channels.leads(&file.header)?;
        let contents = file.contents(&leads)?;
        let channels = file.describe(&leads);
        let mut source = contents.samples;
        let mut missing = vec![Vec::new(); channels.len()];
        if !contents.is_verified {
            missing = missing::find(&source, &channels)?;
            source = Arc::new(Filled(source));
        }
        let samples = checked(channels, source).held_if_short()?;
        let mut recording = Self {
            missing,
            clock: contents.clock,
            triggers: contents.triggers,
            unmarked_pieces: [vec![Piece::default()], contents.pieces].concat(),
            subject: contents.subject,
            notes: contents.notes,
            is_verified: samples.known_lengths().is_some_and(|lengths| !lengths.contains(&0)),
            ..Self::of(samples)
        };
        recording.set_annotations(contents.annotations);
        Ok(recording)
    }

    /// Takes its annotations from `file` in place of its own. The gaps that it marks itself remain, and
    /// so do its triggers if the file marks nothing but gaps.
    ///
    /// The file may be EDF+, a table, a list of sleep stages, a TextGrid, NSRR's XML, or in WFDB's
    /// format, as CHB-MIT's `.seizures` are.
    pub fn annotate(&mut self, file: &Arc<dyn Bytes>) -> Result<(), Error> {
        let rate = self.samples.channels().first().map_or(1.0, |first| first.rate);
        let target = annotation_file::Target { clock: &self.clock, seconds: self.end()?, rate };
        let annotations = annotation_file::read(file, target, &mut self.notes)?;
        if self.are_annotations_triggers {
            self.triggers = std::mem::take(&mut self.annotations);
        }
        self.set_annotations(annotations);
        // Such a file has usually been made from the triggers, and replaces them.
        self.triggers.clear();
        Ok(())
    }

    fn set_annotations(&mut self, mut annotations: Vec<Annotation>) {
        let gaps = marks::take_gaps(&mut annotations, self.is_audio);
        self.gap_marks.extend(gaps);
        self.apply_gap_marks();
        marks::make_stages_last(&mut annotations);
        self.are_annotations_triggers = annotations.is_empty();
        self.annotations =
            if annotations.is_empty() { std::mem::take(&mut self.triggers) } else { annotations };
    }

    /// A span's samples are bad. A mark with no duration is a splice, which starts a piece.
    fn apply_gap_marks(&mut self) {
        self.pieces.clone_from(&self.unmarked_pieces);
        self.bad.clear();
        self.notes.retain(|note| !note.starts_with(GAP_NOTE));
        if self.gap_marks.is_empty() {
            return;
        }
        let rate = self.samples.channels().iter().map(|channel| channel.rate).fold(0.0, f64::max);
        let length = self.samples.seconds().unwrap_or(f64::INFINITY);
        let stored =
            |time: f64| ((Piece::offset_of(&self.pieces, time) * rate).round() / rate).min(length);
        let mut spans = Vec::new();
        let mut splices = Vec::new();
        for gap in &self.gap_marks {
            let span = stored(gap.onset)
                ..stored(gap.onset + if marks::is_splice(gap) { 0.0 } else { gap.duration });
            if !span.is_empty() {
                spans.push(span);
            } else if 0.0 < span.start && span.start < length {
                splices.push(Piece {
                    start: Piece::time_of(&self.pieces, span.start),
                    offset: span.start,
                });
            }
        }
        self.bad = merged_spans(spans);
        self.pieces.extend(splices);
        self.pieces.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        self.pieces.dedup_by(|next, kept| (next.offset - kept.offset) * rate < 0.5);
        let texts = BTreeSet::from_iter(self.gap_marks.iter().map(|gap| &*gap.text));
        let texts = Vec::from_iter(texts.into_iter().take(5)).join(", ");
        self.notes.push(format!("{GAP_NOTE}: {texts}"));
    }

    /// Makes ordinary annotations of the marks of gaps whose texts `are_classes`, as the user has it.
    pub fn keep_as_classes(&mut self, are_classes: impl Fn(&str) -> bool) {
        let classes = Vec::from_iter(self.gap_marks.extract_if(.., |mark| are_classes(&mark.text)));
        if !classes.is_empty() {
            self.annotations.extend(classes);
            self.annotations.sort_by(|a, b| a.onset.total_cmp(&b.onset));
            self.apply_gap_marks();
        }
    }

    /// For each channel, the seconds of stored samples that it lacks or that are marked as bad.
    pub fn unusable(&self) -> Vec<Vec<Range<f64>>> {
        self.missing
            .iter()
            .map(|missing| merged_spans([&missing[..], &self.bad].concat()))
            .collect()
    }

    /// Its annotations together with its triggers' events, in time order.
    pub fn all_annotations(&self) -> Vec<Annotation> {
        let mut all = [&self.annotations[..], &self.triggers].concat();
        if !self.triggers.is_empty() {
            all.sort_by(|a, b| a.onset.total_cmp(&b.onset));
            // A recorder may save an event both ways.
            all.dedup_by(|next, kept| {
                next.text == kept.text && next.onset - kept.onset < SAME_EVENT
            });
        }
        all
    }

    /// The time at which it ends, which counts its gaps. Finding that may take a pass.
    pub fn end(&self) -> Result<f64, Error> {
        Ok(Piece::time_of(&self.pieces, self.samples.seconds()?))
    }

    /// Makes its times count every pause, so that they keep step with another device's.
    pub fn count_pauses(&mut self) {
        let delay_of = |piece: &Piece| self.clock.elapsed_at(piece.start) - piece.start;
        let delayed = |time: f64| {
            let begun = &self.pieces[..self.pieces.partition_point(|piece| piece.start <= time)];
            time + begun.last().map_or(0.0, delay_of)
        };
        for annotation in
            self.annotations.iter_mut().chain(&mut self.triggers).chain(&mut self.gap_marks)
        {
            let onset = delayed(annotation.onset);
            if annotation.duration > 0.0 {
                // One that ends just where a pause begins does not reach across it.
                let end = delayed(annotation.onset + annotation.duration - SLACK) + SLACK;
                annotation.duration = end - onset;
            }
            annotation.onset = onset;
        }
        let moved = |piece: &Piece| Piece { start: piece.start + delay_of(piece), ..*piece };
        self.pieces = self.pieces.iter().map(moved).collect();
        self.unmarked_pieces = self.unmarked_pieces.iter().map(moved).collect();
        self.clock = WallClock::starting(self.clock.start);
    }

    fn of(samples: Multichannel) -> Self {
        Self {
            channels: samples.split(),
            missing: vec![Vec::new(); samples.channels().len()],
            clock: WallClock::default(),
            triggers: Vec::new(),
            gap_marks: Vec::new(),
            bad: Vec::new(),
            unmarked_pieces: vec![Piece::default()],
            is_audio: false,
            are_annotations_triggers: false,
            samples,
            annotations: Vec::new(),
            pieces: vec![Piece::default()],
            subject: None,
            notes: Vec::new(),
            is_verified: false,
        }
    }

    /// The same recording, made so that reading a part of it costs only that part. Long audio is
    /// decoded into a temporary file for that.
    pub fn for_many_parts(mut self, is_packed: bool) -> Result<Self, Error> {
        if !self.samples.is_held() && (is_packed || self.samples.known_lengths().is_none()) {
            self.samples = spool::spooled(&self.samples)?;
            self.channels = self.samples.split();
        }
        Ok(self)
    }

    /// What was recorded within `seconds`. Its times, and its annotations', stay as they are.
    pub fn part(&self, seconds: Range<f64>) -> Result<Self, Error> {
        let [from, to] =
            [seconds.start, seconds.end].map(|time| Piece::offset_of(&self.pieces, time));
        let first = Piece { start: Piece::time_of(&self.pieces, from), offset: 0.0 };
        let later = self.pieces.iter().filter(|piece| from < piece.offset && piece.offset < to);
        let later = later.map(|&piece| Piece { offset: piece.offset - from, ..piece });
        let within = |spans: &Vec<Range<f64>>| {
            let clipped =
                spans.iter().map(|span| span.start.max(from) - from..span.end.min(to) - from);
            clipped.filter(|span| !span.is_empty()).collect()
        };
        let touches = |annotation: &&Annotation| {
            annotation.onset < seconds.end
                && annotation.onset + annotation.duration >= seconds.start
        };
        let pieces = Vec::from_iter([first].into_iter().chain(later));
        Ok(Self {
            annotations: self.annotations.iter().filter(touches).cloned().collect(),
            unmarked_pieces: pieces.clone(),
            pieces,
            bad: within(&self.bad),
            gap_marks: self.gap_marks.iter().filter(touches).cloned().collect(),
            missing: self.missing.iter().map(within).collect(),
            clock: self.clock.clone(),
            triggers: self.triggers.iter().filter(touches).cloned().collect(),
            is_audio: self.is_audio,
            are_annotations_triggers: self.are_annotations_triggers,
            subject: self.subject.clone(),
            notes: self.notes.clone(),
            ..Self::of(self.samples.part(from..to)?)
        })
    }

    /// Fails if any sample cannot be read. That takes a pass, unless the format rules it out.
    pub fn verify(&self) -> Result<(), Error> {
        if !self.is_verified {
            self.samples.for_each_block(|_| {})?;
        }
        Ok(())
    }
}
