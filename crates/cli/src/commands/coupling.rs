use std::path::PathBuf;

use anyhow::{Result, bail};
use dsp_core::{ChannelInfo, Header};
use features_hos::{DelayMethod, DelaySettings, PacSettings, Surrogates, Triple, pair};
use pipeline::{Epoched, Recipe};

use crate::common::{self, Common};
use crate::couplings::{self, Found, Measure, Study};
use crate::output::{self, Usage};

/// Measure phase–amplitude coupling, delay or waveshape between channels, over epochs
#[derive(clap::Args)]
#[command(
    after_help = "The epochs of all the recordings are pooled. --classes keeps those within some annotations.\n\n\
                        Examples:\n  \
                        bispec coupling rest.edf --measure pac --surrogates 199 -o map.svg\n  \
                        bispec coupling runs/ --measure delay --pairs C3:C4 -o delays.csv\n  \
                        bispec coupling lfp.edf --measure waveshape --f1 13,30 --f2 13,60 -o shape.npz"
)]
pub(crate) struct Coupling {
    /// A recording, folder, zip or manifest
    input: PathBuf,
    /// What to measure
    #[arg(long, default_value = "pac")]
    measure: Measure,
    /// Write all the values, or draw them. It can be repeated
    #[arg(short, long, value_name = "FILE.npz|.csv|.svg", value_parser = couplings::File::parse)]
    output: Vec<couplings::File>,
    /// Pairs of channels, or triples as A:B:C for pac [default: all]
    #[arg(long, value_name = "SEED:TARGET", value_delimiter = ',')]
    pairs: Vec<String>,
    /// The range of the lower frequency, in Hz [default: 1,20; for delay, the band that is used, and all]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range)]
    f1: Option<[f64; 2]>,
    /// The range of the higher frequency, in Hz [default: 20,100, and for waveshape 1,100]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range)]
    f2: Option<[f64; 2]>,
    /// The length of an epoch [default: that of the recipe's segments or an array's epochs, or 2]
    #[arg(long, value_name = "SECONDS", value_parser = common::positive)]
    seconds: Option<f64>,
    /// Give the bispectrum in the signal's unit cubed, and do not normalise it
    #[arg(long)]
    raw: bool,
    /// Use the form that one source seen by both channels cannot fake
    #[arg(long, alias = "antisymmetrize")]
    antisymmetrise: bool,
    /// The method for delay [default: 1]
    #[arg(long, value_name = "1|2|3|4", value_parser = clap::value_parser!(u8).range(1..=4))]
    method: Option<u8>,
    /// Test against this many shuffles of the epochs, corrected over all frequencies and pairs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(19..=100_000))]
    surrogates: Option<u32>,
    /// Take the channels, the cleaning and any segments from this recipe
    #[arg(long, value_name = "NAME|FILE.toml")]
    recipe: Option<String>,
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let numbers: Result<Vec<f64>, _> =
        text.split([',', '-', ':']).map(|own| own.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[low, high]) if 0.0 <= low && low <= high => Ok([low, high]),
        _ => Err("it must be two frequencies in rising order, such as 4,8"),
    }
}

impl Coupling {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        self.check_options()?;
        for file in &self.output {
            file.check(&self.input)?;
        }
        let recipe = self.recipe.as_deref().map_or(Ok(Recipe::default()), Recipe::load)?;
        let input = common.open(&self.input)?;
        let epoched = output::with_progress("reading", |progress| {
            input.epochs(&recipe, self.seconds, progress)
        })?;
        output::warn_skipped(&epoched.skipped);
        output::warn(&epoched.findings);

