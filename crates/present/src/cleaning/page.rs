//! The report of a cleaning: the signal before and after, and each independent component.

use dsp_core::{
    ChannelInfo, Error as SignalError, Framing, Multichannel, Piece, Signal, Source, Welch, Window,
};
use extract::Cleaned;
use learn_core::matrix::argmax;
use prepare::{Component, Decomposition, Electrode};
use report::cleaning::{self as charts, Trace, Weight};
use report::{Document, percent};

use crate::Error;

/// The signal is drawn for up to this many seconds from its start.
const OVERVIEW_SECONDS: f64 = 600.0;
/// And for this many around the largest change.
const DETAIL_SECONDS: f64 = 10.0;
/// No more than this many samples of all channels are read for that.
const MOST_SAMPLES: f64 = 4e6;
/// The most channels that are drawn in detail.
const MOST_CHANNELS: usize = 6;
/// The length of the frames of a spectrum, in seconds.
const FRAME_SECONDS: f64 = 2.0;

/// The report of `cleaned`.
pub fn page(cleaned: &Cleaned) -> Result<Document, Error> {
    let mut page = Document::new(format!("Cleaning of {}", cleaned.id));
    let removed: usize = cleaned.decompositions.iter().map(|found| found.removed().count()).sum();
    let total: usize = cleaned.decompositions.iter().map(|found| found.components.len()).sum();
    page.headline(match removed {
        0 => "No component was removed.".into(),
        _ => format!("Removed {removed} of {total} independent components."),
    });
    if let Some(warning) = &cleaned.warning {
        page.notice("Warning:", warning);
    }
    for note in &cleaned.notes {
        page.paragraph(format!("Note: {note}."));
    }
    let mut draw = || {
        add_before_and_after(&mut page, cleaned)?;
        cleaned.decompositions.iter().try_for_each(|found| add_components(&mut page, found))
    };
    draw().map_err(|cause| Error::Cleaned(cleaned.id.clone(), cause.into()))?;
    page.heading("Steps");
    let steps = cleaned.steps.iter().map(|step| serde_json::json!(step).to_string());
    page.code(if cleaned.steps.is_empty() {
        "None".into()
    } else {
        Vec::from_iter(steps).join("\n")
    });
    Ok(page)
}

/// The start of one channel, before and after, at one rate.
struct Pair {
    channel: ChannelInfo,
    /// This is `None` for a channel that a montage made.
    before: Option<Signal>,
    after: Signal,
}

impl Pair {
    /// What the cleaning took from each sample.
    fn changes(&self) -> impl Iterator<Item = f64> {
        let before = self.before.iter().flat_map(Signal::samples);
        before.zip(self.after.samples()).map(|(before, after)| before - after)
    }

    fn named(&self) -> impl Iterator<Item = (&str, &Signal)> {
        let before = self.before.iter().map(|signal| ("Before", signal));
        before.chain([("After", &self.after)])
    }

    /// Both, within these stored `seconds`, and on an axis that begins at `start`.
    fn chart(&self, seconds: std::ops::Range<f64>, start: f64) -> report::Chart {
        let ChannelInfo { name, rate, unit, .. } = &self.channel;
        let (unit, factor) = if unit == "V" { ("µV", 1e6) } else { (&**unit, 1.0) };
        let [first, end] = [seconds.start, seconds.end].map(|time| (time * rate) as usize);
        let scaled = |signal: &Signal| {
            Vec::from_iter(signal.samples().iter().take(end).skip(first).map(|x| x * factor))
        };
        let parts = Vec::from_iter(self.named().map(|(name, signal)| (name, scaled(signal))));
        let traces = parts.iter().map(|(name, values)| Trace { name, values, rate: *rate });
        charts::signals(name, &Vec::from_iter(traces), start, unit)
    }

    fn spectra(&self) -> Result<report::Chart, SignalError> {
        let mut densities = Vec::new();
        for (name, signal) in self.named() {
            densities.push((name, density(signal)?));
        }
        let traces =
            densities.iter().map(|(name, (values, rate))| Trace { name, values, rate: *rate });
        Ok(charts::spectra(&self.channel.name, &Vec::from_iter(traces), (215.0, 140.0)))
    }
}

/// A signal's power density, and its number of values in a hertz.
fn density(signal: &Signal) -> Result<(Vec<f64>, f64), SignalError> {
    let length = ((FRAME_SECONDS * signal.rate()) as usize).min(signal.samples().len()).max(4);
    let welch = Welch::new(Framing::new(length, length / 2)?, Window::Hann, signal.rate())?;
    Ok((welch.density(signal, &mut |_| {})?, welch.resolution().recip()))
}

