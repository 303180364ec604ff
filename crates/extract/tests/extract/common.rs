//! Short ways to extract from a scratch folder, and to look at the result.

use corpus::{Count, Summary};
use extract::{Dataset, Error, Input, NO_PROGRESS, Options};
use rand::Rng;
use recipe::{Overrides, Recipe};
use tests::{EdfSignal, Scratch, edf};

#[track_caller]
pub(crate) fn open(here: &Scratch, name: &str) -> Input {
    open_with(here, name, &Options::default())
}

#[track_caller]
pub(crate) fn open_with(here: &Scratch, name: &str, options: &Options) -> Input {
    Input::open(&here.path(name), options).unwrap()
}

pub(crate) fn at_rate(rate: f64) -> Options {
    Options { rate: Some(rate), ..Options::default() }
}

pub(crate) fn with_channels(names: &[&str]) -> Options {
    let channels = names.iter().map(|name| name.parse().unwrap()).collect();
    Options { channels, ..Options::default() }
}

#[track_caller]
pub(crate) fn built_in(name: &str) -> Recipe {
    Recipe::built_in(name).unwrap()
}

#[track_caller]
pub(crate) fn parsed(text: &str) -> Recipe {
    Recipe::parse("r.toml", text).unwrap()
}

#[track_caller]
pub(crate) fn with_features(recipe: Recipe, sets: &str) -> Recipe {
    recipe.with(&Overrides { features: Some(sets.into()), ..Overrides::default() }).unwrap()
}

/// Extracts by the input's default recipe, with these feature `sets`.
#[track_caller]
pub(crate) fn measure(input: &Input, sets: &str) -> Dataset {
    input.dataset(&with_features(input.default_recipe().unwrap(), sets)).unwrap()
}

/// Cuts the input with this `name` into windows.
#[track_caller]
pub(crate) fn cut(here: &Scratch, name: &str, seconds: u32) -> Dataset {
    let text =
        format!("[segments]\nkind = 'windows'\nseconds = {seconds}\n[[features]]\nkind = 'time'");
    open(here, name).dataset(&parsed(&text)).unwrap()
}

/// The start and label of each of those windows.
#[track_caller]
pub(crate) fn windows(here: &Scratch, name: &str, seconds: u32) -> Vec<String> {
    let dataset = cut(here, name, seconds);
    let described = |(id, label): (&String, &str)| {
        let start: f64 = id.split(['=', ',']).nth(1).unwrap().parse().unwrap();
        format!("{start} {label}")
    };
    dataset.table.ids().iter().zip(labels(&dataset)).map(described).collect()
}

pub(crate) fn labels(dataset: &Dataset) -> Vec<&str> {
    dataset.table.or_unknown(dataset.table.labels())
}

pub(crate) fn values(dataset: &Dataset) -> Vec<Vec<f64>> {
    dataset.table.values().rows().into_iter().map(|row| row.to_vec()).collect()
}

#[track_caller]
pub(crate) fn summary(here: &Scratch, name: &str) -> Summary {
    open(here, name).inspect(NO_PROGRESS).unwrap()
}

pub(crate) fn names(counts: &[Count]) -> Vec<&str> {
    counts.iter().map(|count| &*count.name).collect()
}

/// Expects an error, with each of `phrases` in its message.
#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T, Error>, phrases: &[&str]) {
    let Err(error) = result else { panic!("no error with {phrases:?}") };
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "no `{phrase}` in: {error}");
    }
}

pub(crate) fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

/// A channel of noise at 100 Hz.
pub(crate) fn channel(name: &'static str, seconds: usize) -> EdfSignal {
    let mut rng = learn_core::seeded(name.len() as u64, 0);
    let values = (0..100 * seconds).map(|_| rng.gen_range(-500..500)).collect();
    EdfSignal { name, unit: "uV", top: 100.0, values }
}

pub(crate) fn file(channels: &[EdfSignal], annotations: &[(f64, f64, &str)]) -> Vec<u8> {
    let seconds = channels[0].values.len() as u32 / 100;
    edf(channels, &Vec::from_iter(0..seconds), annotations)
}
