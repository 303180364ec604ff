//! A live signal to decisions.

use std::collections::BTreeMap;

use dsp_core::{ChannelInfo, Header};
use extract::{Fault, Featuriser, LiveTriggers, Options, StreamChannels};
use learn_core::{Code, Finding, RowKey, Skipped};
use model::{LiveRow, Running};
use prepare::{Delay, Live, Measured, Plan};
use recipe::FeatureSet;
use reduce::Normalise;

use crate::error::Error;
use crate::predictor::{Predicted, Predictor};
use crate::trained_model::Model;

/// What ids and notes call a live signal.
const NAME: &str = "stream";

/// Is pushed samples, and gives each decision as soon as it can be made. The decisions do not depend on
/// the sizes of the pieces.
///
/// ```no_run
/// let model = pipeline::Model::load("gestures.json".as_ref())?;
/// let mut stream = model.stream(1000.0)?;
/// # let blocks: Vec<Vec<f32>> = Vec::new();
/// for block in blocks {
///     let decisions = stream.push(&block)?.decisions;
///     for row in &decisions.rows {
///         println!("{} {}", row.id, decisions.classes[row.class]);
///     }
/// }
/// let last = stream.finish()?;
/// # Ok::<(), pipeline::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream {
    unpacker: StreamChannels,
    triggers: LiveTriggers,
    live: Live,
    running: Running,
    delay: Delay,
}

fn in_stream(cause: impl Into<Fault>) -> Error {
    Error::Stream(cause.into())
}

impl Model {
    /// Opens a stream whose frames hold this model's channels in order, or one channel of audio.
    /// [`Predictor::stream`] takes any channels.
    pub fn stream(&self, rate: f64) -> Result<Stream, Error> {
        let planned = &self.measured_by()?.lead().plan.channels;
        let at_rate = |channel: ChannelInfo| ChannelInfo { rate, ..channel };
        let channels = planned.named_channels().into_iter().map(at_rate).collect();
        let header = Header { channels, is_audio: planned.is_mix, ..Header::default() };
        Predictor::new(self).stream(&header, &Options::default())
    }
}

impl Predictor<'_> {
    /// How long each live decision waits for more signal, at the model's own rate. Fails if the model
    /// cannot run live.
    pub fn delay(&self) -> Result<Delay, Error> {
        let plan = self.live_plan()?;
        self.delay_at(&plan, plan.channels.rate)
    }

    /// Opens a stream whose frames hold the channels of `header`. A model with no segments classifies
    /// utterances if it is one of speech, and otherwise a timeline's windows.
    pub fn stream(&self, header: &Header, options: &Options) -> Result<Stream, Error> {
        let plan = self.live_plan()?;
        if options.speakers.are_told() {
            return Err(Error::Conflict("a live signal", "turns or voices"));
        }
        if options.resample.is_some_and(|asked| asked != plan.channels.rate) {
            return Err(extract::Error::FixedRate(plan.channels.rate).into());
        }
        let featuriser = Featuriser::like(&self.model.recipe, self.model.measured_by()?)?;
        let unpacker =
            extract::unpacker_for(header, &plan.channels, &options.channels).map_err(in_stream)?;
        let rate = header.channels[0].rate;
        let delay = self.delay_at(&plan, rate)?;
        let may_upsample = options.allow_upsample || self.model.recipe.has_heard_band_of(rate);
        let live = plan
            .live(unpacker.channels(), featuriser.lead_extractors(), may_upsample)
            .map_err(in_stream)?;
        let running = Running::new(
            self.model.trained.clone(),
            featuriser.columns(),
            &options.classes,
            delay.step.is_some(),
        )?
        .abstaining(self.request.abstain)
        .explaining(self.request.explain.then(|| self.model.channel_names()))
        .averaging(self.request.average)?;
        Ok(Stream {
            triggers: extract::triggers_for(header, &options.channels),
            unpacker,
            live,
            running,
            delay,
        })
    }

    fn delay_at(&self, plan: &Plan, rate: f64) -> Result<Delay, Error> {
        let mut delay = plan.delay(rate)?;
        delay.seconds += self.model.trained.lag_in_windows() as f64 * delay.step.unwrap_or(0.0);
        Ok(delay)
    }

    /// The model's plan, with a cutting that needs no end of the recording.
    fn live_plan(&self) -> Result<Plan, Error> {
        self.request.check(true)?;
        let refusal = |step, need| Err(prepare::Error::NotLive { step, need }.into());
        let [only] = self.model.measured_by()?.modalities() else {
            return refusal("the fusion of `modalities`", "a recording of each");
        };
        if self.model.recipe.normalise == Normalise::PerSpeaker {
            return refusal("`normalise = \"per-speaker\"`", "all of a speaker's recordings");
        }
        if only.plan.cutting.cues().is_some() && only.features.iter().any(FeatureSet::needs_events)
        {
            return refusal("a set that compares cues", "all the cues of a recording");
        }
        let cutting = match self.request.cutting_for(self.model)? {
            Some(asked) => Some(asked.cutting),
            None => self.request.timeline_for(self.model)?,
        };
        Ok(Plan { cutting: cutting.unwrap_or(only.plan.cutting.clone()), ..only.plan.clone() })
    }
}

