//! The corpora of an experiment, each on its way to rows.

use std::borrow::Cow;

use corpus::{Progress, Purpose, Table};
use evaluate::Member;
use learn_core::{Categories, FeatureTable, Renaming};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::featuriser::Featuriser;
use crate::input::Input;
use recipe::Recipe;

/// Those that are learnt from, and then those that are only tested.
pub(crate) struct Corpora<'a> {
    pub(crate) all: Vec<Cow<'a, Input>>,
    /// How many are learnt from.
    training: usize,
    map: &'a [Renaming],
    /// The classes to keep, if they are chosen only once all have their final names.
    classes: &'a [String],
}

/// One division of the corpora, by their positions.
pub(crate) struct Trial {
    pub(crate) training: Vec<usize>,
    /// If there is none, the training corpora are split into folds.
    pub(crate) test: Option<usize>,
}

impl<'a> Corpora<'a> {
    pub(crate) fn new(
        training: &'a [Input],
        tests: &'a [Input],
        map: &'a [Renaming],
    ) -> Result<Self, Error> {
        let first = training.first().ok_or(corpus::InputError::NoInput)?;
        for group in [training, tests] {
            for (position, input) in group.iter().enumerate() {
                if group[..position].iter().any(|earlier| earlier.is_same_as(input)) {
                    return Err(Error::RepeatedCorpus(input.name.clone()));
                }
            }
        }
        let mut all = Vec::from_iter(training.iter().chain(tests).map(Cow::Borrowed));
        let mut classes: &[String] = &[];
        // A wanted class may then be absent from a corpus, or go by another name there.
        if !first.options.classes.is_empty() && (all.len() > 1 || !map.is_empty()) {
            classes = &first.options.classes;
            all.iter_mut().for_each(|input| input.to_mut().options.classes.clear());
        }
        Ok(Self { all, training: training.len(), map, classes })
    }

    /// All the training corpora, against each test corpus if there are any.
    pub(crate) fn pooled_trials(&self) -> Vec<Trial> {
        let trial = |test| Trial { training: (0..self.training).collect(), test };
        match self.training..self.all.len() {
            tests if tests.is_empty() => vec![trial(None)],
            tests => tests.map(Some).map(trial).collect(),
        }
    }

    /// Each corpus against all the others.
    pub(crate) fn trials_leaving_one_out(&self) -> Vec<Trial> {
        let others = |test| (0..self.all.len()).filter(|&own| own != test).collect();
        (0..self.all.len()).map(|test| Trial { training: others(test), test: Some(test) }).collect()
    }

    /// Checks `recipe`, and plans one extraction for all the training corpora. Tables need none.
    pub(crate) fn plan(
        &self,
        recipe: &Recipe,
        purpose: Purpose,
    ) -> Result<Option<Featuriser>, Error> {
        let training = Vec::from_iter(self.all[..self.training].iter().map(|input| &**input));
        Input::plan_together(&training, recipe, purpose)
    }

    /// Each corpus's rows, measured alike. `degraded` says how else to measure the one at a position.
    pub(crate) fn datasets(
        &self,
        recipe: &Recipe,
        planned: Option<&Featuriser>,
        purpose: Purpose,
        progress: Progress<'_>,
        degraded: impl Fn(usize, &Featuriser) -> Result<Featuriser, Error>,
    ) -> Result<Vec<Dataset>, Error> {
        let mut datasets: Vec<Dataset> = Vec::new();
        for (position, input) in self.all.iter().enumerate() {
            let first = datasets.first().and_then(Dataset::extraction);
            let featuriser = match planned {
                Some(planned) => Some(planned.clone()),
                None => input.plan_like(recipe, first)?,
            };
            let featuriser = featuriser.map(|own| degraded(position, &own)).transpose()?;
            let rows = self.narrowed(input, recipe).rows(featuriser.as_ref(), purpose, progress);
            let rows = rows.map_err(|cause| input.among(self.all.len(), cause))?.like(first)?;
            let mut rows = if position < self.training { rows.under(recipe)? } else { rows };
            let lacking = crate::applying::lacking_in(recipe, &rows.table);
            rows.provenance.findings.extend(lacking);
            datasets.push(rows);
        }
        self.with_final_classes(datasets)
    }

    /// `input`, without the whole recordings that no wanted class can come from.
    fn narrowed<'b>(&self, input: &'b Input, recipe: &Recipe) -> Cow<'b, Input> {
        let mut input = Cow::Borrowed(input);
        if let (Some(recordings), None, [_, ..]) =
            (input.recordings(), &recipe.segments, self.classes)
        {
            let named = self.classes.iter().chain(self.map.iter().map(|own| &own.from));
            input.to_mut().options.classes = recordings.classes_among(named);
        }
        input
    }

    /// `datasets`, one for each corpus, with their classes renamed, spelled alike and then chosen.
    pub(crate) fn with_final_classes(&self, datasets: Vec<Dataset>) -> Result<Vec<Dataset>, Error> {
        Renaming::check(self.map, &Vec::from_iter(datasets.iter().map(|own| &own.table)))?;
        let mut renamed: Vec<Dataset> = Vec::new();
        for (Dataset(Table { table, mut provenance, origin }), input) in
            datasets.into_iter().zip(&self.all)
        {
            let earlier = renamed.iter().filter_map(|own| own.table.labels());
            let earlier = Categories::new(earlier.flat_map(Categories::names));
            let table = table.with_classes_renamed(self.map, &mut provenance.findings)?;
            provenance.rename_classes(self.map);
            let table =
                table.with_classes_named_as(&earlier, &input.name, &mut provenance.findings)?;
            renamed.push(Dataset(Table { table, provenance, origin }));
        }
        let tables = renamed.iter_mut().map(|own| &mut own.table).collect();
        FeatureTable::only_classes_of_any(tables, self.classes)?;
        if let Some(position) = renamed.iter().position(|own| own.table.ids().is_empty())
            && !self.classes.is_empty()
        {
            return Err(Error::NoWantedClass(self.all[position].name.clone()));
        }
        Ok(renamed)
    }

    /// The training rows of `trial`, out of a dataset for each corpus.
    pub(crate) fn pooled(&self, datasets: &[Dataset], trial: &Trial) -> Result<Dataset, Error> {
        let member = |&position: &usize| Member {
            name: &self.all[position].name,
            table: &datasets[position].table,
            provenance: &datasets[position].provenance,
        };
        let members = Vec::from_iter(trial.training.iter().map(member));
        let (table, provenance) = evaluate::pool(&members)?;
        let origins = trial.training.iter().map(|&position| datasets[position].origin.clone());
        let origin = origins.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().next());
        Ok(Dataset(Table { table, provenance, origin }))
    }
}
