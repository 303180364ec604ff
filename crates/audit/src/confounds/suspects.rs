//! Everything that groups the rows, and should not give their classes away.

use learn_core::{Code, Factor, Facts, FeatureTable, Grouping, Outline, Provenance};

/// A bin holds about this many rows or more.
const LEAST_ROWS_IN_BIN: usize = 5;
const MOST_BINS: usize = 1024;

const DRIFT_ADVICE: &str = "Equipment and people drift, so a model can score by recognising the occasion. \
                            Record the classes in turns, and name the occasions in a `session` column.";

/// Something that should not give a row's class away.
pub(super) struct Suspect {
    pub(super) code: Code,
    /// What it is, to follow "the".
    pub(super) what: String,
    pub(super) advice: String,
    /// A code for each row. A measure may have been put in bins of several widths.
    pub(super) groupings: Vec<Vec<usize>>,
    /// Whether it does no harm to a score that holds within its groups.
    pub(super) may_be_uneven: bool,
}

impl Suspect {
    fn new(code: Code, what: &str, advice: &str, groupings: Vec<Vec<usize>>) -> Self {
        Self { code, what: what.into(), advice: advice.into(), groupings, may_be_uneven: false }
    }

    pub(super) fn of_factor(factor: Factor) -> Self {
        let (what, advice) = match &factor.grouping {
            Grouping::Column(name) => (
                format!("`{name}`"),
                format!(
                    "A model can score by recognising the {name}. If the column only restates or describes \
                     the class, put `label` in its name. Otherwise record every class in each {name}, \
                     or record several for each class and split by groups:{name}."
                ),
            ),
            Grouping::Subject => (
                "subject".into(),
                "Each person's model can score by giving their usual label. Read each person's own scores, \
                 and weight any classes equally.".into(),
            ),
            other => (
                other.name().into(),
                format!(
                    "A model can score by recognising the {0}. Record every class in several {1}, \
                     and hold whole {1} out.",
                    other.name(),
                    other.plural()
                ),
            ),
        };
        Self {
            code: Code::LabelFromFactor,
            what,
            advice,
            groupings: vec![factor.groups],
            may_be_uneven: true,
        }
    }

    pub(super) fn of_subjects(subjects: Factor) -> Self {
        let advice = "The classes are uneven among people, so a score means something only with \
                      subjects held out, and the number of subjects, not of rows, is your sample size.";
        Self::new(Code::LabelFromSubject, "subject", advice, vec![subjects.groups])
    }
}

/// The sessions' names, which different people may share.
pub(super) fn session_names(table: &FeatureTable) -> Option<Suspect> {
    table
        .subject_factor()
        .filter(|subjects| subjects.count() > 1 && !table.subjects_have_one_class())?;
    let names = table.sessions()?.codes();
    let advice = "Everyone has the classes in the same order of sessions, so practice and fatigue go \
                  with them. Vary the order between people, unless it is what you mean to study.";
    Some(Suspect::new(Code::LabelFromOrder, "session's name", advice, vec![names.to_vec()]))
}

/// Which values each row lacks.
pub(super) fn missing_values(table: &FeatureTable) -> Option<Suspect> {
    if !table.has_missing() {
        return None;
    }
    let values = table.values();
    let pattern = |row: usize| Vec::from_iter(values.row(row).iter().map(|value| value.is_nan()));
    let patterns = Factor::new(Grouping::Recording, (0..values.nrows()).map(pattern));
    let advice = "A model can score from what is absent, as when a tracker fails on one class. Score \
                  only the rows that are whole, and see what is left.";
    let what = "pattern of missing values or modalities";
    Some(Suspect::new(Code::LabelFromMissing, what, advice, vec![patterns.groups]))
}

/// How the rows were recorded.
pub(super) fn equipment(table: &FeatureTable, provenance: &Provenance) -> Vec<Suspect> {
    let Some(facts) = provenance.facts_by_row(table) else { return Vec::new() };
    let bins = 4 * class_count(table);
    let of_facts =
        |value: fn(&Facts) -> f64| Vec::from_iter(facts.iter().map(|facts| value(facts)));
    let sounds =
        facts.iter().map(|facts| facts.outline.as_ref().filter(|outline| outline.is_sound));
    let has_sound = sounds.clone().any(|outline| outline.is_some());
    // A clip that is too short to have an outline goes with the quietest.
    let of_sound = |value: fn(&Outline) -> f64| {
        Vec::from_iter(sounds.clone().map(|outline| outline.map_or(f64::MIN, value)))
    };

    let mut suspects = vec![Suspect::new(
        Code::LabelFromRate,
        "file's sample rate",
        "The classes were probably recorded on different equipment, whose mark survives \
         resampling. Record every class on each device.",
        vec![binned(&of_facts(|facts| facts.rate), usize::MAX)],
    )];
    // A window's features cannot tell how long its recording is.
    if table.spans().iter().any(Option::is_none) {
        suspects.push(Suspect::new(
            Code::LabelFromDuration,
            "recording's duration",
            "Many features change with length, so a model can score without learning the signal. \
             Cut the recordings to one length, unless length is what you mean to study.",
            vec![binned(&of_facts(|facts| facts.seconds), bins)],
        ));
    }
    if has_sound && !provenance.ignores_gain {
        suspects.push(Suspect::new(
            Code::LabelFromLevel,
            "sound's level",
            "Gain and the distance to the microphone change it, so the score may not hold elsewhere. \
             Add a `normalise` step to the recipe, and see what is left.",
            vec![binned(&of_sound(|outline| outline.level), bins)],
        ));
    }
    if has_sound {
        suspects.push(Suspect::new(
            Code::LabelFromNoise,
            "level of the background",
            "The classes were probably recorded in different rooms or at different gains, and a model \
             can score from the silence. Record every class in each setting.",
            vec![binned(&of_sound(|outline| outline.background), bins)],
        ));
    }
    suspects
}

