mod blocks;
mod default;
pub(crate) mod findings;
mod listed;
mod overlaps;
mod within;

use std::collections::BTreeSet;

use learn_core::{Categories, Factor, FeatureTable, Fold, Grouping, deal_folds};
use overlaps::Overlaps;
use within::Within;

use crate::{Cv, Error};

const DEFAULT_FOLDS: usize = 5;
/// The fold of rows that are only ever trained on.
const NEVER_TESTED: usize = usize::MAX;

/// A table's rows dealt into folds.
///
/// A row is never trained on in a fold that tests a copy of it, whether exact or
/// [altered](audit::copies), or a row that overlaps it in time. A recording's windows stay together unless the [`Cv`] itself parts them.
#[derive(Debug, Clone)]
pub struct Splits {
    cv: Cv,
    seed: u64,
    count: usize,
    dealt: Vec<usize>,
    /// What was dealt into the folds.
    held_out: Factor,
    /// What inner folds keep whole.
    groups: Vec<usize>,
    copies: Vec<usize>,
    overlaps: Overlaps,
    is_tuning: Vec<bool>,
    within: Option<Within>,
    /// Whether its factor was chosen because the classes follow it.
    is_for_a_confound: bool,
}

/// The table's labels, provided that every row has one and there are at least two classes.
pub fn complete_labels(table: &FeatureTable) -> Result<&Categories, Error> {
    let labels = complete(table, "label", table.labels().ok_or(Error::NoLabels)?)?;
    match labels.names() {
        [] => Err(Error::NoLabels),
        [only] => Err(table
            .numbers()
            .map_or(Error::OneClass(only.clone()), |numbers| Error::OneNumber(numbers[0]))),
        names if labels.are_measurements() => Err(Error::Measurements(names.len())),
        _ => Ok(labels),
    }
}

fn complete<'a>(
    table: &FeatureTable,
    what: &'static str,
    names: &'a Categories,
) -> Result<&'a Categories, Error> {
    if names.names().iter().all(|name| !name.is_empty()) {
        return Ok(names);
    }
    let missing = table.ids().iter().zip(names.rows()).filter(|(_, name)| name.is_empty());
    Err(Error::Incomplete { what, rows: missing.map(|(id, _)| id.clone()).collect() })
}

impl Splits {
    /// Deals the folds. With no `cv` there are up to five, which hold out the coarsest factor that
    /// they can: the subjects if there are several, or a column that the classes follow.
    pub fn new(table: &FeatureTable, cv: Option<Cv>, seed: u64) -> Result<Self, Error> {
        let labels = complete_labels(table)?.codes();
        let Some(cv) = cv else { return default::splits(table, labels, seed) };
        let mut splits = Self::deal(table, cv, labels, seed)?;
        splits.copies = table.copies();
        if let Some(within) = &splits.within {
            // In blocks of time, a recording's own windows are meant to be on both sides.
            for (row, original) in table.originals().into_iter().enumerate() {
                if within.times[row].is_some() && table.spans()[row].is_some() {
                    splits.copies[row] = original;
                }
            }
        }
        // Two corpora may have files of one name, and a saved model trains on no row here.
        if !matches!(splits.cv, Cv::Across { .. } | Cv::Saved) {
            splits.overlaps = Overlaps::new(table);
        }
        if !splits.overlaps.is_empty() && splits.overlap_leaves_nothing(0) {
            return Err(Error::AllOverlap(splits.cv.to_string()));
        }
        Ok(splits)
    }

    fn overlap_leaves_nothing(&self, index: usize) -> bool {
        let mut fold = Fold::of(&self.dealt, index);
        self.overlaps.purge(&mut fold, self.dealt.len());
        fold.train.is_empty()
    }

