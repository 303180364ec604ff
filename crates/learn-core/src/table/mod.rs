mod copies;
mod labels;

use std::collections::{BTreeMap, HashMap, HashSet};

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, CowArray, Ix2};

use crate::{Categories, Degraded, Error, Role, RowKey, matrix, name_key};

/// A matrix of finite values, with NaN for any that is missing. Each column has a name of its own, and each row has a
/// [key](RowKey), an id and perhaps a label.
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureTable {
    columns: Vec<String>,
    values: Array2<f64>,
    rows: Rows,
    degraded: Vec<Degraded>,
}

/// All that is known of the rows apart from their values.
#[derive(Debug, Clone, PartialEq)]
struct Rows {
    ids: Vec<String>,
    recordings: Categories,
    spans: Vec<Option<Range<f64>>>,
    /// The classes, or the strata of `numbers`.
    labels: Option<Categories>,
    numbers: Option<Vec<f64>>,
    /// The name of the column that the labels were taken from.
    target: Option<String>,
    subjects: Option<Categories>,
    sessions: Option<Categories>,
    /// Rows that share a name here are altered copies of each other. Most have the empty name.
    families: Option<Categories>,
    attributes: BTreeMap<String, Categories>,
}

/// `names`, unless all are unknown.
fn if_any_known(names: Categories) -> Option<Categories> {
    names.names().iter().any(|name| !name.is_empty()).then_some(names)
}

fn name_of(names: &Categories, row: usize) -> &str {
    &names.names()[names.codes()[row]]
}

impl Rows {
    fn new(ids: Vec<String>, keys: &[RowKey]) -> Self {
        let optional = |part: fn(&RowKey) -> &Option<String>| {
            if_any_known(Categories::new(keys.iter().map(|key| part(key).as_deref().unwrap_or(""))))
        };
        Self {
            ids,
            recordings: Categories::new(keys.iter().map(|key| &key.recording)),
            spans: keys.iter().map(|key| key.span.clone()).collect(),
            labels: None,
            numbers: None,
            target: None,
            subjects: optional(|key| &key.subject),
            sessions: optional(|key| &key.session),
            families: None,
            attributes: BTreeMap::new(),
        }
    }

    fn pick(&self, rows: &[usize]) -> Self {
        let pick = |all: &Categories| Categories::new(rows.iter().map(|&row| name_of(all, row)));
        let numbers =
            self.numbers.as_ref().map(|all| Vec::from_iter(rows.iter().map(|&row| all[row])));
        let labels = match &numbers {
            Some(numbers) => Some(Categories::strata_of(numbers)),
            None => self.labels.as_ref().map(pick),
        };
        Self {
            ids: rows.iter().map(|&row| self.ids[row].clone()).collect(),
            recordings: pick(&self.recordings),
            spans: rows.iter().map(|&row| self.spans[row].clone()).collect(),
            labels,
            numbers,
            target: self.target.clone(),
            subjects: self.subjects.as_ref().map(pick),
            sessions: self.sessions.as_ref().map(pick),
            families: self.families.as_ref().map(pick),
            attributes: self
                .attributes
                .iter()
                .map(|(name, all)| (name.clone(), pick(all)))
                .collect(),
        }
    }
}

/// `names`, with `.2`, `.3` and so on added to any that an earlier one already has.
pub fn distinct_names(mut names: Vec<String>) -> Vec<String> {
    let given: HashSet<String> = names.iter().cloned().collect();
    let mut copies: HashMap<String, usize> = HashMap::new();
    for name in &mut names {
        let count = copies.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            while given.contains(&format!("{name}.{count}")) {
                *count += 1;
            }
            *name = format!("{name}.{count}");
        }
    }
    names
}

/// Whether `part` is a column's `name`, or a run of its parts between dots: `layer1` and
/// `layer1.x` are part of `a.layer1.x`, but `layer` is not.
pub fn is_part_of_name(part: &str, name: &str) -> bool {
    format!(".{name}.").contains(&format!(".{part}."))
}

impl FeatureTable {
    /// A table whose rows are known only by their ids, as in a file. Rows with one id are from one
    /// recording, and an id may name a window as [`RowKey::id`] does.
    pub fn new(ids: Vec<String>, columns: Vec<String>, values: Array2<f64>) -> Result<Self, Error> {
        let keys: Vec<RowKey> = ids.iter().map(|id| RowKey::from_id(id)).collect();
        Self::checked(Rows::new(ids, &keys), columns, values)
    }

