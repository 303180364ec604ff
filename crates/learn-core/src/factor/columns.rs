//! Which of a table's other columns put its rows into groups.

use std::collections::BTreeSet;

use super::{Factor, Grouping};
use crate::{Categories, FeatureTable, class_key, name_key, words_of};

/// A column whose name ends in one of these words holds groups, even if it writes them as numbers.
const GROUP_WORDS: [&str; 17] = [
    "site",
    "centre",
    "center",
    "hospital",
    "clinic",
    "lab",
    "corpus",
    "dataset",
    "cohort",
    "batch",
    "device",
    "scanner",
    "microphone",
    "mic",
    "room",
    "operator",
    "session",
];
/// What may stand beside such a word.
const NUMBER_WORDS: [&str; 7] = ["id", "no", "nr", "num", "number", "code", "index"];
/// A column with one of these words in its name gives the class in another form, or describes it.
const LABEL_WORDS: [&str; 28] = [
    "label",
    "labels",
    "class",
    "emotion",
    "target",
    "diagnosis",
    "dx",
    "category",
    "y",
    "group",
    "condition",
    "status",
    "subtype",
    "severity",
    "stage",
    "grade",
    "score",
    "rating",
    "medication",
    "drug",
    "dose",
    "treatment",
    "arousal",
    "valence",
    "dominance",
    "intensity",
    "notes",
    "comments",
];
/// A column whose name ends in one of these words says when a row was recorded,
const DATE_WORDS: [&str; 6] = ["date", "day", "year", "timestamp", "datetime", "recorded"];
/// and so does one that is called just this.
const ORDER_WORDS: [&str; 4] = ["time", "onset", "trial", "order"];
/// A feature whose name ends in one of these words is the time within a person's course.
const COURSE_WORDS: [&str; 8] =
    ["time", "day", "days", "week", "weeks", "month", "months", "visit"];
/// Any other column of more numbers than this is a measurement, such as an age.
const MOST_NUMBERED_GROUPS: usize = 10;

/// Whether a name is one such as `recording_site` or `Batch No.`, and not one such as `batch_size`.
fn names_groups(name: &str) -> bool {
    let mut words = words_of(name);
    words.retain(|word| {
        !NUMBER_WORDS.contains(&word.as_str()) && !LABEL_WORDS.contains(&word.as_str())
    });
    words.last().is_some_and(|last| GROUP_WORDS.contains(&last.as_str()))
}

/// Whether a name is one such as `site` or `Session No.`. It is stricter than [`names_groups`], since
/// `time_in_hospital` and `lab_score` are features.
fn is_only_a_group_word(name: &str) -> bool {
    match &words_of(name)[..] {
        [group] => GROUP_WORDS.contains(&group.as_str()),
        [group, number] => {
            GROUP_WORDS.contains(&group.as_str()) && NUMBER_WORDS.contains(&number.as_str())
        }
        _ => false,
    }
}

/// Whether `cell` starts as `2024-01-13` does. Such cells sort by their time.
pub fn is_date(cell: &str) -> bool {
    let fits =
        |(byte, model): (u8, u8)| if model == b'0' { byte.is_ascii_digit() } else { byte == model };
    cell.len() >= 10 && cell.bytes().zip("0000-00-00".bytes()).all(fits)
}

/// Each row's place in time, if the column holds dates, or numbers under a name such as `day`.
fn times_in(name: &str, column: &Categories) -> Option<Vec<f64>> {
    let mut words = words_of(name);
    if words.iter().any(|word| {
        ["birth", "born", "dob"].contains(&word.as_str()) || LABEL_WORDS.contains(&word.as_str())
    }) {
        return None;
    }
    if column.names().iter().all(|cell| is_date(cell)) {
        return Some(column.codes().iter().map(|&code| code as f64).collect());
    }
    words.retain(|word| !NUMBER_WORDS.contains(&word.as_str()));
    let last = words.last()?.as_str();
    if DATE_WORDS.contains(&last) || words.len() == 1 && ORDER_WORDS.contains(&last) {
        return column.rows().map(|cell| cell.parse().ok()).collect();
    }
    None
}

fn is_measurement(name: &str, column: &Categories) -> bool {
    let is_number =
        |cell: &String| cell.is_empty() || cell.replace(',', ".").parse::<f64>().is_ok();
    let is_identifier = words_of(name).last().is_some_and(|word| word == "id" || word == "family");
    column.names().len() > MOST_NUMBERED_GROUPS
        && column.names().iter().all(is_number)
        && !names_groups(name)
        && !is_identifier
}

/// The columns that are named as groups, taken together, unless one of them says it all. Two sites may
/// each have a room 1.
fn combined(columns: &[Factor]) -> Option<Factor> {
    let named =
        Vec::from_iter(columns.iter().filter(|column| names_groups(column.grouping.name())));
    let name = Vec::from_iter(named.iter().map(|column| column.grouping.name())).join("+");
    let key = |row: usize| Vec::from_iter(named.iter().map(|column| column.groups[row]));
    let together = Factor::new(Grouping::Column(name), (0..named.first()?.groups.len()).map(key));
    named.iter().all(|column| column.count() < together.count()).then_some(together)
}

