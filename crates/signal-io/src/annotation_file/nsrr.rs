//! Sleep stages and events as XML, in the National Sleep Research Resource's form and in
//! Compumedics Profusion's, which it also publishes.

use std::collections::HashMap;

use dsp_core::Annotation;
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::Error;
use crate::decimal::number;
use crate::marks::USUAL_EPOCH;

/// What Profusion's codes for stages mean, from 0. Any other code is an epoch that was not scored.
const STAGE_CODES: [&str; 6] =
    ["Wake", "Stage 1 sleep", "Stage 2 sleep", "Stage 3 sleep", "Stage 4 sleep", "REM sleep"];
/// This is listed as an event, and lasts all night.
const WHOLE_NIGHT: &str = "Recording Start Time";

pub(super) fn read(text: &str) -> Result<Vec<Annotation>, Error> {
    let mut reader = Reader::from_str(text);
    let mut night = Night::default();
    let mut content = String::new();
    let mut depth = 0usize;
    loop {
        match reader.read_event().map_err(Error::malformed)? {
            Event::Start(element) => {
                if depth == 0 {
                    check_root(element.local_name().as_ref())?;
                }
                depth += 1;
                content.clear();
            }
            Event::Text(text) => content += &text.decode().map_err(Error::malformed)?,
            Event::CData(text) => content += &text.decode().map_err(Error::malformed)?,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.decode().map_err(Error::malformed)?);
                content += &quick_xml::escape::unescape(&reference).map_err(Error::malformed)?;
            }
            Event::End(element) => {
                night.close(&delimited::text_of(element.local_name().as_ref()), content.trim())?;
                content.clear();
                depth = depth.saturating_sub(1);
                if depth == 0 {
                    return Ok(night.finish());
                }
            }
            Event::Eof => return Err(Error::CutOff),
            _ => {}
        }
    }
}

fn check_root(name: &[u8]) -> Result<(), Error> {
    if name == b"PSGAnnotation" || name == b"CMPStudyConfig" {
        return Ok(());
    }
    let advice = "export the annotations as text or EDF+";
    Err(Error::Foreign { format: "XML other than NSRR's or Profusion's", advice })
}

/// What has been read so far.
#[derive(Default)]
struct Night {
    events: Vec<Annotation>,
    /// The fields of the event that is being read.
    fields: HashMap<&'static str, String>,
    epoch_seconds: Option<f64>,
    /// Profusion's stage for each epoch.
    stages: Vec<&'static str>,
}

impl Night {
    /// Takes an element that has ended, and the text within it.
    fn close(&mut self, element: &str, content: &str) -> Result<(), Error> {
        let field = match element {
            "EventConcept" | "Name" => "text",
            "Start" => "start",
            "Duration" => "duration",
            "ScoredEvent" => return self.add_event(),
            "EpochLength" => {
                self.epoch_seconds = Some(seconds(content)?);
                return Ok(());
            }
            "SleepStage" => {
                let known = content.parse().ok().and_then(|code: usize| STAGE_CODES.get(code));
                self.stages.push(known.unwrap_or(&"Unscored"));
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.fields.insert(field, content.into());
        Ok(())
    }

    fn add_event(&mut self) -> Result<(), Error> {
        let fields = std::mem::take(&mut self.fields);
        let field = |name: &str| fields.get(name).map_or("", String::as_str);
        // A concept is followed by the laboratory's own word for it, as in `Wake|0`.
        let text = field("text").split('|').next().unwrap_or_default().trim();
        if text != WHOLE_NIGHT && !text.is_empty() {
            let duration =
                if field("duration").is_empty() { 0.0 } else { seconds(field("duration"))? };
            self.events.push(Annotation {
                onset: seconds(field("start"))?,
                duration,
                text: text.into(),
            });
        }
        Ok(())
    }

    fn finish(mut self) -> Vec<Annotation> {
        let duration = self.epoch_seconds.unwrap_or(USUAL_EPOCH);
        for (epoch, stage) in self.stages.into_iter().enumerate() {
            self.events.push(Annotation {
                onset: epoch as f64 * duration,
                duration,
                text: stage.into(),
            });
        }
        self.events.sort_by(|a, b| a.onset.total_cmp(&b.onset));
        self.events
    }
}

fn seconds(text: &str) -> Result<f64, Error> {
    let seconds = number(text).filter(|seconds| seconds.abs() < 1e15);
    seconds.ok_or_else(|| {
        Error::malformed(format!("an event has `{text:.40}` where its time belongs"))
    })
}
