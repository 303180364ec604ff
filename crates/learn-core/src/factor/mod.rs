//! Factors: everything that puts a table's rows into groups.
//!
//! The rows of a group are alike whatever their class, so a model can score by recognising the group.
//! Splits, inner folds, intervals, permutations and the audit all take their groups from here.

mod columns;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub use columns::is_date;

use crate::{Categories, Error, FeatureTable, RowKey, Sets, name_key};

/// The windows of a lone recording are put in this many groups.
const BLOCKS: usize = 10;

/// What the rows of one group share.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// Their value in the column with this name, such as `site` or `corpus`.
    Column(String),
    /// The person.
    Subject,
    /// The person and the occasion.
    Session,
    /// The file that they were cut from.
    File,
    /// A stretch of one file's time.
    Block,
    /// The recording, or the family of copies that it is in.
    Recording,
}

impl Grouping {
    /// The name by which [`FeatureTable::factor`] finds it.
    pub fn name(&self) -> &str {
        match self {
            Self::Column(name) => name,
            Self::Subject => "subject",
            Self::Session => "session",
            Self::File => "file",
            Self::Block => "time",
            Self::Recording => "recording",
        }
    }

    /// What its groups are called.
    pub fn plural(&self) -> &'static str {
        match self {
            Self::Column(_) => "groups",
            Self::Subject => "subjects",
            Self::Session => "sessions",
            Self::File => "files",
            Self::Block => "blocks of time",
            Self::Recording => "recordings",
        }
    }
}

/// One way to group a table's rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Factor {
    /// What the rows of a group share.
    pub grouping: Grouping,
    /// For each row, a code that it shares with the rest of its group.
    pub groups: Vec<usize>,
}

impl Factor {
    /// Groups the rows that have equal `keys`. The codes count from 0, in the order of the keys.
    pub fn new<Key: Ord>(grouping: Grouping, keys: impl IntoIterator<Item = Key>) -> Self {
        let keys = Vec::from_iter(keys);
        let distinct = Vec::from_iter(BTreeSet::from_iter(&keys));
        let code = |key| distinct.partition_point(|&other| other < key);
        Self { grouping, groups: keys.iter().map(code).collect() }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        BTreeSet::from_iter(&self.groups).len()
    }

    /// Whether each of the rows' `classes` is in several groups, so that it can be learnt from some and
    /// tested in another.
    pub fn can_be_held_out(&self, classes: &[usize]) -> bool {
        let mut groups_by_class: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for (&class, &group) in classes.iter().zip(&self.groups) {
            groups_by_class.entry(class).or_default().insert(group);
        }
        groups_by_class.values().all(|groups| groups.len() > 1)
    }

    /// Whether there are several groups, and most have only one of the rows' `classes`.
    pub fn has_one_class_each(&self, classes: &[usize]) -> bool {
        let pairs = BTreeSet::from_iter(self.groups.iter().zip(classes)).len();
        let count = self.count();
        count > 1 && 2 * pairs < 3 * count
    }

    /// Whether every group of `finer` lies within one of its own.
    pub fn contains(&self, finer: &Self) -> bool {
        BTreeSet::from_iter(finer.groups.iter().zip(&self.groups)).len() == finer.count()
    }

    /// Merges its groups as far as it takes to part no group of `other`.
    pub fn keeping_whole(self, other: &Self) -> Self {
        let mut sets = Sets::new(self.groups.len());
        sets.join_by(self.groups.iter().map(Some));
        sets.join_by(other.groups.iter().map(Some));
        let firsts = sets.firsts();
        // Each is known by its least code, so that the order of the rows does not matter.
        let mut least_codes = self.groups.clone();
        for (&first, &group) in firsts.iter().zip(&self.groups) {
            least_codes[first] = least_codes[first].min(group);
        }
        Self::new(self.grouping, firsts.iter().map(|&first| least_codes[first]))
    }
}

impl FeatureTable {
    /// The subjects, sessions, files, blocks of time and recordings, as far as they are known. The
    /// coarsest comes first.
    pub fn nested_factors(&self) -> Vec<Factor> {
        let mut factors = Vec::from_iter(self.subject_factor());
        factors.extend(self.session_factor());
        factors.push(self.file_factor());
        factors.extend(self.block_factor());
        factors.push(self.recording_factor());
        factors
    }

    /// The factor with this [name](Grouping::name). Any attribute will do too.
    pub fn factor(&self, name: &str) -> Result<Factor, Error> {
        let is_named = |factor: &Factor| name_key(factor.grouping.name()) == name_key(name);
        let mut factors = self.column_factors().into_iter().chain(self.nested_factors());
        if let Some(factor) = factors.find(is_named) {
            return Ok(factor);
        }
        Ok(Factor::new(Grouping::Column(name.into()), self.attribute(name)?.codes()))
    }

