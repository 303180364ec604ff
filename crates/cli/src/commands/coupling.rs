use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use features_hos::{
    CouplingError, CouplingRequest, DelayMethod, Measure, Surrogates, TripleChoice,
};
use pipeline::Recipe;
use present::coupling::{self, CouplingFile};

use crate::common::{self, Common};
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
    #[arg(long, default_value = "pac", value_parser = measure())]
    measure: Measure,
    /// Write all the values, or draw them. It can be repeated
    #[arg(short, long, value_name = "FILE.npz|.csv|.svg", value_parser = CouplingFile::parse)]
    output: Vec<CouplingFile>,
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

fn measure() -> impl TypedValueParser<Value = Measure> {
    PossibleValuesParser::new(Measure::ALL.map(Measure::name))
        .try_map(|name| name.parse::<Measure>())
}

fn range(text: &str) -> Result<[f64; 2], &'static str> {
    let numbers: Result<Vec<f64>, _> =
        text.split([',', '-', ':']).map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[low, high]) if 0.0 <= low && low <= high => Ok([low, high]),
        _ => Err("it must be two frequencies in rising order, such as 4,8"),
    }
}

impl Coupling {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let request = self.request(common.seed)?.check().map_err(|error| self.reword(error))?;
        for file in &self.output {
            file.check(&self.input)?;
        }
        let recipe = match &self.recipe {
            Some(name) => store::load_recipe(name)?,
            None => Recipe::default(),
        };
        let input = common.open(&self.input)?;
        let plan = input.plan_epochs(&recipe, self.seconds)?;
        let used = request.channels_used(&plan.channels).map_err(|error| self.reword(error))?;
        let epoched = output::with_progress("reading", |progress| plan.read(&used, progress))?;
        output::warn_skipped(&epoched.skipped);
        output::warn(&epoched.findings);

        let analysis = output::with_progress("measuring", |_| {
            if self.output.is_empty() {
                request.analyse_for_peaks(&epoched.epochs, &epoched.channels)
            } else {
                request.analyse(&epoched.epochs, &epoched.channels)
            }
        });
        let analysis = analysis.map_err(|error| self.reword(error))?;
        // One output's failure must not cost the others.
        let written = Vec::from_iter(self.output.iter().map(|file| file.write(&analysis)));
        let printed = if common.json {
            if let Some(remark) = analysis.remark_on_locking() {
                output::tell(&format!("warning: {remark}"));
            }
            output::print_json(&coupling::to_json(&analysis))
        } else {
            output::print(&coupling::summary(&analysis, &self.input).to_text())
        };
        for outcome in written {
            outcome?;
        }
        printed
    }

    fn request(&self, seed: u64) -> Result<CouplingRequest> {
        let triples = if self.pairs.is_empty() {
            TripleChoice::All
        } else {
            TripleChoice::Named(self.pairs.clone())
        };
        Ok(CouplingRequest {
            measure: self.measure,
            triples,
            f1: self.f1,
            f2: self.f2,
            raw: self.raw,
            antisymmetrise: self.antisymmetrise,
            method: self.method.map(|number| DelayMethod::numbered(number.into())).transpose()?,
            surrogates: self.surrogates.map(|count| Surrogates { count: count as usize, seed }),
        })
    }

    /// Names the option or the input that is at fault. A wrong option is a mistake in usage.
    fn reword(&self, error: CouplingError) -> anyhow::Error {
        match error {
            CouplingError::NotApplicable { option, measure } => {
                Usage(format!("--{option} does not apply to {measure}")).into()
            }
            CouplingError::UnknownChannel { .. } => Usage(format!(
                "--pairs: {error}. --channels can add a slower one, or rename one whose name has a colon"
            ))
            .into(),
            CouplingError::NoAntisymmetricPart(_) | CouplingError::NotAPair(_) => {
                Usage(format!("--pairs: {error}")).into()
            }
            CouplingError::OneChannel => anyhow!("{}: {error}", self.input.display()),
            _ => error.into(),
        }
    }
}