impl Stream {
    /// How long each decision waits for more signal.
    pub fn delay(&self) -> Delay {
        self.delay
    }

    /// Takes any number of whole frames, each with a sample for every channel, and gives what is new.
    /// Audio has its full scale at ±1, and NaN marks a missing sample.
    pub fn push(&mut self, frames: &[impl Copy + Into<f64>]) -> Result<Predicted, Error> {
        let frames = Vec::from_iter(frames.iter().map(|&sample| sample.into()));
        let mut notes = Vec::new();
        let block = self.unpacker.unpack(&frames, &mut notes).map_err(in_stream)?;
        for cue in self.triggers.follow(&frames) {
            self.live.cue(cue.onset, &cue.text).map_err(in_stream)?;
        }
        let mut measured = self.live.push(block).map_err(in_stream)?;
        measured.notes.append(&mut notes);
        decide(&mut self.running, measured)
    }

    /// Passes over `seconds` for which no samples came, as when a device drops a buffer.
    pub fn skip(&mut self, seconds: f64) -> Result<Predicted, Error> {
        let measured = self.live.skip(seconds).map_err(in_stream)?;
        self.triggers.skip(seconds);
        decide(&mut self.running, measured)
    }

    /// The time of the next frame, in seconds from the first.
    pub fn seconds(&self) -> f64 {
        self.triggers.seconds()
    }

    /// Takes a cue at this many [`seconds`](Self::seconds), up to ten ago or yet to come, and gives what is new.
    pub fn cue(&mut self, seconds: f64, text: &str) -> Result<Predicted, Error> {
        self.live.cue(seconds, text).map_err(in_stream)?;
        self.push(&[0.0; 0])
    }

    /// Gives the decisions that were waiting for more signal.
    pub fn finish(mut self) -> Result<Predicted, Error> {
        let mut predicted = decide(&mut self.running, self.live.finish().map_err(in_stream)?)?;
        predicted.decisions.rows.extend(self.running.finish(&mut predicted.findings)?.rows);
        Ok(predicted)
    }
}

fn decide(running: &mut Running, measured: Measured) -> Result<Predicted, Error> {
    let key = |span| RowKey { span, ..RowKey::new(NAME) };
    let noted = |note: &String| Finding::new(Code::Recording, format!("{NAME}: {note}."));
    let mut findings = Vec::from_iter(measured.notes.iter().map(noted));
    let live_row = |row: prepare::Row| LiveRow {
        key: key(row.span),
        time: row.time,
        cue: row.cue,
        values: row.values,
    };
    let decisions = running.push(measured.rows.into_iter().map(live_row), &mut findings)?;
    if let Some(cause) = running.other_unit(measured.outline.map(|outline| outline.level))? {
        return Err(Error::OtherUnit(vec![Skipped { id: NAME.into(), cause }]));
    }
    let skipped = |(span, cause)| Skipped { id: key(Some(span)).id(), cause };
    let skipped = measured.unmeasured.into_iter().map(skipped).collect();
    Ok(Predicted { decisions, findings, skipped, recordings: BTreeMap::new(), windows: None })
}
