//! Joining each modality's table to the others, by recording and by time.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use ndarray::{Array2, s};

use super::Modality;
use crate::{Categories, Degraded, Error, FeatureTable, Role, RowKey, name_key};

/// One modality's rows.
#[derive(Debug, Clone)]
pub struct JoinPart<'a> {
    /// The modality's name.
    pub name: &'a str,
    /// The modality's table.
    pub table: &'a FeatureTable,
    /// For any recording whose file started after the first part's, how many seconds after.
    pub delays: BTreeMap<String, f64>,
}

/// A row of the result.
struct Joined {
    key: RowKey,
    /// The row that this one comes from, in each part that has one.
    sources: Vec<Option<usize>>,
}

impl FeatureTable {
    /// The parts' columns side by side. Whole recordings are paired by id, and windows with the
    /// nearest that they share half their time with. A row with no partner stays, and lacks the
    /// other modalities. Its times and label are those of the first part that has it.
    pub fn joined(parts: &[JoinPart<'_>]) -> Result<Self, Error> {
        let rows = paired_rows(parts)?;
        let mut columns = Vec::new();
        for JoinPart { name, table, .. } in parts {
            columns
                .extend(table.columns().iter().map(|column| Modality::joined_name(name, column)));
        }
        let mut degraded: Vec<Degraded> = Vec::new();
        for Degraded { role, .. } in parts.iter().flat_map(|part| part.table.degraded()) {
            if !degraded.iter().any(|earlier| earlier.role.matches(role)) {
                let values = side_by_side(parts, &rows, Some(role));
                degraded.push(Degraded { role: joined_role(role, parts), values });
            }
        }
        let keys = Vec::from_iter(rows.iter().map(|row| row.key.clone()));
        let mut table = Self::keyed(&keys, columns, side_by_side(parts, &rows, None))?
            .with_degraded(degraded)?
            .with_labels(agreed("label", parts, &rows, Self::labels, |row| {
                is_one_span(row, parts)
            })?)?
            .with_subjects(agreed("subject", parts, &rows, Self::subjects, |_| true)?)?;
        for name in parts.iter().flat_map(|part| part.table.attributes().keys()) {
            let first = |row| names_for(row, parts, |table| table.attributes().get(name)).next();
            let values = Categories::new(rows.iter().map(|row| first(row).unwrap_or("")));
            table = table.with_attribute(name, values)?;
        }
        Ok(table)
    }
}

fn paired_rows(parts: &[JoinPart<'_>]) -> Result<Vec<Joined>, Error> {
    let mut recordings: Vec<Vec<Joined>> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for (index, part) in parts.iter().enumerate() {
        let mut added: BTreeMap<usize, Vec<Joined>> = BTreeMap::new();
        for (row, mut key) in part.table.keys().enumerate() {
            let delay = part.delays.get(&key.recording).copied().unwrap_or(0.0);
            key.span = key.span.map(|span| span.start + delay..span.end + delay);
            let next = positions.len();
            let position = *positions.entry(key.recording.clone()).or_insert(next);
            let mut sources = vec![None; parts.len()];
            sources[index] = Some(row);
            added.entry(position).or_default().push(Joined { key, sources });
        }
        recordings.resize_with(positions.len(), Vec::new);
        for (position, mut new) in added {
            new.sort_by_key(middle);
            if new.len() > 1 && new.iter().any(|row| row.key.span.is_none()) {
                let id = new.swap_remove(0).key.recording;
                return Err(Error::RepeatedId { id, modality: part.name.into() });
            }
            merge(&mut recordings[position], new, index);
        }
    }
    Ok(recordings.into_iter().flatten().collect())
}

/// The middle of a row's span. It is in milliseconds, so that a tie is one whatever the rounding.
fn middle(row: &Joined) -> i64 {
    row.key.span.as_ref().map_or(0, |span| (500.0 * (span.start + span.end)).round() as i64)
}

/// Pairs the `new` rows of one recording and one `part` with those so far. Both are in time order.
fn merge(rows: &mut Vec<Joined>, new: Vec<Joined>, part: usize) {
    let earlier_times = Vec::from_iter(rows.iter().map(middle));
    let new_times = Vec::from_iter(new.iter().map(middle));
    for (index, row) in new.into_iter().enumerate() {
        // Ties go opposite ways, so that grids half a step apart still choose each other.
        let partner = nearest(&earlier_times, 2 * new_times[index] - 1).filter(|&earlier| {
            nearest(&new_times, 2 * earlier_times[earlier] + 1) == Some(index)
                && share_half(&rows[earlier].key.span, &row.key.span)
        });
        match partner {
            Some(earlier) => rows[earlier].sources[part] = row.sources[part],
            None => rows.push(row),
        }
    }
    rows.sort_by_key(middle);
}

/// The position among ascending `times` of the one nearest to half of `twice_the_time`.
fn nearest(times: &[i64], twice_the_time: i64) -> Option<usize> {
    let after = times.partition_point(|&time| 2 * time < twice_the_time);
    let around = after.saturating_sub(1)..times.len().min(after + 1);
    around.min_by_key(|&position| (2 * times[position] - twice_the_time).abs())
}

fn share_half(a: &Option<Range<f64>>, b: &Option<Range<f64>>) -> bool {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
    let shared = a.end.min(b.end) - a.start.max(b.start);
    2.0 * shared >= f64::min(a.end - a.start, b.end - b.start) - 1e-3
}

fn version_of<'a>(table: &'a FeatureTable, role: &Role) -> Option<&'a Degraded> {
    table.degraded().iter().find(|degraded| degraded.role.matches(role))
}