/// When the rows were recorded.
pub(super) fn times(table: &FeatureTable, provenance: &Provenance) -> Vec<Suspect> {
    let facts = provenance.facts_by_row(table).unwrap_or_default();
    let mut suspects = Vec::new();
    if let Some(times) = table.times_in_files() {
        let starts = Vec::from_iter(times.iter().map(|time| time.start));
        let blocks = Suspect::new(
            Code::LabelFromTime,
            "block of time",
            "Rows that are close in time are alike, so a model can score from slow drift. Record \
             several blocks of each class, in turns, and hold whole blocks out.",
            blocks_of_each_width(&starts, &table.file_factor().groups, MOST_BINS),
        );
        // Even where the classes take turns, the first half has one more block of the first.
        suspects.push(Suspect { may_be_uneven: true, ..blocks });
        // An array's epochs may have been sorted by class, so their order is not compared between files.
        let are_windows = table.spans().iter().all(Option::is_some);
        let are_timed = !facts.is_empty() && facts.iter().all(|facts| facts.offset.is_some());
        if are_windows || are_timed {
            suspects.push(Suspect::new(
                Code::LabelFromTime,
                "time since the recording's start",
                "The classes come in much the same order for everyone, so a model can score from slow \
                 drift, such as a sensor warming up. Vary the order between people.",
                // Classes may take turns many times in one recording.
                vec![binned(&starts, 16 * class_count(table))],
            ));
        }
    }
    let people = Factor::new(Grouping::Subject, table.or_unknown(table.subjects()));
    for (name, times) in table.time_columns() {
        let overall = blocks_of_each_width(&times, &vec![0; times.len()], MOST_BINS);
        let personal = blocks_of_each_width(&times, &people.groups, MOST_BINS);
        suspects.push(Suspect::new(
            Code::LabelFromTime,
            &format!("time in `{name}`"),
            DRIFT_ADVICE,
            [overall, personal].concat(),
        ));
    }
    if let (Some(sessions), Some(factor)) = (table.sessions(), table.session_factor()) {
        let order = Vec::from_iter(sessions.codes().iter().map(|&session| session as f64));
        suspects.push(Suspect::new(
            Code::LabelFromTime,
            "run of neighbouring sessions",
            "A person drifts from one session to the next, so a model can score by telling early ones from \
             late ones. Let the classes take turns between sessions, or hold out whole subjects.",
            // Narrower blocks would be the sessions themselves, which are tried as a factor.
            blocks_of_each_width(&order, &people.groups, factor.count() / people.count().max(1) / 2),
        ));
    }
    let dates: Option<Vec<f64>> = facts.iter().map(|facts| facts.start).collect();
    if let Some(dates) = dates.filter(|dates| !dates.is_empty()) {
        suspects.push(Suspect::new(
            Code::LabelFromTime,
            "date and time of the recording",
            DRIFT_ADVICE,
            blocks_of_each_width(&dates, &vec![0; dates.len()], MOST_BINS),
        ));
    }
    suspects
}

fn class_count(table: &FeatureTable) -> usize {
    table.labels().map_or(0, |labels| labels.names().len())
}

/// Cuts each of the `timelines` into 2, 4, 8 and up to `most` blocks, since drift may have any pace.
fn blocks_of_each_width(times: &[f64], timelines: &[usize], most: usize) -> Vec<Vec<usize>> {
    let mut rows = Vec::from_iter(0..times.len());
    rows.sort_by_key(|&row| timelines[row]);
    let timelines = Vec::from_iter(rows.chunk_by(|&a, &b| timelines[a] == timelines[b]));
    let longest = timelines.iter().map(|rows| rows.len()).max().unwrap_or(0);
    let mut groupings = Vec::new();
    let mut count = 2;
    while count <= most.min(longest / LEAST_ROWS_IN_BIN) {
        let mut blocks = vec![0; times.len()];
        for (timeline, rows) in timelines.iter().enumerate() {
            let bins = binned(&Vec::from_iter(rows.iter().map(|&row| times[row])), count);
            for (&row, bin) in rows.iter().zip(bins) {
                blocks[row] = timeline * count + bin;
            }
        }
        groupings.push(blocks);
        count *= 2;
    }
    groupings
}

/// Each value's bin, among at most `most` of about equal size. Equal values share a bin.
fn binned(values: &[f64], most: usize) -> Vec<usize> {
    let count = (values.len() / LEAST_ROWS_IN_BIN).min(most).max(2);
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    values.iter().map(|&x| sorted.partition_point(|&y| y < x) * count / values.len()).collect()
}