    /// A table from `rows` that each have their values, their class and their subject. An unknown
    /// class or subject is the empty string. The rows are numbered from 0.
    pub fn from_rows<Values: AsRef<[f64]>, Class: AsRef<str>, Subject: AsRef<str>>(
        columns: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = (Values, Class, Subject)>,
    ) -> Result<Self, Error> {
        let columns: Vec<String> = columns.into_iter().map(Into::into).collect();
        let mut values = Array2::zeros((0, columns.len()));
        let mut labels = Vec::new();
        let mut subjects = Vec::new();
        for (row, label, subject) in rows {
            let row = ArrayView1::from(row.as_ref());
            let wrong_width = Error::Shape {
                what: "values in each row",
                expected: columns.len(),
                found: row.len(),
            };
            values.push_row(row).map_err(|_| wrong_width)?;
            labels.push(label);
            subjects.push(subject);
        }
        let ids = (0..labels.len()).map(|row| row.to_string()).collect();
        let table = Self::new(ids, columns, values)?;
        table.with_labels(Categories::new(labels))?.with_subjects(Categories::new(subjects))
    }

    /// A table with a key for each row.
    pub fn keyed(
        keys: &[RowKey],
        columns: Vec<String>,
        values: Array2<f64>,
    ) -> Result<Self, Error> {
        Self::checked(Rows::new(keys.iter().map(RowKey::id).collect(), keys), columns, values)
    }

