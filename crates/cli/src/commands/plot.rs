use std::path::PathBuf;

use anyhow::{Result, bail};
use dsp_core::{ChannelInfo, Signal};
use pipeline::prepare::ChannelChoice;
use pipeline::{Input, Recipe};
use present::files;
use report::Chart;

use crate::common::{self, Common};
use crate::output::{self, Usage};
use crate::recipes::RecipeArgs;
use crate::views::View;

const MAX_SAMPLES: usize = 1 << 24;

/// Draw one recording
#[derive(clap::Args)]
#[command(
    after_help = "A recipe's settings for the bispectrum, voicing, pitch and wavelets are used if it has them.\n\n\
                        Examples:\n  bispec plot speech.wav --kind waveform -o waveform.svg\n  \
                        bispec plot speech.wav --kind wavelet --features wavelet:levels=3 --seconds 1 -o bands.svg"
)]
pub(crate) struct Plot {
    /// A recording
    file: PathBuf,
    /// What to draw
    #[arg(long, default_value = "waveform")]
    kind: Kind,
    /// The picture to write
    #[arg(short, long, value_name = "FILE.svg", value_parser = common::ending("svg"))]
    output: PathBuf,
    /// The channel [default: the recipe's first; for audio, the average]
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Where to start
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = zero_or_more)]
    start: f64,
    /// How much to draw [default: to the end]
    #[arg(long, value_parser = common::positive)]
    seconds: Option<f64>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

fn zero_or_more(text: &str) -> Result<f64, &'static str> {
    if text.parse() == Ok(0.0) { Ok(0.0) } else { common::positive(text) }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// The samples, with the voiced spans of speech
    Waveform,
    /// The power spectral density
    Spectrum,
    /// That density over time
    Spectrogram,
    /// The pitch and the formants of speech
    Pitch,
    /// The bands of a wavelet decomposition
    #[value(alias = "wavelets")]
    Wavelet,
    /// The magnitude of the bispectrum
    Bispectrum,
    /// The bicoherence, with the level that noise would reach
    Bicoherence,
}

impl Plot {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        files::check(files::PLOT, Some(&self.output), &[])?;
        let input = common.open(&self.file)?;
        let mut recipe = self.recipe.one(None)?;
        if let Some(name) = &self.channel {
            recipe.signal.channels = ChannelChoice::Named(vec![name.clone()]);
        }
        let (signal, channel) = self.read(&input, &recipe)?;
        let title =
            format!("{}{channel}", self.file.file_name().unwrap_or_default().to_string_lossy());
        let view =
            View { title: &title, signal: &signal, start: self.start, features: &recipe.features };
        let charts = match self.kind {
            Kind::Waveform => view.waveform().map(|chart| vec![chart]),
            Kind::Spectrum => view.spectrum().map(|chart| vec![chart]),
            Kind::Spectrogram => view.spectrogram().map(|chart| vec![chart]),
            Kind::Pitch => view.pitch(),
            Kind::Wavelet => view.wavelet(),
            Kind::Bispectrum => view.bispectrum().map(|chart| vec![chart]),
            Kind::Bicoherence => view.bicoherence().map(|chart| vec![chart]),
        };
        let charts = charts.map_err(|cause| anyhow::anyhow!("{}: {cause}", self.file.display()))?;
        files::write_text(&self.output, &Chart::stack(&title, &charts))?;
        match common.json {
            true => {
                output::print_json(&serde_json::json!({ "output": self.output.to_string_lossy() }))
            }
            false => output::print(&format!("Wrote {}\n", self.output.display())),
        }
    }

    /// The signal, and what to add to a title to say which channel it is.
    fn read(&self, input: &Input, recipe: &Recipe) -> Result<(Signal, String)> {
        let name = self.file.display();
        let Some(recordings) = input.recordings() else {
            bail!(Usage(format!("{name} is a feature table; give a recording")))
        };
        let [entry] = &recordings.corpus.entries[..] else {
            bail!(Usage(format!("{name} holds several recordings; give one")))
        };
        let most = |rate: f64| {
            self.seconds
                .map_or(usize::MAX, |seconds| (seconds * rate) as usize)
                .min(MAX_SAMPLES + 1)
        };
        let (signal, channel) = input.excerpt(entry, &recipe.signal, self.start, most)?;
        let known = [channel.name, channel.unit]
            .into_iter()
            .filter(|part| !["", ChannelInfo::MIX].contains(&&**part));
        match signal.samples().len() {
            0..4 => bail!(
                "{name}: there is nothing to draw from {} s on; change --start or --seconds",
                self.start
            ),
            count if count > MAX_SAMPLES => bail!(
                "{name}: a plot is limited to {MAX_SAMPLES} samples; choose a part with --start and --seconds"
            ),
            _ => Ok((signal, known.map(|part| format!(", {part}")).collect())),
        }
    }
}