    fn deal(table: &FeatureTable, cv: Cv, labels: &[usize], seed: u64) -> Result<Self, Error> {
        let mut held_out = factor_for(table, &cv)?;
        let groups = &held_out.groups;
        let mut is_tuning = vec![false; groups.len()];
        let mut within = None;
        let dealt = match &cv {
            &Cv::Subjects(count) | &Cv::KFold(count) => {
                require_groups(&cv, &held_out, count.max(2))?;
                deal_folds(labels, groups, count.max(2), seed)
            }
            Cv::Groups(_) => {
                require_groups(&cv, &held_out, 2)?;
                deal_folds(labels, groups, DEFAULT_FOLDS, seed)
            }
            Cv::Loso | Cv::Loo => {
                require_groups(&cv, &held_out, 2)?;
                groups.clone()
            }
            Cv::Within(_) | Cv::Sessions => {
                let personal = within.insert(Within::new(table, &cv, labels, seed)?);
                held_out = Factor::new(personal.groupings[0].clone(), &personal.groups);
                personal.dealt.clone()
            }
            Cv::Column(name) => {
                let column = complete(table, "fold", table.attribute(name)?)?;
                let in_column = |problem| Error::GivenSplit { name: cv.to_string(), problem };
                let dealt;
                (dealt, is_tuning) = listed::by_column(column).map_err(in_column)?;
                dealt
            }
            Cv::Given(split) => listed::by_subject(split, complete_subjects(table, &cv)?)
                .map_err(|problem| Error::GivenSplit { name: split.name.clone(), problem })?,
            Cv::Saved => vec![0; groups.len()],
            &Cv::Across { training_rows, .. } => {
                let fold = |row: usize| if row < training_rows { NEVER_TESTED } else { 0 };
                (0..groups.len()).map(fold).collect()
            }
        };
        let count = distinct(&dealt).into_iter().filter(|&fold| fold != NEVER_TESTED).count();
        // Inner folds are those that training on the same rows would make.
        let groups =
            if matches!(cv, Cv::Groups(_)) { table.groups() } else { held_out.groups.clone() };
        Ok(Self {
            cv,
            seed,
            count,
            dealt,
            held_out,
            groups,
            copies: Vec::new(),
            overlaps: Overlaps::default(),
            is_tuning,
            within,
            is_for_a_confound: false,
        })
    }

    /// Fails if the rows could not be split like this, whatever their labels. A row for each
    /// recording is enough to tell, so it can be asked before any feature is measured.
    pub fn check(table: &FeatureTable, cv: Option<Cv>) -> Result<(), Error> {
        let one_class = vec![0; table.ids().len()];
        let may_be_cut = cv.is_none() && table.ids().len() == 1;
        match cv.unwrap_or_else(|| default::of_nested(table, &one_class)) {
            // Whether there are windows enough cannot be told yet.
            cv if cv.is_personal() => Within::subjects(table, &cv).map(drop),
            // A lone recording may yet be cut into blocks of time.
            Cv::KFold(_) if may_be_cut => Ok(()),
            cv => Self::deal(table, cv, &one_class, 0).map(drop),
        }
    }

    /// The way of splitting, as given or as defaulted.
    pub fn cv(&self) -> &Cv {
        &self.cv
    }

    /// The seed of the deal, which learners use too.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// What was dealt into the folds.
    pub fn held_out(&self) -> &Factor {
        &self.held_out
    }

    /// The folds, as the audit takes them.
    pub fn protocol(&self) -> audit::Protocol {
        let one_pool = || vec![0; self.dealt.len()];
        audit::Protocol {
            folds: self.test_folds().collect(),
            units: self.held_out.groups.clone(),
            pools: self.within.as_ref().map_or_else(one_pool, |within| within.subjects.clone()),
            lead: None,
            seed: self.seed,
        }
    }

    /// For each row, a code that it shares with the rows that inner folds keep beside it.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The rows on each side of a fold.
    pub fn fold(&self, index: usize) -> Fold {
        let mut fold = Fold::of(&self.dealt, index);
        let mut tested = vec![false; self.dealt.len()];
        for &row in &fold.test {
            tested[self.copies[row]] = true;
        }
        fold.train.retain(|&row| !tested[self.copies[row]]);
        self.overlaps.purge(&mut fold, self.dealt.len());
        if let Some(within) = &self.within {
            within.restrict(&mut fold, index);
        }
        fold
    }

    /// Fails unless no fold tests one of these `people` or sessions that it trains on, which `what` needs.
    pub fn check_holds_out(&self, people: &Categories, what: &'static str) -> Result<(), Error> {
        let subjects = people.codes();
        for fold in (0..self.count).map(|index| self.fold(index)) {
            let trained_on = BTreeSet::from_iter(fold.train.iter().map(|&row| subjects[row]));
            if fold.test.iter().any(|&row| trained_on.contains(&subjects[row])) {
                return Err(Error::NoNewPeople { what, cv: self.cv.to_string() });
            }
        }
        Ok(())
    }

    /// For each row, whether it was set aside for choosing settings.
    pub fn tuning_rows(&self) -> &[bool] {
        &self.is_tuning
    }

    /// Each row's test fold, if it has one.
    pub fn test_folds(&self) -> impl Iterator<Item = Option<usize>> {
        self.dealt.iter().map(|&fold| (fold != NEVER_TESTED).then_some(fold))
    }

