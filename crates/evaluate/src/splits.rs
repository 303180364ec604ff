use std::collections::{BTreeSet, HashMap};

use learn_core::{Categories, FeatureTable, Fold, deal_folds, name_key};

use crate::{Cv, Error, GivenSplit, SplitProblem};

const DEFAULT_FOLDS: usize = 5;
/// The fold of rows that are only ever trained on.
const NEVER_TESTED: usize = usize::MAX;

/// A table's rows dealt into folds.
///
/// Under every [`Cv`], a recording's windows stay together, and a row is never trained on in a
/// fold that tests a copy of it.
#[derive(Debug, Clone)]
pub struct Splits {
    cv: Cv,
    seed: u64,
    count: usize,
    dealt: Vec<usize>,
    groups: Vec<usize>,
    originals: Vec<usize>,
}

/// The table's labels, provided that every row has one and there are at least two classes.
pub fn complete_labels(table: &FeatureTable) -> Result<&Categories, Error> {
    let labels = complete(table, "label", table.labels().ok_or(Error::NoLabels)?)?;
    match labels.names() {
        [] => Err(Error::NoLabels),
        [only] => Err(Error::OneClass(only.clone())),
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
    /// Deals the folds. With no `cv` there are five, of whole subjects if there are several.
    pub fn new(table: &FeatureTable, cv: Option<Cv>, seed: u64) -> Result<Self, Error> {
        let labels = complete_labels(table)?;
        let cv = cv.unwrap_or_else(|| default_cv(table));
        let groups = fold_groups(table, &cv)?;
        let dealt = deal(table, &cv, labels.codes(), &groups, seed)?;
        let count = distinct(&dealt).into_iter().filter(|&fold| fold != NEVER_TESTED).count();
        Ok(Self { cv, seed, count, dealt, groups, originals: table.originals() })
    }

    /// Fails if the rows could not be split like this, whatever their labels. A row for each
    /// recording is enough to tell, so it can be asked before any feature is measured.
    pub fn check(table: &FeatureTable, cv: Option<Cv>) -> Result<(), Error> {
        let cv = cv.unwrap_or_else(|| default_cv(table));
        let groups = fold_groups(table, &cv)?;
        deal(table, &cv, &vec![0; groups.len()], &groups, 0).map(drop)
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

    /// Each row's subject if subjects are held out, and otherwise its recording.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The rows on each side of a fold.
    pub fn fold(&self, index: usize) -> Fold {
        let mut fold = Fold::of(&self.dealt, index);
        let mut tested = vec![false; self.dealt.len()];
        for &row in &fold.test {
            tested[self.originals[row]] = true;
        }
        fold.train.retain(|&row| !tested[self.originals[row]]);
        fold
    }

    /// Each row's test fold, if it has one.
    pub fn test_folds(&self) -> impl Iterator<Item = Option<usize>> {
        self.dealt.iter().map(|&fold| (fold != NEVER_TESTED).then_some(fold))
    }

    /// The protocol, in a sentence.
    pub fn describe(&self) -> String {
        let count = self.count;
        let groups = distinct(&self.groups).len();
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
            Cv::Across { name, .. } => format!(
                "A model was trained on one corpus, and scored on the classes that it shares with {name}."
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

fn default_cv(table: &FeatureTable) -> Cv {
    match table.subjects().map_or(0, |subjects| subjects.names().len()) {
        0 | 1 => Cv::KFold(distinct(&table.distinct_recordings()).len().clamp(2, DEFAULT_FOLDS)),
        subjects => Cv::Subjects(subjects.min(DEFAULT_FOLDS)),
    }
}

fn complete_subjects<'a>(table: &'a FeatureTable, cv: &Cv) -> Result<&'a Categories, Error> {
    let subjects = table.subjects().ok_or_else(|| Error::NoSubjects(cv.to_string()))?;
    complete(table, "subject", subjects)
}

/// For each row, a code that it shares with the rows that must be in the same fold.
fn fold_groups(table: &FeatureTable, cv: &Cv) -> Result<Vec<usize>, Error> {
    if !cv.holds_out_subjects() {
        return Ok(table.distinct_recordings());
    }
    if !matches!(cv, Cv::Across { .. }) {
        return Ok(complete_subjects(table, cv)?.codes().to_vec());
    }
    // Either of two corpora may lack subjects, and its rows then go by recording.
    let names = table.or_unknown(table.subjects());
    let mut groups = Categories::new(&names).codes().to_vec();
    for (row, recording) in table.distinct_recordings().into_iter().enumerate() {
        if names[row].is_empty() {
            groups[row] = names.len() + recording;
        }
    }
    Ok(groups)
}

/// Each row's fold.
fn deal(
    table: &FeatureTable,
    cv: &Cv,
    labels: &[usize],
    groups: &[usize],
    seed: u64,
) -> Result<Vec<usize>, Error> {
    let codes = distinct(groups);
    let require_groups = |needed: usize| {
        if codes.len() >= needed {
            return Ok(());
        }
        let what = if cv.holds_out_subjects() { "subjects" } else { "distinct recordings" };
        Err(Error::TooFew { cv: cv.to_string(), what, needed, found: codes.len() })
    };
    match cv {
        &Cv::Subjects(count) | &Cv::KFold(count) => {
            require_groups(count.max(2))?;
            Ok(deal_folds(labels, groups, count.max(2), seed))
        }
        Cv::Loso | Cv::Loo => {
            require_groups(2)?;
            Ok(groups.iter().map(|group| codes.partition_point(|code| code < group)).collect())
        }
        Cv::Given(split) => given_folds(split, complete_subjects(table, cv)?)
            .map_err(|problem| Error::GivenSplit { name: split.name.clone(), problem }),
        &Cv::Across { training_rows, .. } => {
            let fold = |row: usize| if row < training_rows { NEVER_TESTED } else { 0 };
            Ok((0..groups.len()).map(fold).collect())
        }
    }
}

fn given_folds(split: &GivenSplit, subjects: &Categories) -> Result<Vec<usize>, SplitProblem> {
    let mut listed = HashMap::new();
    for (subject, fold) in &split.folds {
        let fold = name_key(fold);
        let fold = if fold == "training" { "train".into() } else { fold };
        if fold != "train" && strsim::damerau_levenshtein(&fold, "train") == 1 {
            return Err(SplitProblem::NearlyTrain(fold));
        }
        if listed.insert(name_key(subject), fold.clone()).is_some_and(|earlier| earlier != fold) {
            return Err(SplitProblem::TwoFolds(subject.clone()));
        }
    }
    let fold_of = |subject: &String| listed.get(&name_key(subject));
    let mut unlisted = subjects.names().to_vec();
    unlisted.retain(|subject| fold_of(subject).is_none());
    if !unlisted.is_empty() {
        return Err(SplitProblem::Unlisted(unlisted));
    }
    let folds = Categories::new(subjects.names().iter().filter_map(fold_of));
    if folds.names().len() < 2 {
        return Err(SplitProblem::OneFold);
    }
    let train = folds.find("train").unwrap_or(NEVER_TESTED);
    let renumber =
        |fold: usize| if fold == train { NEVER_TESTED } else { fold - usize::from(fold > train) };
    Ok(subjects.codes().iter().map(|&subject| renumber(folds.codes()[subject])).collect())
}