        let triples = self.triples(&epoched.channels)?;
        let study =
            output::with_progress("measuring", |_| self.study(&epoched, triples, common.seed))?;
        // One output's failure must not cost the others.
        let written = Vec::from_iter(self.output.iter().map(|file| file.write(&study)));
        let printed = if common.json {
            output::print_json(&study.to_json())
        } else {
            output::print(&study.summary(&self.input).to_text())
        };
        written.into_iter().collect::<Result<()>>().and(printed)
    }

    /// Fails if an option would do nothing.
    fn check_options(&self) -> Result<()> {
        let is_delay = self.measure == Measure::Delay;
        let is_waveshape = self.measure == Measure::Waveshape;
        let options = [
            ("--f2", is_delay && self.f2.is_some()),
            ("--raw", is_delay && self.raw),
            ("--surrogates", is_delay && self.surrogates.is_some()),
            ("--method", !is_delay && self.method.is_some()),
            ("--antisymmetrise", is_waveshape && self.antisymmetrise),
            ("--pairs", is_waveshape && !self.pairs.is_empty()),
        ];
        match options.into_iter().find(|&(_, is_misplaced)| is_misplaced) {
            Some((option, _)) => {
                bail!(Usage(format!("{option} does not apply to {}", self.measure.name())))
            }
            None => Ok(()),
        }
    }

    fn triples(&self, channels: &[String]) -> Result<Vec<Triple>> {
        let count = channels.len();
        if !self.pairs.is_empty() {
            return self.pairs.iter().map(|text| self.named_triple(text, channels)).collect();
        }
        let mut all = Vec::from_iter((0..count * count).map(|at| pair(at / count, at % count)));
        all.retain(|&[seed, target, _]| match self.measure {
            Measure::Pac => seed != target || !self.antisymmetrise,
            Measure::Delay => seed < target,
            Measure::Waveshape => seed == target,
        });
        if all.is_empty() {
            bail!("{}: this measure needs two channels, and there is one", self.input.display());
        }
        Ok(all)
    }

    fn named_triple(&self, text: &str, channels: &[String]) -> Result<Triple> {
        let infos = channels.iter().map(|name| ChannelInfo::new(name, 0.0));
        let header = Header { channels: infos.collect(), ..Header::default() };
        let mut positions = Vec::new();
        for name in text.split(':') {
            let Some(position) = header.find(name) else {
                bail!(Usage(format!(
                    "--pairs: there is no channel `{name}`; the channels are {}. --channels can add \
                     a slower one, or rename one whose name has a colon",
                    channels.join(", ")
                )));
            };
            positions.push(position);
        }
        match positions[..] {
            [seed, target, ..] if seed == target && self.antisymmetrise => {
                bail!(Usage(format!(
                    "--pairs: {text} has no antisymmetric part; name two channels"
                )))
            }
            [seed, target] => Ok(pair(seed, target)),
            [k, m, n] if self.measure == Measure::Pac => Ok([k, m, n]),
            _ => bail!(Usage(format!("--pairs: write `{text}` as SEED:TARGET"))),
        }
    }

    fn study(&self, epoched: &Epoched, mut triples: Vec<Triple>, seed: u64) -> Result<Study> {
        let epochs = &epoched.epochs;
        let usual = PacSettings::default();
        let lowest_f2 = if self.measure == Measure::Waveshape { usual.f1[0] } else { usual.f2[0] };
        let settings = PacSettings {
            f1: self.f1.unwrap_or(usual.f1),
            f2: self.f2.unwrap_or([lowest_f2, usual.f2[1]]),
            normalise: !self.raw,
            antisymmetrise: self.antisymmetrise,
        };
        let surrogates = self.surrogates.map(|count| Surrogates { count: count as usize, seed });
        let seeds = Vec::from_iter(triples.iter().map(|own| own[0]));
        let test = |surrogates| match self.measure {
            Measure::Waveshape => epochs.waveshape_significance(&seeds, &settings, surrogates),
            _ => epochs.significance(&triples, &settings, surrogates),
        };
        let significance = surrogates.map(test).transpose()?;
        let found = match self.measure {
            Measure::Pac => Found::Pac(epochs.pac(&triples, &settings)?),
            Measure::Waveshape => Found::Waveshape(epochs.waveshape(&seeds, &settings)?),
            Measure::Delay => {
                let method = DelayMethod::numbered(self.method.unwrap_or(1).into())?;
                let settings =
                    DelaySettings { method, band: self.f1, antisymmetrise: self.antisymmetrise };
                // Delay rests on the bispectrum of the seed, the target and the seed again.
                for own in &mut triples {
                    own[2] = own[0];
                }
                Found::Delay(epochs.delay(
                    &Vec::from_iter(triples.iter().map(|own| [own[0], own[1]])),
                    &settings,
                )?)
            }
        };
        let (count, _, length) = epochs.samples().dim();
        let mut study = Study {
            measure: self.measure,
            channels: epoched.channels.clone(),
            epochs: count,
            epoch_seconds: length as f64 / epochs.rate(),
            triples,
            settings,
            found,
            significance,
            peaks: Vec::new(),
        };
        study.find_peaks(epochs)?;
        Ok(study)
    }
}