    /// The protocol, for subjects that were only guessed from the paths.
    pub(crate) fn describe_with_assumed_subjects(&self) -> String {
        if !matches!(self.cv, Cv::Subjects(_) | Cv::Loso | Cv::Given(_)) {
            return self.describe() + " Who is who was assumed.";
        }
        format!(
            "The recordings were put in {} groups, each assumed to be one person. Whole \
             groups were held out, in {} folds. If one person is behind several, the model has met them.",
            distinct(&self.groups).len(),
            self.count
        )
    }

    /// The protocol, in a sentence.
    pub fn describe(&self) -> String {
        let count = self.count;
        let groups = self.held_out.count();
        match &self.cv {
            Cv::Subjects(_) => format!(
                "The {groups} subjects were dealt into {count} folds, and each fold was scored by \
                 a model that had met none of its subjects."
            ),
            Cv::Loso => {
                format!("Each of {groups} subjects was scored by a model trained on the rest.")
            }
            Cv::KFold(_) => format!(
                "The {groups} distinct recordings were shuffled into {count} stratified folds, and \
                 each fold was scored by a model trained on the rest."
            ),
            Cv::Loo => {
                format!("Each of {groups} recordings was scored by a model trained on the rest.")
            }
            Cv::Saved => "A saved model was scored, and no new one was trained.".into(),
            Cv::Across { name, .. } => {
                format!("A model was trained on one corpus, and scored on {name}.")
            }
            Cv::Groups(name) => format!(
                "{} rows were put in {groups} groups by their {name}, and those were dealt into {count} \
                 folds. Each fold was scored by a model that had met none of its groups.",
                if self.is_for_a_confound {
                    format!("The classes follow the {name}, so the")
                } else {
                    "The".into()
                }
            ),
            Cv::Within(_) | Cv::Sessions => {
                self.within.as_ref().map(Within::describe).unwrap_or_default()
            }
            Cv::Column(name) if self.is_tuning.contains(&true) => format!(
                "The column `{name}` gave the split. Any search was scored on its dev rows, and the \
                 model was then fitted on those and any training rows. Only the rest were scored."
            ),
            Cv::Column(name) => format!(
                "The column `{name}` gave the split, with {count} test fold{}.",
                if count == 1 { "" } else { "s" }
            ),
            Cv::Given(split) => format!(
                "Subjects were held out as {} lists them, in {count} test fold{}.",
                split.name,
                if count == 1 { "" } else { "s" }
            ),
        }
    }
}

fn distinct(codes: &[usize]) -> Vec<usize> {
    codes.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
}

fn complete_subjects<'a>(table: &'a FeatureTable, cv: &Cv) -> Result<&'a Categories, Error> {
    let subjects = table.subjects().ok_or_else(|| Error::NoSubjects(cv.to_string()))?;
    complete(table, "subject", subjects)
}

/// The groups of rows that must be in one fold.
fn factor_for(table: &FeatureTable, cv: &Cv) -> Result<Factor, Error> {
    Ok(match cv {
        Cv::Subjects(_) | Cv::Loso => {
            complete_subjects(table, cv)?;
            table.subject_factor().ok_or_else(|| Error::NoSubjects(cv.to_string()))?
        }
        Cv::Given(_) => Factor::new(Grouping::Subject, complete_subjects(table, cv)?.codes()),
        Cv::KFold(_) | Cv::Loo | Cv::Within(_) | Cv::Sessions => table.recording_factor(),
        Cv::Groups(name) => table
            .factor(name)?
            .keeping_whole(&Factor::new(Grouping::Recording, table.recordings().codes())),
        Cv::Column(_) => Factor::new(table.coarsest_factor().grouping, table.groups()),
        Cv::Across { .. } | Cv::Saved => {
            // Either of two corpora may lack subjects, and its rows then go by recording.
            let subjects = Categories::new(table.or_unknown(table.subjects()));
            let key = |(&subject, recording): (&usize, usize)| {
                (subjects.names()[subject].is_empty().then_some(recording), subject)
            };
            Factor::new(
                Grouping::Recording,
                subjects.codes().iter().zip(table.distinct_recordings()).map(key),
            )
        }
    })
}

/// Fails unless `factor` has as many groups as are `needed`.
fn require_groups(cv: &Cv, factor: &Factor, needed: usize) -> Result<(), Error> {
    let found = factor.count();
    if found >= needed {
        return Ok(());
    }
    let what = match &factor.grouping {
        Grouping::Recording => "distinct recordings",
        other => other.plural(),
    };
    Err(Error::TooFew { cv: cv.to_string(), what, needed, found })
}