/// A stress does different things at different rates, so its description may have to name the modalities.
fn joined_role(role: &Role, parts: &[JoinPart<'_>]) -> Role {
    let Role::Stress { kind, .. } = role else { return role.clone() };
    let roles = Vec::from_iter(parts.iter().map(|part| Some(&version_of(part.table, role)?.role)));
    if roles.iter().all(|&of_part| of_part == Some(role)) {
        return role.clone();
    }
    let mut descriptions = Vec::new();
    for (part, of_part) in parts.iter().zip(roles) {
        if let Some(Role::Stress { description, .. }) = of_part {
            descriptions.push(format!("{}: {description}", part.name));
        }
    }
    Role::Stress { kind: kind.clone(), description: descriptions.join("; ") }
}

/// The values, or those of the degraded version with this `role`. A modality that has no such version
/// stays clean. So does one whose training copy could not be measured.
fn side_by_side(parts: &[JoinPart<'_>], rows: &[Joined], role: Option<&Role>) -> Array2<f64> {
    let width = parts.iter().map(|part| part.table.columns().len()).sum();
    let mut all = Array2::from_elem((rows.len(), width), f64::NAN);
    let mut start = 0;
    for (index, JoinPart { table, .. }) in parts.iter().enumerate() {
        let version = role.and_then(|role| version_of(table, role));
        let end = start + table.columns().len();
        for (row, joined) in rows.iter().enumerate() {
            let Some(source) = joined.sources[index] else { continue };
            let version = version.filter(|degraded| {
                degraded.has(source) || !matches!(degraded.role, Role::Training(_))
            });
            let values = version.map_or(table.values(), |degraded| degraded.values.view());
            all.slice_mut(s![row, start..end]).assign(&values.row(source));
        }
        start = end;
    }
    all
}

/// What each part that knows it calls `row`, among the names that `pick` takes from its table.
fn names_for<'a>(
    row: &'a Joined,
    parts: &'a [JoinPart<'a>],
    pick: impl Fn(&'a FeatureTable) -> Option<&'a Categories>,
) -> impl Iterator<Item = &'a str> {
    let name = move |(part, source): (&'a JoinPart<'a>, &Option<usize>)| {
        let names = pick(part.table)?;
        Some(names.names()[names.codes()[(*source)?]].as_str())
    };
    parts.iter().zip(&row.sources).filter_map(name).filter(|name| !name.is_empty())
}

/// Whether every part gives `row` the same times. Windows that are a little apart may differ in class.
fn is_one_span(row: &Joined, parts: &[JoinPart<'_>]) -> bool {
    let own_span = |(part, source): (&JoinPart<'_>, &Option<usize>)| {
        Some(part.table.spans()[(*source)?].clone())
    };
    parts.iter().zip(&row.sources).filter_map(own_span).all(|span| span == row.key.span)
}

/// Each row's label or subject. Fails if the parts differ on a row where they `must_agree`.
fn agreed(
    what: &'static str,
    parts: &[JoinPart<'_>],
    rows: &[Joined],
    pick: fn(&FeatureTable) -> Option<&Categories>,
    must_agree: impl Fn(&Joined) -> bool,
) -> Result<Categories, Error> {
    let mut all = Vec::new();
    for row in rows {
        let mut names = names_for(row, parts, pick);
        let first = names.next().unwrap_or("");
        let other = names.find(|other| name_key(other) != name_key(first));
        if let Some(other) = other
            && must_agree(row)
        {
            return Err(Error::Disagreement {
                id: row.key.id(),
                what,
                names: [first.into(), other.into()],
            });
        }
        all.push(first);
    }
    Ok(Categories::new(all))
}
