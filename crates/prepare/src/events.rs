use dsp_core::{Annotation, Signal, Source};
use serde::{Deserialize, Serialize};

use crate::beats::Energy;
use crate::rhythm::{self, Rhythm};
use crate::template::{self, Template};
use crate::{Error, LabelMap, Segment, Stretch};

/// WFDB's symbols for beats.
const BEATS: &str = "NLRBAaJSVrFejnE/fQ?";
/// The template is the median of at most this many evenly spaced events.
const TEMPLATE_EVENTS: usize = 500;

/// What windows are placed around.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Anchor {
    /// The onset of each annotation that has a class.
    Annotations,
    /// The R peak of each annotated beat in the first channel. With no annotations, beats are detected.
    Beats,
}

/// A window around each event. Past the end of the samples, the last one is repeated.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Events {
    /// What the events are.
    pub around: Anchor,
    /// Seconds before each.
    pub before: f64,
    /// Seconds after each.
    pub after: f64,
    /// Which annotations are which class.
    pub labels: LabelMap,
    /// Whether to describe the intervals to the neighbouring events.
    pub rhythm: bool,
    /// Whether to compare each event with the median of its own recording's. No label is used.
    pub template: bool,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            around: Anchor::Annotations,
            before: 0.25,
            after: 0.45,
            labels: LabelMap::default(),
            rhythm: false,
            template: false,
        }
    }
}

/// An event's time within the stretch as given, its time as aligned, and its class.
type Event<'a> = (f64, f64, Option<&'a str>);

impl Events {
    pub(crate) fn context(&self, channels: &[String]) -> Vec<String> {
        let intervals =
            rhythm::COLUMNS.iter().filter(|_| self.rhythm).map(|name| format!("rr.{name}"));
        let compared = channels.iter().filter(|_| self.template);
        intervals
            .chain(compared.flat_map(|channel| {
                template::COLUMNS.map(|name| format!("{channel}.likeness.{name}"))
            }))
            .collect()
    }

    pub(crate) fn is_marked_by(&self, text: &str) -> bool {
        let (is_beat, has_class) =
            (text.len() == 1 && BEATS.contains(text), self.labels.class(text).is_some());
        match self.around {
            Anchor::Beats => is_beat || has_class && !self.labels.0.is_empty(),
            Anchor::Annotations => has_class,
        }
    }

    fn find<'a>(
        &'a self,
        stretch: &Stretch,
        annotations: Option<&'a [Annotation]>,
    ) -> Result<Vec<Event<'a>>, Error> {
        let seconds = stretch.seconds();
        let marked = annotations.unwrap_or_default().iter().filter_map(
            |Annotation { onset, text, .. }| {
                let (time, class) = (onset - stretch.start, self.labels.class(text));
                (self.is_marked_by(text) && (0.0..seconds).contains(&time))
                    .then_some((time, time, class))
            },
        );
        let mut events: Vec<_> = marked.collect();
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(ecg) = stretch.signals.first().filter(|_| self.around == Anchor::Beats) {
            let (energy, rate) = (Energy::of(ecg)?, ecg.rate());
            events.iter_mut().for_each(|event| {
                event.1 = energy.peak_near((event.0 * rate) as usize) as f64 / rate
            });
            if annotations.is_none() {
                events.extend(
                    energy
                        .peaks()
                        .into_iter()
                        .map(|peak| (peak as f64 / rate, peak as f64 / rate, None)),
                );
            }
        }
        Ok(events)
    }

    fn excerpt(&self, signal: &Signal, time: f64) -> Vec<f64> {
        let (samples, rate) = (signal.samples(), signal.rate());
        let first = (time * rate).round() as isize - (self.before * rate).round() as isize;
        let count = ((self.before + self.after) * rate).round() as isize;
        (first..first + count)
            .map(|n| samples[n.clamp(0, samples.len() as isize - 1) as usize])
            .collect()
    }

    pub(crate) fn cut(
        &self,
        stretch: &Stretch,
        annotations: Option<&[Annotation]>,
        visit: &mut dyn FnMut(Segment),
    ) -> Result<(), Error> {
        let length = self.before + self.after;
        let valid = length > 0.0 && self.before.abs().max(self.after.abs()) <= 3600.0;
        dsp_core::Error::require(
            valid,
            "before + after",
            length,
            "above 0, with each at most an hour",
        )?;
        let events = self.find(stretch, annotations)?;
        let rhythm = Rhythm::new(&events.iter().map(|event| event.1).collect::<Vec<_>>());
        let mut typical: Vec<f64> =
            (0..events.len()).filter(|&i| rhythm.is_on_time(i)).map(|i| events[i].1).collect();
        typical = typical
            .iter()
            .copied()
            .step_by(typical.len().div_ceil(TEMPLATE_EVENTS).max(1))
            .collect();
        let template = |signal: &Signal| {
            Template::new(
                &Vec::from_iter(typical.iter().map(|&time| self.excerpt(signal, time))),
                self.before,
                signal.rate(),
            )
        };
        let templates: Vec<_> =
            stretch.signals.iter().filter(|_| self.template).map(template).collect();

        for (index, &(given, time, class)) in events.iter().enumerate() {
            let mut shapes: Vec<(Vec<f64>, f64)> =
                stretch.signals.iter().map(|s| (self.excerpt(s, time), s.rate())).collect();
            let mut context = if self.rhythm { rhythm.values(index).to_vec() } else { Vec::new() };
            for (channel, (signal, template)) in stretch.signals.iter().zip(&templates).enumerate()
            {
                let own = &shapes[channel].0;
                let [previous, next] = [index.saturating_sub(1), (index + 1).min(events.len() - 1)]
                    .map(|i| self.excerpt(signal, events[i].1));
                context.extend(template.compare(own, [&previous, &next]));
                shapes.push((template.residual(own), signal.rate()));
            }
            let signals = shapes
                .into_iter()
                .map(|(samples, rate)| Signal::new(samples, rate))
                .collect::<Result<_, _>>()?;
            let moment = stretch.start + given;
            visit(Segment {
                span: moment - self.before..moment + self.after,
                label: class.map(String::from),
                signals,
                context,
            });
        }
        Ok(())
    }
}
