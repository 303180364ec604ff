use std::ops::Range;

use dsp_core::{Annotation, Signal, Source};
use serde::{Deserialize, Serialize};

use crate::{Error, LabelMap, Segment, Stretch, balance};

/// Times this close are the same, in seconds.
const SLACK: f64 = 1e-6;

/// Where windows take their labels from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelSource {
    /// A column of labels or a file of annotations; else the recording's own label; else its own annotations.
    Auto,
    /// Annotations, always.
    Annotations,
    /// The recording's own label, always.
    Recording,
}

/// Windows of one length. Each lies wholly within one class's annotations, and touches no other's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Windows {
    /// Their length. A whole recording that is shorter, with no annotations, is one window.
    pub seconds: f64,
    /// The time from one to the next. If unset, their length.
    pub step: Option<f64>,
    /// Where their labels come from.
    pub label_from: LabelSource,
    /// Which annotations are which class.
    pub labels: LabelMap,
    /// The class of the time that no class's annotation covers. If unset, that time is left out.
    pub background: Option<String>,
    /// Whether to compare the channels' levels with each other.
    pub balance: bool,
}

impl Default for Windows {
    fn default() -> Self {
        Self {
            seconds: 1.0,
            step: None,
            label_from: LabelSource::Auto,
            labels: LabelMap::default(),
            background: None,
            balance: false,
        }
    }
}

impl Windows {
    /// The values of [`Segmenting::context`](crate::Segmenting::context) for one window.
    pub fn context(&self, signals: &[Signal]) -> Vec<f64> {
        if self.balance { balance::values(signals) } else { Vec::new() }
    }

    /// Whether two classes share more than a hundredth of a window's length, before `end`.
    pub(crate) fn overlap(&self, annotations: &[Annotation], end: f64) -> bool {
        let marked = Self { background: Some(String::new()), ..self.clone() };
        let clear: f64 =
            marked.runs(annotations, &(0.0..end)).iter().map(|(run, _)| run.end - run.start).sum();
        end - clear > self.seconds / 100.0
    }

    pub(crate) fn cut(
        &self,
        stretch: &Stretch,
        annotations: Option<&[Annotation]>,
        visit: &mut dyn FnMut(Segment),
    ) -> Result<(), Error> {
        let (step, whole) =
            (self.step.unwrap_or(self.seconds), stretch.start..stretch.start + stretch.seconds());
        let sample = stretch.signals.iter().map(|signal| signal.rate().recip()).fold(0.0, f64::max);
        for (name, value) in [("seconds", self.seconds), ("step", step)] {
            dsp_core::Error::require(
                value >= sample && value.is_finite(),
                name,
                value,
                format_args!("at least one sample, {sample} s"),
            )?;
        }
        let runs =
            annotations.map_or_else(|| vec![(whole.clone(), None)], |all| self.runs(all, &whole));
        for (run, label) in runs {
            let starts = (0u32..).map(|index| run.start + f64::from(index) * step);
            for start in starts.take_while(|start| start + self.seconds <= run.end + SLACK) {
                let excerpt = |signal: &Signal| {
                    let length = ((self.seconds * signal.rate() + SLACK) as usize)
                        .min(signal.samples().len());
                    let first = (((start - stretch.start) * signal.rate()).round() as usize)
                        .min(signal.samples().len() - length);
                    Signal::new(signal.samples()[first..first + length].to_vec(), signal.rate())
                };
                let signals = stretch.signals.iter().map(excerpt).collect::<Result<Vec<_>, _>>()?;
                visit(Segment {
                    span: start..start + self.seconds,
                    label: label.map(String::from),
                    context: self.context(&signals),
                    signals,
                });
            }
        }
        Ok(())
    }

    /// The longest spans within `whole` that have exactly one class.
    fn runs<'a>(
        &'a self,
        annotations: &'a [Annotation],
        whole: &Range<f64>,
    ) -> Vec<(Range<f64>, Option<&'a str>)> {
        let classed = annotations
            .iter()
            .filter(|a| a.duration > 0.0)
            .filter_map(|a| Some((a, self.labels.class(&a.text)?)));
        let mut edges: Vec<_> = classed
            .flat_map(|(a, class)| [(a.onset, class, 1), (a.onset + a.duration, class, -1)])
            .collect();
        edges.push((whole.end, "", 0));
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut runs, mut open, mut from) =
            (Vec::<(Range<f64>, Option<&str>)>::new(), Vec::<&str>::new(), whole.start);
        for (time, class, change) in edges {
            let to = time.min(whole.end);
            if to > from + SLACK {
                let only = open
                    .first()
                    .copied()
                    .or(self.background.as_deref())
                    .filter(|&first| open.iter().all(|&other| other == first));
                match runs.last_mut() {
                    Some((run, last)) if *last == only => run.end = to,
                    _ => runs.push((from..to, only)),
                }
                from = to;
            }
            match open.iter().position(|&own| own == class).filter(|_| change < 0) {
                Some(position) => _ = open.swap_remove(position),
                None => open.extend((change > 0).then_some(class)),
            }
        }
        runs.retain(|(_, class)| class.is_some());
        runs
    }
}