impl FeatureTable {
    /// A factor for each attribute that has groups: neither a measurement, nor the class in other
    /// words. A feature that is called `site` or the like counts too.
    pub fn column_factors(&self) -> Vec<Factor> {
        let mut factors = Vec::from_iter(self.shared_sessions());
        for (name, column) in self.attributes() {
            let is_the_session = Some(column) == self.sessions();
            if !is_the_session
                && !is_measurement(name, column)
                && !self.restates_classes(name, column)
            {
                // `North` and `north ` are one site.
                let keys = Vec::from_iter(column.names().iter().map(|cell| name_key(cell)));
                let cells = column.codes().iter().map(|&code| &keys[code]);
                factors.push(Factor::new(Grouping::Column(name.clone()), cells));
            }
        }
        for (name, column) in self.columns().iter().zip(self.values().columns()) {
            if names_groups(name) && !self.attributes().contains_key(name) {
                let cells = column.iter().map(|value| value.to_bits());
                factors.push(Factor::new(Grouping::Column(name.clone()), cells));
            }
        }
        factors.extend(combined(&factors));
        factors.retain(|factor| (2..self.ids().len()).contains(&factor.count()));
        factors
    }

    /// The features that only number a site, a session or the like. Each has such a name, and whole
    /// numbers that recur.
    pub fn numbered_groups(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (name, column) in self.columns().iter().zip(self.values().columns()) {
            if is_only_a_group_word(name)
                && column.iter().all(|value| value.is_nan() || value.fract() == 0.0)
            {
                let distinct = BTreeSet::from_iter(column.iter().map(|value| value.to_bits()));
                if 2 * distinct.len() <= column.len() {
                    names.push(name.clone());
                }
            }
        }
        names
    }

    /// The attributes that say when each row was recorded, with a number for each row that sorts them so.
    pub fn time_columns(&self) -> Vec<(&str, Vec<f64>)> {
        let attributes = self.attributes().iter();
        attributes
            .filter_map(|(name, column)| Some((name.as_str(), times_in(name, column)?)))
            .collect()
    }

    /// When each row was recorded, as well as the table can tell, and what that is counted in. It serves to draw a person's
    /// course, and falls back on the order of their rows.
    pub fn times_for_courses(&self) -> (String, Vec<f64>) {
        if let Some((name, times)) = self.time_columns().into_iter().next() {
            return (name.into(), times);
        }
        let is_time = |name: &str| {
            words_of(name).last().is_some_and(|last| COURSE_WORDS.contains(&last.as_str()))
        };
        for (name, column) in self.columns().iter().zip(self.values().columns()) {
            // A measured feature has its set's name and a dot before its own.
            if is_time(name) && !name.contains('.') && column.iter().all(|time| !time.is_nan()) {
                return (name.clone(), column.to_vec());
            }
        }
        if let Some(sessions) = self.sessions() {
            return (
                "Session".into(),
                sessions.codes().iter().map(|&code| code as f64 + 1.0).collect(),
            );
        }
        let people =
            Factor::new(Grouping::Subject, self.subjects().unwrap_or(self.recordings()).codes());
        if let Some(times) = self.times_in_files().filter(|_| self.file_factor().contains(&people))
        {
            return ("Time (s)".into(), times.iter().map(|time| time.start).collect());
        }
        let mut counts = vec![0.0; people.count()];
        let next = |&person: &usize| {
            counts[person] += 1.0;
            counts[person]
        };
        ("Row".into(), people.groups.iter().map(next).collect())
    }

    /// The attributes that would be factors, if they were not taken to restate or describe the class.
    pub fn class_descriptions(&self) -> Vec<Factor> {
        let attributes = self.attributes().iter();
        let descriptions = attributes.filter(|(name, column)| {
            !is_measurement(name, column) && self.restates_classes(name, column)
        });
        descriptions
            .map(|(name, column)| Factor::new(Grouping::Column(name.clone()), column.codes()))
            .collect()
    }

    /// The sessions, if each holds whole people, as the days of a clinic do.
    pub(super) fn shared_sessions(&self) -> Option<Factor> {
        let sessions = Factor::new(Grouping::Column("session".into()), self.sessions()?.codes());
        let subjects = self.subject_factor()?;
        (sessions.contains(&subjects) && sessions.count() < subjects.count()).then_some(sessions)
    }

    /// Whether a column is named as labels or their details are, mostly holds the classes' own names, or is filled in
    /// only for some classes, as a medication is.
    fn restates_classes(&self, name: &str, column: &Categories) -> bool {
        // Sites that are called after the classes are still sites.
        if names_groups(name) {
            return false;
        }
        if words_of(name).iter().any(|word| LABEL_WORDS.contains(&word.as_str())) {
            return true;
        }
        let are_blank = Factor::new(Grouping::Recording, column.rows().map(str::is_empty));
        if are_blank.count() > 1
            && are_blank.contains(&Factor::new(Grouping::Recording, self.class_codes()))
        {
            return true;
        }
        let classes = self.labels().into_iter().flat_map(Categories::names);
        let classes = BTreeSet::from_iter(classes.map(|class| class_key(class)));
        let is_class =
            |cell: &str| cell.parse::<f64>().is_err() && classes.contains(&class_key(cell));
        let counts = column.names().iter().zip(column.counts());
        let rows: usize = counts.filter(|(cell, _)| is_class(cell)).map(|(_, rows)| rows).sum();
        2 * rows > self.ids().len()
    }
}
