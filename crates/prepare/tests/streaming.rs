//! A recording that comes in blocks gives what it gives when it is held whole.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dsp_core::{BlockReader, BlockSource, Error};
use prepare::{
    Anchor, Annotation, ChannelInfo, ChannelPlan, Cleaning, Events, FilterSettings, IcaSettings,
    LabelledSegment, Multichannel, NotchSettings, Piece, Plan, Segmenting, Windows,
};

const RATE: f64 = 200.0;
const LENGTH: usize = 90_000;

/// Pulses, a slow wave and a sawtooth, mixed otherwise in each channel.
fn sample(channel: usize, n: usize) -> f64 {
    let time = n as f64 / RATE;
    let pulse = (-((time % 0.83 - 0.4) / 0.015).powi(2)).exp() * (1.0 + 0.1 * time.sin());
    let sources = [pulse, 0.2 * (0.9 * time).sin() + time / 400.0, 0.05 * (time * 7.3).fract()];
    (0..3).map(|source| sources[source] / (1 + (channel + source) % 3) as f64).sum()
}

fn channels(rate: f64) -> Vec<ChannelInfo> {
    ["a", "b", "c"].map(|name| ChannelInfo::new(name, rate)).to_vec()
}

/// It does not tell its length, so it is never held. Each channel comes in blocks of another size.
#[derive(Default)]
struct Device {
    furthest: AtomicUsize,
}

struct Pass {
    device: Arc<Device>,
    channels: Vec<usize>,
    blocks: usize,
}

impl BlockSource for Device {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        Ok(Box::new(Pass { device: self, channels: channels.to_vec(), blocks: 0 }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        None
    }
}

impl BlockReader for Pass {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        let mut has_more = false;
        for (&channel, out) in self.channels.iter().zip(out) {
            let size = 331 + channel;
            let block = self.blocks * size..LENGTH.min((self.blocks + 1) * size);
            has_more |= !block.is_empty();
            self.device.furthest.fetch_max(block.end, Ordering::Relaxed);
            out.extend(block.map(|n| sample(channel, n)));
        }
        self.blocks += 1;
        Ok(has_more)
    }
}

fn plan(cleaning: Vec<Cleaning>, segmenting: Segmenting) -> Plan {
    let channels =
        ChannelPlan { is_mix: false, channels: channels(125.0), rate: 125.0, pre_emphasis: 0.1 };
    Plan {
        channels,
        cleaning,
        cutting: prepare::Cutting::Segments(segmenting),
        context: Vec::new(),
    }
}

fn band_pass() -> Cleaning {
    Cleaning::Filter(FilterSettings { low: Some(0.7), high: Some(35.0), order: 2 })
}

fn flattened(segment: &LabelledSegment) -> Vec<f64> {
    let signals = segment.samples.signals().unwrap();
    let samples = signals.iter().flat_map(|signal| signal.samples().iter().copied());
    [segment.span.start, segment.span.end].into_iter().chain(samples).collect()
}

#[test]
fn every_step_and_both_kinds_of_segment_agree() {
    let whole = (0..3).map(|channel| (0..LENGTH).map(|n| sample(channel, n)).collect()).collect();
    let held = Multichannel::held(channels(RATE), whole).unwrap();
    let streamed = Multichannel::streamed(channels(RATE), Arc::new(Device::default()));
    let pieces = [Piece::default(), Piece { start: 500.0, offset: 100.0 }];
    let note = |onset, duration, text: &str| Annotation { onset, duration, text: text.into() };
    let spans = [note(3.3, 60.0, "early"), note(700.1, 900.0, "late")];
    let beats: Vec<_> =
        (0..1000).map(|beat| note(0.41 + 0.83 * f64::from(beat), 0.0, "N")).collect();

    let windows =
        Segmenting::Windows(Windows { seconds: 4.0, step: Some(2.7), ..Windows::default() });
    let events =
        Segmenting::Events(Events { around: Anchor::Beats, template: true, ..Events::default() });
    let ica = Cleaning::Ica(IcaSettings { reference: "c".into(), ..IcaSettings::default() });
    let parts = Piece::parts(&pieces, &[]);
    let cases = [
        (
            plan(
                vec![Cleaning::Detrend {}, Cleaning::Notch(NotchSettings::default())],
                windows.clone(),
            ),
            None,
        ),
        (plan(vec![band_pass(), ica], windows), Some(&spans[..])),
        (plan(vec![band_pass(), Cleaning::Normalise {}], events.clone()), None),
        (plan(vec![], events), Some(&beats[..])),
    ];
    for (plan, annotations) in cases {
        let [expected, actual] = [&held, &streamed].map(|samples| {
            let segments = plan.segments(samples, &parts, annotations);
            Vec::from_iter(segments.map(|segment| flattened(&segment.unwrap())))
        });
        assert!(expected.len() > 70, "{plan:?}");
        tests::assert_close("segments", actual.concat(), expected.concat(), 1e-9);
    }
}

#[test]
fn a_filtered_window_comes_before_the_rest_is_read() {
    let device = Arc::new(Device::default());
    let samples = Multichannel::streamed(channels(RATE), device.clone());
    let plan = plan(vec![band_pass()], Segmenting::Windows(Windows::default()));
    let pieces = [Piece::default()];
    let parts = Piece::parts(&pieces, &[]);
    let first = plan.segments(&samples, &parts, None).next().unwrap().unwrap();
    assert_eq!(first.span, 0.0..1.0);
    assert!(device.furthest.load(Ordering::Relaxed) < LENGTH / 5);
}
