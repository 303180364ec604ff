//! The corpora of an experiment, each on its way to rows.

use std::borrow::Cow;

use corpus::Progress;
use evaluate::Member;
use learn_core::{Categories, FeatureTable, Renaming, Task};
use recipe::{FeatureSet, Recipe};

use crate::selection::Selection;
use crate::{Dataset, Error, Featuriser, Input, Purpose};

/// A row for each recording of each corpus, which is enough to tell that some experiments would fail.
#[derive(Debug)]
pub struct Rosters {
    /// One dataset for each corpus.
    pub datasets: Vec<Dataset>,
    /// Whether the real rows will have no other labels. They may have, if annotations label them.
    pub has_all_labels: bool,
    /// Whether some recordings may give no rows, or rows without their likely subject.
    pub may_lose_recordings: bool,
}

/// The corpora that are learnt from, and then those that are only tested. They are known by their
/// positions in that order, are measured alike, and have their classes matched.
#[derive(Debug)]
pub struct Corpora<'a> {
    all: Vec<Cow<'a, Input>>,
    /// The number of corpora that are learnt from.
    training: usize,
    map: &'a [Renaming],
    /// The classes to keep, if they are chosen only once all have their final names.
    classes: &'a [String],
}

impl<'a> Corpora<'a> {
    /// Gathers the corpora. `map` renames classes in all of them. The first corpus's options say
    /// which classes to keep.
    pub fn new(
        training: &'a [Input],
        tests: &'a [Input],
        map: &'a [Renaming],
    ) -> Result<Self, Error> {
        let first = training.first().ok_or(Error::NoInput)?;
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

    /// The corpus at this position.
    pub fn input(&self, position: usize) -> &Input {
        &self.all[position]
    }

    /// Checks `recipe`, and plans one extraction for all the training corpora. Tables need none.
    pub fn plan(&self, recipe: &Recipe, purpose: Purpose) -> Result<Option<Featuriser>, Error> {
        let training = Vec::from_iter(self.all[..self.training].iter().map(|input| &**input));
        let planned = Input::plan_together(&training, recipe, purpose)?;
        // Copies that cannot be made are refused before any work is done.
        if let (Some(planned), Purpose::Learn) = (&planned, purpose) {
            planned.clone().with_copies(recipe)?;
        }
        Ok(planned)
    }

    /// Tells from the headers alone who will be in each corpus's rows. Gives `None` if any corpus
    /// is a table, whose rows cost nothing to try.
    pub fn rosters(&self, recipe: &Recipe) -> Result<Option<Rosters>, Error> {
        let mut rosters =
            Rosters { datasets: Vec::new(), has_all_labels: true, may_lose_recordings: false };
        for input in &self.all {
            let Some(recordings) = input.recordings() else { return Ok(None) };
            let roster = Selection::new(
                recordings,
                &input.options,
                Purpose::Learn,
                recipe.segments.as_ref(),
            )
            .and_then(|selection| selection.roster())
            .map_err(|cause| input.among(self.all.len(), cause))?;
            rosters.has_all_labels &= roster.has_all_labels;
            rosters.may_lose_recordings |= roster.may_lose_recordings;
            rosters.datasets.push(roster.table.into());
        }
        if rosters.has_all_labels {
            rosters.datasets =
                self.with_task(self.with_final_classes(rosters.datasets)?, recipe)?;
        }
        Ok(Some(rosters))
    }

    /// Each corpus's rows, by the featuriser that was `planned`. Rows that are to be learnt from have the
    /// recipe's degraded copies. Those of the `stressed` corpora are also measured under every stress.
    pub fn datasets(
        &self,
        recipe: &Recipe,
        planned: Option<&Featuriser>,
        purpose: Purpose,
        stressed: &[usize],
        progress: Progress<'_>,
    ) -> Result<Vec<Dataset>, Error> {
        let mut datasets: Vec<Dataset> = Vec::new();
        let mut numbered_groups = None;
        for (position, input) in self.all.iter().enumerate() {
            let is_training = position < self.training;
            let needs_copies = is_training && purpose == Purpose::Learn;
            let first = datasets.first().and_then(Dataset::extraction);
            input.check_suits_modalities(recipe)?;
            let mut featuriser = match planned {
                Some(planned) => Some(planned.clone()),
                None => input.plan_like(recipe, first)?,
            };
            if needs_copies {
                featuriser =
                    featuriser.map(|featuriser| featuriser.with_copies(recipe)).transpose()?;
            }
            if stressed.contains(&position) {
                featuriser = featuriser.map(Featuriser::with_stresses);
            }
            let rows = self.narrowed(input, recipe).rows(featuriser.as_ref(), purpose, progress);

            let dataset = rows.map_err(|cause| input.among(self.all.len(), cause))?;
            // The first corpus decides for all, so that they keep the same columns.
            let groups = numbered_groups.get_or_insert_with(|| dataset.numbered_groups());
            let mut dataset = dataset.with_groups_aside(groups)?;
            dataset.check_same_extraction(first)?;
            if is_training {
                dataset.check_matches_recipe(recipe, input)?;
                dataset.check_missing_values(recipe)?;
            }
            if input.options.skip_bad && purpose == Purpose::Learn {
                dataset.skip_unlabelled_rows();
            }
            if needs_copies {
                dataset.note_unused_copies(recipe);
                dataset.settle_copies(recipe)?;
            }
            dataset.note_lacking_modalities(recipe);
            datasets.push(dataset);
        }
        self.with_task(self.with_final_classes(datasets)?, recipe)
    }

    /// `datasets`, with their labels as numbers if those of all together are.
    fn with_task(&self, datasets: Vec<Dataset>, recipe: &Recipe) -> Result<Vec<Dataset>, Error> {
        let options = &self.all[0].options;
        // Lights are classes, though they are named after their frequencies.
        let names_lights = recipe
            .branches()
            .iter()
            .flat_map(|(_, branch)| &branch.features)
            .any(|set| matches!(set, FeatureSet::Ssvep(_)));
        let has_lights = datasets
            .iter()
            .flat_map(|dataset| dataset.table.columns())
            .any(|name| name.starts_with("ssvep."));
        let are_chosen = !options.classes.is_empty() || !self.classes.is_empty();
        let task = match options.task {
            Some(task) => task,
            None if names_lights || has_lights || are_chosen => Task::Classes,
            None => {
                let labels = datasets
                    .iter()
                    .filter_map(|dataset| dataset.table.labels())
                    .flat_map(Categories::rows);
                Categories::new(labels).task(self.all.iter().any(|input| input.lists_labels()))?
            }
        };
        let with_task =
            |dataset: Dataset| Ok(Dataset { table: dataset.table.with_task(task)?, ..dataset });
        datasets.into_iter().map(with_task).collect()
    }

    /// `input`, without the whole recordings that no wanted class can come from.
    fn narrowed<'b>(&self, input: &'b Input, recipe: &Recipe) -> Cow<'b, Input> {
        let mut input = Cow::Borrowed(input);
        if let (Some(recordings), None, [_, ..]) =
            (input.recordings(), &recipe.segments, self.classes)
        {
            let named = self.classes.iter().chain(self.map.iter().map(|renaming| &renaming.from));
            input.to_mut().options.classes = recordings.classes_among(named);
        }
        input
    }

    /// `datasets`, one for each corpus, with their classes renamed, spelled alike and then chosen.
    fn with_final_classes(&self, datasets: Vec<Dataset>) -> Result<Vec<Dataset>, Error> {
        Renaming::check(self.map, &Vec::from_iter(datasets.iter().map(|dataset| &dataset.table)))?;
        let mut renamed: Vec<Dataset> = Vec::new();
        for (Dataset { table, mut provenance, origin }, input) in
            datasets.into_iter().zip(&self.all)
        {
            let earlier = renamed.iter().filter_map(|dataset| dataset.table.labels());
            let earlier = Categories::new(earlier.flat_map(Categories::names));
            let table = table.with_classes_renamed(self.map, &mut provenance.findings)?;
            provenance.rename_classes(self.map);
            let table =
                table.with_classes_named_as(&earlier, &input.name, &mut provenance.findings)?;
            renamed.push(Dataset { table, provenance, origin });
        }
        let tables = renamed.iter_mut().map(|dataset| &mut dataset.table).collect();
        FeatureTable::only_classes_of_any(tables, self.classes)?;
        if let Some(position) = renamed.iter().position(|dataset| dataset.table.ids().is_empty())
            && !self.classes.is_empty()
        {
            return Err(Error::NoWantedClass(self.all[position].name.clone()));
        }
        Ok(renamed)
    }

    /// Pools the rows of the corpora at these `positions`. `datasets` has a dataset for each
    /// corpus.
    pub fn pooled(&self, datasets: &[Dataset], positions: &[usize]) -> Result<Dataset, Error> {
        let member = |&position: &usize| Member {
            name: &self.all[position].name,
            table: &datasets[position].table,
            provenance: &datasets[position].provenance,
        };
        let members = Vec::from_iter(positions.iter().map(member));
        let (table, provenance) = evaluate::pool(&members)?;
        let origins = positions.iter().map(|&position| datasets[position].origin.clone());
        let origin = origins.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().next());
        Ok(Dataset { table, provenance, origin })
    }
}