    /// The subjects, if any is known. The speakers within one subject's recordings are one group.
    /// So are any who share a recording and its class, since its room and its topic would give that away.
    pub fn subject_factor(&self) -> Option<Factor> {
        let named = self.subjects()?;
        let owners =
            Categories::new(named.names().iter().map(|name| talk::owner_and_speaker(name).0));
        let subjects =
            Factor::new(Grouping::Subject, named.codes().iter().map(|&code| owners.codes()[code]));
        let recordings = Factor::new(Grouping::Recording, self.recordings().codes());
        if subjects.contains(&recordings) {
            return Some(subjects);
        }
        let classes = Factor::new(Grouping::Recording, self.class_codes());
        Some(if classes.contains(&recordings) {
            subjects.keeping_whole(&recordings)
        } else {
            subjects
        })
    }

    /// Each person's sessions, if any is known. A file of no known session is one of its own.
    pub fn session_factor(&self) -> Option<Factor> {
        let sessions = self.sessions()?.rows();
        let subjects = self.or_unknown(self.subjects());
        let files = self.file_factor().groups;
        let key = |(row, session): (usize, &'_ str)| {
            (subjects[row], name_key(session), session.is_empty().then_some(files[row]))
        };
        Some(Factor::new(Grouping::Session, sessions.enumerate().map(key)))
    }

    /// The files that the rows were cut from.
    pub fn file_factor(&self) -> Factor {
        let ids = self.recordings().names().iter();
        let files = Categories::new(ids.map(|id| RowKey::from_id(id).recording));
        let of_recording = |&recording: &usize| files.codes()[recording];
        Factor::new(Grouping::File, self.recordings().codes().iter().map(of_recording))
    }

    /// A code for each row, which it shares with the rows of the same person in the same recording.
    pub fn recordings_by_person(&self) -> Vec<usize> {
        let recordings = self.recordings().codes();
        let Some(subjects) = self.subjects() else { return recordings.to_vec() };
        let count = subjects.names().len();
        recordings.iter().zip(subjects.codes()).map(|(at, who)| at * count + who).collect()
    }

    /// The recordings, each with its copies.
    pub fn recording_factor(&self) -> Factor {
        Factor::new(Grouping::Recording, self.distinct_recordings())
    }

    /// Each file's stretches of one class, if every row has a time.
    pub fn block_factor(&self) -> Option<Factor> {
        let times = self.times_in_files()?;
        let files = self.file_factor().groups;
        let classes = self.class_codes();
        let mut rows = Vec::from_iter(0..times.len());
        rows.sort_by(|&a, &b| {
            files[a].cmp(&files[b]).then(times[a].start.total_cmp(&times[b].start))
        });
        let mut groups = vec![0; rows.len()];
        let stretches = rows.chunk_by(|&a, &b| (files[a], classes[a]) == (files[b], classes[b]));
        for (block, members) in stretches.enumerate() {
            for &row in members {
                groups[row] = block;
            }
        }
        Some(Factor { grouping: Grouping::Block, groups })
    }

    /// Each row's seconds from the start of its file, unless some row is a whole file.
    pub fn times_in_files(&self) -> Option<Vec<Range<f64>>> {
        let ids = self.recordings().names().iter();
        let parts = Vec::from_iter(ids.map(|id| RowKey::from_id(id).span));
        let time =
            |(&recording, window): (&usize, &Option<Range<f64>>)| match (&parts[recording], window)
            {
                (Some(part), Some(window)) => {
                    Some(part.start + window.start..part.start + window.end)
                }
                (part, window) => part.clone().or(window.clone()),
            };
        self.recordings().codes().iter().zip(self.spans()).map(time).collect()
    }

    /// Each row's class. Rows that have none are all of one.
    fn class_codes(&self) -> Vec<usize> {
        self.labels().map_or(vec![0; self.ids().len()], |labels| labels.codes().to_vec())
    }

    /// The subjects, if there are several. Otherwise it is the coarsest of the
    /// [nested factors](Self::nested_factors) that [can be held out](Factor::can_be_held_out)
    /// without parting a recording from itself or its copies.
    pub fn coarsest_factor(&self) -> Factor {
        if let Some(subjects) = self.subject_factor().filter(|subjects| subjects.count() > 1) {
            return subjects;
        }
        // A number need not have been met in training to be predicted.
        let classes =
            if self.numbers().is_some() { vec![0; self.ids().len()] } else { self.class_codes() };
        let recordings = self.recording_factor();
        for factor in self.nested_factors() {
            let factor = factor.keeping_whole(&recordings);
            if factor.count() < recordings.count() && factor.can_be_held_out(&classes) {
                return factor;
            }
        }
        recordings
    }

    /// Each row's group in the [coarsest factor](Self::coarsest_factor). The windows of a lone
    /// recording go by tenths of its time.
    pub fn groups(&self) -> Vec<usize> {
        let count = self.ids().len();
        let factor = self.coarsest_factor();
        if factor.grouping != Grouping::Subject && self.recordings().names().len() == 1 {
            return (0..count).map(|row| row * BLOCKS / count).collect();
        }
        factor.groups
    }

    /// Whether there are several subjects, and most have only one class, as patients and controls do.
    pub fn subjects_have_one_class(&self) -> bool {
        let (Some(subjects), Some(labels)) = (self.subject_factor(), self.labels()) else {
            return false;
        };
        subjects.has_one_class_each(labels.codes())
    }
}
