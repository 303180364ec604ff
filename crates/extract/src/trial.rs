//! Measuring a recording that is one trial, with a recipe that cuts around cues.

use dsp_core::{Annotation, Error as SignalError, SegmentExtractor};
use prepare::{
    Error, Events, Handling, LabelMap, LabelSource, Measured, OwnLabel, Plan, Recorded, Segmenting,
};
use recipe::FeatureSet;

/// A window may overrun its trial by this many samples, which is rounding.
const SLACK_SAMPLES: f64 = 1.5;

/// A recording that is a single trial.
pub(crate) struct Trial<'a> {
    pub(crate) recorded: Recorded<'a>,
    /// The seconds from its start to its cue.
    pub(crate) cue: f64,
    /// Whether its file says that it is an epoch.
    pub(crate) is_epoch: bool,
    /// Its own label, if it has one.
    pub(crate) label: Option<&'a str>,
}

impl Trial<'_> {
    /// Gives one row, which has the recording's own id and label. `plan` cuts around these `events`.
    pub(crate) fn measure(
        &self,
        (plan, events, features): (&Plan, &Events, &[FeatureSet]),
        extractor: &dyn SegmentExtractor,
        handling: &Handling<'_>,
    ) -> Result<Measured, Error> {
        let mut notes = Vec::new();
        let classes = &events.labels;
        if !self.is_epoch {
            notes.push(
                "it is short and has no cues, so it is taken as one trial that starts at its cue"
                    .into(),
            );
        }
        let events = self.within_trial(events, features, plan.channels.rate, &mut notes)?;
        let onset = self.recorded.pieces.first().map_or(0.0, |first| first.start) + self.cue;
        // An epoch may start after its cue, and only a cue within the recording counts.
        let (onset, shift) = (onset - events.before, events.before);
        let events = Events {
            before: 0.0,
            after: events.after + shift,
            labels: LabelMap::default(),
            label_from: LabelSource::Recording,
            ..events
        };
        let plan = Plan { cutting: Some(Segmenting::Events(events)).into(), ..plan.clone() };
        let annotations = &[Annotation { onset, duration: 0.0, text: "trial".into() }];
        let mut measured =
            match plan.measure(&Recorded { annotations, ..self.recorded }, extractor, handling) {
                // A trial that is rejected is left out as a window is, and is no fault of its file.
                Err(Error::NoWindow(cause)) => {
                    let mut rejected = Measured::default();
                    rejected.unmeasured.push((
                        onset..onset + plan.cutting.segments().map_or(0.0, Segmenting::seconds),
                        cause,
                    ));
                    rejected
                }
                outcome => outcome?,
            };
        // A stated label is read as a cue's text would be.
        let text = self
            .label
            .filter(|_| self.recorded.own_label == OwnLabel::Stated && !classes.0.is_empty());
        measured.is_annotated = text.is_some();
        if let Some(text) = text.filter(|text| classes.class(text).is_none()) {
            notes.push(format!("its trials of `{text}` are in no class, and give no rows"));
            measured.rows.clear();
        }
        for row in &mut measured.rows {
            row.label = text.and_then(|text| classes.class(text)).map(String::from);
            row.span = None;
            row.time = None;
            row.cue = None;
        }
        measured.notes.append(&mut notes);
        Ok(measured)
    }

    /// `events`, with a window that the trial has. Only features that mean the same at any length allow a shorter one.
    fn within_trial(
        &self,
        events: &Events,
        features: &[FeatureSet],
        rate: f64,
        notes: &mut Vec<String>,
    ) -> Result<Events, Error> {
        let (first, last) = (0.0 - self.cue, self.recorded.samples.seconds()? - self.cue);
        let within = Events {
            before: events.before.min(-first),
            after: events.after.min(last),
            ..events.clone()
        };
        let [asked, left] = [events, &within].map(|window| window.before + window.after);
        if asked - left > SLACK_SAMPLES / rate {
            let is_aligned = features
                .iter()
                .any(|set| matches!(set, FeatureSet::Shape(_) | FeatureSet::Samples(_)));
            let window = format!("{} to {} s after the cue", 0.0 - events.before, events.after);
            let allowed = format_args!(
                "within the trial, from {first:.3} to {last:.3} s; set `before` and `after` under [segments]"
            );
            SignalError::require(
                !is_aligned && 3.0 * left >= asked,
                "the window",
                &window,
                allowed,
            )?;
            notes.push(format!("the recipe's window, {window}, is cut to what the trial has; set `before` and `after` to match"));
            return Ok(within);
        }
        Ok(Events {
            before: within.before,
            after: events.after + events.before - within.before,
            ..within
        })
    }
}