    fn checked(rows: Rows, columns: Vec<String>, values: Array2<f64>) -> Result<Self, Error> {
        Error::same_size("ids", values.nrows(), rows.ids.len())?;
        matrix::check_or_missing(values.view(), columns.len())?;
        let mut seen = HashSet::new();
        if let Some(repeated) = columns.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::RepeatedColumn(repeated.clone()));
        }
        Ok(Self { columns, values, rows, degraded: Vec::new() })
    }

    /// The rows of several tables, one table after another, in the columns of the first.
    pub fn concatenate(tables: &[&Self]) -> Result<Self, Error> {
        let columns = tables.first().map_or(Vec::new(), |first| first.columns.clone());
        let values = Self::stacked(tables, &columns, |table| Some(&table.values))?;
        let mut degraded: Vec<Degraded> = Vec::new();
        for Degraded { role, .. } in tables.iter().flat_map(|table| &table.degraded) {
            if degraded.iter().all(|earlier| earlier.role != *role) {
                let values = Self::stacked(tables, &columns, |table| table.values_for(role))?;
                degraded.push(Degraded { role: role.clone(), values });
            }
        }
        let ids = tables.iter().flat_map(|table| table.rows.ids.clone()).collect();
        let keys: Vec<RowKey> = tables.iter().flat_map(|table| table.keys()).collect();
        let labels = tables.iter().flat_map(|table| table.label_texts());
        let mut rows = Rows::new(ids, &keys);
        for name in tables.iter().flat_map(|table| table.rows.attributes.keys()) {
            let cells =
                tables.iter().flat_map(|table| table.or_unknown(table.rows.attributes.get(name)));
            rows.attributes.entry(name.clone()).or_insert_with(|| Categories::new(cells));
        }
        rows.target = tables.first().and_then(|first| first.rows.target.clone());
        let whole = Self::checked(rows, columns, values)?;
        let numbers: Option<Vec<&[f64]>> = tables.iter().map(|table| table.numbers()).collect();
        let whole = match numbers {
            Some(numbers) if !numbers.is_empty() => whole.with_numbers(numbers.concat())?,
            _ => whole.with_labels(Categories::new(labels))?,
        };
        whole.with_degraded(degraded)
    }

    /// The `columns` of what `part` gives for each table, with NaN where it gives nothing.
    fn stacked<'a>(
        tables: &[&'a Self],
        columns: &[String],
        part: impl Fn(&'a Self) -> Option<&'a Array2<f64>>,
    ) -> Result<Array2<f64>, Error> {
        let mut values = Array2::zeros((0, columns.len()));
        for table in tables {
            let block = match part(table) {
                Some(source) => source.select(Axis(1), &table.positions(columns)?),
                None => Array2::from_elem((table.values.nrows(), columns.len()), f64::NAN),
            };
            for row in block.rows() {
                // The widths agree, so this cannot fail; the callers' size checks would notice.
                let _ = values.push_row(row);
            }
        }
        Ok(values)
    }

    fn values_for(&self, role: &Role) -> Option<&Array2<f64>> {
        self.degraded.iter().find(|version| version.role == *role).map(|version| &version.values)
    }

    /// Gives the rows these degraded versions, in place of any others. No saved table holds them.
    pub fn with_degraded(self, degraded: Vec<Degraded>) -> Result<Self, Error> {
        for Degraded { values, .. } in &degraded {
            Error::same_size("degraded rows", self.values.nrows(), values.nrows())?;
            matrix::check_or_missing(values.view(), self.columns.len())?;
        }
        Ok(Self { degraded, ..self })
    }

    /// The number of degraded rows that are there to be learnt from.
    pub fn training_copies(&self) -> usize {
        let copies =
            self.degraded.iter().filter(|version| matches!(version.role, Role::Training(_)));
        copies.map(|version| version.rows().count()).sum()
    }

    /// The degraded versions of the rows.
    pub fn degraded(&self) -> &[Degraded] {
        &self.degraded
    }

    /// Each row's name among `names`, which are this table's labels or subjects. An unknown one is empty.
    pub fn or_unknown<'a>(&self, names: Option<&'a Categories>) -> Vec<&'a str> {
        names.map_or_else(|| vec![""; self.rows.ids.len()], |names| names.rows().collect())
    }

    fn positions(&self, columns: &[String]) -> Result<Vec<usize>, Error> {
        let positions: HashMap<&String, usize> = self.columns.iter().zip(0..).collect();
        let missing = columns.iter().filter(|name| !positions.contains_key(name));
        let found: Option<Vec<usize>> =
            columns.iter().map(|name| positions.get(name).copied()).collect();
        found.ok_or_else(|| Error::MissingColumns(missing.cloned().collect()))
    }

    /// The values in the named columns, in that order.
    pub fn values_in(&self, columns: &[String]) -> Result<CowArray<'_, f64, Ix2>, Error> {
        if columns == self.columns {
            return Ok(self.values.view().into());
        }
        Ok(self.values.select(Axis(1), &self.positions(columns)?).into())
    }

    /// The named columns alone, in that order.
    pub fn select(&self, columns: &[String]) -> Result<Self, Error> {
        let positions = self.positions(columns)?;
        let values = self.values.select(Axis(1), &positions);
        let degraded = self.degraded.iter().map(|version| version.select(Axis(1), &positions));
        Self::checked(self.rows.clone(), columns.to_vec(), values)?
            .with_degraded(degraded.collect())
    }

    /// Gives the columns other names.
    pub fn with_column_names(self, names: Vec<String>) -> Result<Self, Error> {
        Self::checked(self.rows, names, self.values)?.with_degraded(self.degraded)
    }

    /// Adds columns in which every value is missing. Any degraded versions are lost.
    pub fn with_empty_columns(self, names: &[String]) -> Result<Self, Error> {
        let columns = [&self.columns, names].concat();
        let value = |position| self.values.get(position).copied().unwrap_or(f64::NAN);
        let values = Array2::from_shape_fn((self.values.nrows(), columns.len()), value);
        Self::checked(self.rows, columns, values)
    }

    /// Copies the table with other `values`. The copy has no degraded versions.
    pub fn clone_with_values(&self, values: Array2<f64>) -> Result<Self, Error> {
        Self::checked(self.rows.clone(), self.columns.clone(), values)
    }

    /// Replaces the values by as many others, which have no degraded versions.
    pub fn with_values(self, values: Array2<f64>) -> Result<Self, Error> {
        Self::checked(self.rows, self.columns, values)
    }

    /// Puts `prefix` before each recording's id, and so before each row's.
    pub fn with_id_prefix(mut self, prefix: &str) -> Self {
        for id in &mut self.rows.ids {
            id.insert_str(0, prefix);
        }
        let recordings = self.rows.recordings.rows().map(|id| format!("{prefix}{id}"));
        self.rows.recordings = Categories::new(recordings);
        self
    }

    /// Makes a whole recording of each row for whose id `is_whole` holds.
    pub fn with_whole_recordings(mut self, is_whole: impl Fn(&str) -> bool) -> Self {
        let Rows { ids, recordings, spans, .. } = &mut self.rows;
        let mut names: Vec<&str> = recordings.rows().collect();
        for (row, id) in ids.iter().enumerate().filter(|(_, id)| is_whole(id)) {
            names[row] = id;
            spans[row] = None;
        }
        *recordings = Categories::new(names);
        self
    }

    /// Gives each row a class. If every name is empty, the table stays unlabelled.
    pub fn with_labels(mut self, labels: Categories) -> Result<Self, Error> {
        self.rows.labels = self.one_for_each_row("labels", labels)?;
        self.rows.numbers = None;
        Ok(self)
    }

    /// Gives each row a subject. If every name is empty, the subjects stay unknown.
    pub fn with_subjects(mut self, subjects: Categories) -> Result<Self, Error> {
        self.rows.subjects = self.one_for_each_row("subjects", subjects)?;
        Ok(self)
    }

    /// Gives each row a session. If every name is empty, the sessions stay unknown.
    pub fn with_sessions(mut self, sessions: Categories) -> Result<Self, Error> {
        self.rows.sessions = self.one_for_each_row("sessions", sessions)?;
        Ok(self)
    }

    /// Says which rows are altered copies of each other: those that share a name that is not empty.
    pub fn with_families(mut self, families: Categories) -> Result<Self, Error> {
        self.rows.families = self.one_for_each_row("families", families)?;
        Ok(self)
    }

    /// Adds something else that is known of each row, such as its site. It is never a feature.
    pub fn with_attribute(mut self, name: &str, values: Categories) -> Result<Self, Error> {
        if let Some(values) = self.one_for_each_row("attributes", values)? {
            self.rows.attributes.insert(name.into(), values);
        }
        Ok(self)
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| name_key(column) == name_key(name))
    }

    /// Makes the feature with this name, if there is one, an attribute as well.
    pub fn with_column_as_attribute(self, name: &str) -> Result<Self, Error> {
        let Some(position) = self.position_of(name) else { return Ok(self) };
        let values = Categories::new(self.values.column(position).iter().map(f64::to_string));
        let name = self.columns[position].clone();
        self.with_attribute(&name, values)
    }

    /// Leaves out the feature with this name, if there is one.
    pub fn without_column(self, name: &str) -> Result<Self, Error> {
        let Some(position) = self.position_of(name) else { return Ok(self) };
        let mut others = self.columns.clone();
        others.remove(position);
        self.select(&others)
    }

    /// All else that is known of the rows, by name.
    pub fn attributes(&self) -> &BTreeMap<String, Categories> {
        &self.rows.attributes
    }

    /// The table, with each of these columns [as an attribute](Self::with_column_as_attribute) too.
    pub fn with_columns_as_attributes(self, names: &[String]) -> Result<Self, Error> {
        names.iter().try_fold(self, |table, name| table.with_column_as_attribute(name))
    }

    /// The attribute with this name, in any case. The `label`, `subject` and `session` count too.
    pub fn attribute(&self, name: &str) -> Result<&Categories, Error> {
        let Rows { labels, subjects, sessions, attributes, .. } = &self.rows;
        let roles = [("label", labels), ("subject", subjects), ("session", sessions)];
        let roles = roles.into_iter().filter_map(|(role, values)| Some((role, values.as_ref()?)));
        let all: Vec<_> = attributes
            .iter()
            .map(|(attribute, values)| (&**attribute, values))
            .chain(roles)
            .collect();
        let found = all.iter().find(|(attribute, _)| name_key(attribute) == name_key(name));
        found.map(|&(_, values)| values).ok_or_else(|| Error::NoAttribute {
            name: name.into(),
            known: all.iter().map(|&(attribute, _)| attribute.into()).collect(),
        })
    }

    fn one_for_each_row(
        &self,
        what: &'static str,
        names: Categories,
    ) -> Result<Option<Categories>, Error> {
        Error::same_size(what, self.rows.ids.len(), names.codes().len())?;
        Ok(if_any_known(names))
    }

    /// The rows' names.
    pub fn ids(&self) -> &[String] {
        &self.rows.ids
    }

    /// Where each row comes from.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = RowKey> {
        let known = |names: Option<&Categories>, row: usize| {
            Some(name_of(names?, row)).filter(|name| !name.is_empty()).map(String::from)
        };
        (0..self.rows.ids.len()).map(move |row| RowKey {
            recording: name_of(&self.rows.recordings, row).into(),
            span: self.rows.spans[row].clone(),
            subject: known(self.subjects(), row),
            session: known(self.rows.sessions.as_ref(), row),
        })
    }

    /// The columns' names.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The values, a row for each id.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// Whether any value is missing.
    pub fn has_missing(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }

    /// The classes, if any row has one. Of [numbers](Self::with_numbers), they are the strata.
    pub fn labels(&self) -> Option<&Categories> {
        self.rows.labels.as_ref()
    }

    /// The subjects, if any row has one.
    pub fn subjects(&self) -> Option<&Categories> {
        self.rows.subjects.as_ref()
    }

    /// The sessions, if any row has one. Two people may each have a session of one name.
    pub fn sessions(&self) -> Option<&Categories> {
        self.rows.sessions.as_ref()
    }

    /// The recording that each row comes from.
    pub fn recordings(&self) -> &Categories {
        &self.rows.recordings
    }

    /// Each row's window, unless it is a whole recording.
    pub fn spans(&self) -> &[Option<Range<f64>>] {
        &self.rows.spans
    }

    /// The rows for which `keep` holds, given each row's number.
    pub fn filter(&self, keep: impl Fn(usize) -> bool) -> Self {
        let rows: Vec<usize> = (0..self.rows.ids.len()).filter(|&row| keep(row)).collect();
        self.select_rows(&rows)
    }

    /// Gives a table of these `rows`, in this order. Panics unless each is within the table.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.clone(),
            values: crate::matrix::select_rows(self.values.view(), rows),
            rows: self.rows.pick(rows),
            degraded: self.degraded.iter().map(|version| version.select(Axis(0), rows)).collect(),
        }
    }
}