/// The first `seconds` of each cleaned channel, beside what it was.
fn pairs(
    before: &Multichannel,
    after: &Multichannel,
    seconds: f64,
) -> Result<Vec<Pair>, SignalError> {
    let rate_after = |channel: &ChannelInfo| {
        let same = after.channels().iter().find(|other| other.name == channel.name);
        same.unwrap_or(channel).rate
    };
    let rates = Vec::from_iter(before.channels().iter().map(rate_after));
    let earlier = before.part(0.0..seconds)?.resampled(&rates)?.signals()?;
    let later = after.part(0.0..seconds)?.signals()?;
    let pair = |(channel, after): (&ChannelInfo, &Signal)| {
        let is_same =
            |other: &ChannelInfo| (&other.name, &other.unit) == (&channel.name, &channel.unit);
        let position = before.channels().iter().position(is_same);
        Pair {
            channel: channel.clone(),
            before: position.map(|at| earlier[at].clone()),
            after: after.clone(),
        }
    };
    Ok(after.channels().iter().zip(&*later).map(pair).collect())
}

fn add_before_and_after(page: &mut Document, cleaned: &Cleaned) -> Result<(), SignalError> {
    let Cleaned { before, after, contents, .. } = cleaned;
    let samples_a_second: f64 = before.channels().iter().map(|channel| channel.rate).sum();
    let length = after.seconds()?;
    let seconds = OVERVIEW_SECONDS.min(MOST_SAMPLES / samples_a_second).min(length);
    let pairs = pairs(before, after, seconds)?;
    let most = argmax(pairs.iter().map(|pair| pair.changes().map(|change| change * change).sum()));
    let Some(most_changed) = pairs.get(most) else { return Ok(()) };

    page.heading("Before and after");
    let extent =
        if seconds < length { format!("The first {seconds:.0} s") } else { "The whole".into() };
    let gaps = if contents.pieces.len() > 1 { ", with its gaps closed" } else { "" };
    page.figure(
        [most_changed.chart(0.0..seconds, 0.0)],
        format!("{extent} of the channel that changed most{gaps}."),
    );

    // That channel, and others from all through the list.
    let count = pairs.len().min(MOST_CHANNELS);
    let mut shown = Vec::from_iter((1..count).map(|nth| nth * (pairs.len() - 1) / (count - 1)));
    shown.retain(|&position| position != most);
    shown.insert(0, most);
    let changes = dsp_core::statistics::centred(&Vec::from_iter(most_changed.changes()));
    let largest = argmax(changes.into_iter().map(f64::abs)) as f64 / most_changed.channel.rate;
    let from = (largest - DETAIL_SECONDS / 2.0).min(seconds - DETAIL_SECONDS).max(0.0);
    let start = Piece::time_of(&contents.pieces, from);
    page.figure(
        shown.iter().map(|&at| pairs[at].chart(from..from + DETAIL_SECONDS, start)),
        "Some channels around the largest change.",
    );
    let spectra = shown.iter().map(|&at| pairs[at].spectra()).collect::<Result<Vec<_>, _>>()?;
    page.figure(spectra, "The same channels' spectra. Where only one line shows, nothing changed.");
    Ok(())
}

fn add_components(page: &mut Document, found: &Decomposition) -> Result<(), SignalError> {
    if found.components.is_empty() {
        return Ok(());
    }
    page.heading("Independent components");
    let guides =
        if found.guides.is_empty() { "every channel".into() } else { found.guides.join(", ") };
    page.paragraph(format!(
        "Each was compared with {guides}. Its share is of a channel's variance, on average. Below the \
         table, each has a row of charts: where it shows, its course in time, and its spectrum."
    ));
    if !found.converged {
        page.paragraph(
            "FastICA did not settle. That is usual when several components are much like noise, and \
             seldom affects one as distinct as the blinks'.",
        );
    }
    let fate = |component: &Component| if component.verdict.removes() { "Removed" } else { "Kept" };
    let row = |component: &Component| {
        let cells = [
            percent(component.share),
            component.nearest.clone(),
            format!("{:.2}", component.correlation),
            component.skewness.map_or(String::new(), |skewness| format!("{skewness:.1}")),
            format!("{}: it {}", fate(component), component.verdict.reason()),
        ];
        (cells, component.verdict.removes())
    };
    let columns = ["Share", "Most like", "Correlation", "Skewness", "Outcome"];
    page.table(charts::component_table(columns, found.components.iter().map(row)));

    let mut numbered = Vec::from_iter(found.components.iter().zip(1..));
    numbered.sort_by_key(|(component, _)| !component.verdict.removes());
    for (component, number) in numbered {
        let weight = |(name, &size): (&String, &f64)| Weight {
            place: Electrode::named(name).map(Electrode::on_map),
            size,
        };
        let pattern = Vec::from_iter(found.channels.iter().zip(&component.pattern).map(weight));
        let (values, rate) = density(&Signal::new(component.activity.clone(), found.rate)?)?;
        let row = charts::component(
            &format!("{number}: {}", fate(component)),
            &pattern,
            Trace { name: "", values: &component.activity, rate: found.rate },
            Trace { name: "", values: &values, rate },
        );
        let largest = &found.channels[argmax(component.pattern.iter().map(|size| size.abs()))];
        page.figure(
            row,
            format!(
                "Component {number} is largest at {largest}, and {}.",
                component.verdict.reason()
            ),
        );
    }
    Ok(())
}
