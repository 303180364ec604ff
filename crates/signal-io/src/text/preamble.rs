//! What a device states above its rows of numbers.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::Moment;
use crate::decimal::number;
use crate::format::to_volts;
use crate::moment::unix_unit;

type Pattern = LazyLock<Option<Regex>>;

/// `Sample Rate = 250 Hz` or `"sampling rate": 1000`.
static RATE: Pattern = LazyLock::new(|| {
    rate_after(r"(?:sampl[a-z]*[ _.-]?(?:rate|freq[a-z]*)|messrate|abtastrate)(?:_hz)?\W+(?:eeg_)?")
});
/// `fs (Hz): 173,61`. These names may mean something else, and do in a column called `FS 1`.
static LOOSE_RATE: Pattern = LazyLock::new(|| {
    rate_after(r#"(?:\b(?:sampling|fs|srate|sfreq)|^\W*(?:rate|frequency)) *[:=,;\t"(\[]\W*"#)
});
/// `500 Hz`, alone on its line.
static BARE_RATE: Pattern =
    LazyLock::new(|| Regex::new(r"(?i)^\W*(?<value>\d+(?:[.,]\d+)?) *(?<last>k)?hz\W*$").ok());
/// LabChart's `Interval= 0.001 s`.
static INTERVAL: Pattern = LazyLock::new(|| {
    Regex::new(
        r"(?i)^\W*(?:interval=|sampl[a-z]*[ _]?(?:interval|period))\W*(\d+(?:[.,]\d+)?) *([mu]?s)",
    )
    .ok()
});
/// Biopac's `2 msec/sample`.
static PER_SAMPLE: Pattern =
    LazyLock::new(|| Regex::new(r"^(\d+(?:[.,]\d+)?) (m?sec)/sample").ok());
static UNIT: Pattern = LazyLock::new(|| {
    Regex::new(r#"(?i)^\W*(?:units?|einheit)[ "]*[,;:=\t][ "]*([^,;\t"]+)(.*)"#).ok()
});
static LEAD: Pattern = LazyLock::new(|| {
    Regex::new(r#"(?i)^\W*(?:lead|ableitung)[ "]*[,;:=\t][ "]*([a-z][^,;\t"]*)[,;\t"]*$"#).ok()
});
/// OpenBCI's `Number of channels = 8`.
static CHANNEL_COUNT: Pattern =
    LazyLock::new(|| Regex::new(r"(?i)^\W*number of channels\W+(\d+)").ok());
/// OpenSignals lists each device's columns in a line of JSON.
static COLUMNS: Pattern = LazyLock::new(|| Regex::new(r#""columns?": *\[([^\]]*)\]"#).ok());

fn rate_after(name: &str) -> Option<Regex> {
    let value = r"(?:(?<first>k)?hz\W*)?(?<value>\d+(?:[.,]\d+)?)\W*(?:(?<last>k)hz)?";
    Regex::new(&format!("(?i){name}{value}")).ok()
}

fn find<'a>(pattern: &Pattern, line: &'a str) -> Option<Captures<'a>> {
    pattern.as_ref()?.captures(line.trim())
}

#[derive(Debug, Default)]
pub(super) struct Preamble {
    pub(super) rate: Option<f64>,
    /// The unit of the channels that state none.
    pub(super) unit: Option<String>,
    pub(super) names: Option<Vec<String>>,
    /// How many of the columns are the device's channels.
    pub(super) channel_count: Option<usize>,
    pub(super) start: Option<Moment>,
    /// Whether a row of counts stands between the names and the samples, as in Biopac's files.
    pub(super) has_counts: bool,
}

impl Preamble {
    /// Takes what a line states, and says whether it stated anything.
    pub(super) fn read(&mut self, line: &str) -> bool {
        let rate = rate_in(line).filter(|&rate| rate.is_normal());
        let is_voltage = |cell: &str| to_volts(cell.trim_matches('"')).1 == "V";
        // Several units make a row of them, with one for each column.
        let unit =
            find(&UNIT, line).filter(|found| !found[2].split([',', ';', '\t']).any(is_voltage));
        let unit = unit.map(|found| found[1].trim().to_owned()).filter(|unit| is_voltage(unit));
        let lists = COLUMNS.iter().flat_map(|pattern| pattern.captures_iter(line));
        let mut names: Option<Vec<String>> = None;
        for list in lists.chain(find(&LEAD, line)) {
            let listed = list[1].split(',').map(|name| name.trim_matches([' ', '"']).into());
            names.get_or_insert_default().extend(listed);
        }
        if let Some(found) = find(&CHANNEL_COUNT, line) {
            self.channel_count = found[1].parse().ok().filter(|&count| count > 0);
        }
        // LabChart puts each setting on a line of its own, with a value for each channel.
        let setting =
            line.split_once("=\t").filter(|(key, _)| key.chars().all(char::is_alphabetic));
        if let Some(("ChannelTitle", titles)) = setting {
            self.names = Some(
                ["time (s)"]
                    .into_iter()
                    .chain(titles.trim().split('\t'))
                    .map(String::from)
                    .collect(),
            );
        }
        let states_any = rate.is_some() || unit.is_some() || names.is_some() || setting.is_some();
        self.has_counts |= find(&PER_SAMPLE, line).is_some();
        if rate.is_some() && (self.rate.is_none() || find(&RATE, line).is_some()) {
            self.rate = rate;
        }
        self.unit = self.unit.take().or(unit);
        self.names = self.names.take().or(names);
        states_any
    }

    /// Empatica's files start with a row of the start time and a row of the rate.
    pub(super) fn of_empatica([start, rate, sample]: [Vec<&str>; 3]) -> Option<Self> {
        let moment = |cell: &str| {
            let unix = number(cell).filter(|&stamp| unix_unit(stamp) == Some(1.0));
            // Its dates are in UTC too.
            unix.map(Moment::of_unix).or_else(|| Some(Moment::parse(cell)?.in_zone(0.0)))
        };
        let is_uniform = |row: &[&str]| row.iter().all(|cell| *cell == row[0]);
        let is_empatica =
            is_uniform(&start) && is_uniform(&rate) && moment(sample.first()?).is_none();
        let start = moment(start.first()?)?;
        let rate = number(rate.first()?).filter(|rate| (0.01..1e5).contains(rate))?;
        is_empatica.then_some(Self { rate: Some(rate), start: Some(start), ..Self::default() })
    }
}

fn rate_in(line: &str) -> Option<f64> {
    if line.to_lowercase().contains("original") {
        return None;
    }
    if let Some(found) = find(&INTERVAL, line).or_else(|| find(&PER_SAMPLE, line)) {
        return Some((number(&found[1])? * super::roles::time_unit(&found[2])?).recip());
    }
    let found =
        [&RATE, &LOOSE_RATE, &BARE_RATE].into_iter().find_map(|pattern| find(pattern, line))?;
    let value = found.name("value")?;
    // Where commas part the cells, none marks decimals.
    let is_in_cells = line.trim()[..value.start()].trim_end().ends_with(',');
    let value = if is_in_cells { value.as_str().split(',').next()? } else { value.as_str() };
    // `1,000` is in thousands and `250,000` in decimals, but `62,500` could be either.
    let value = match value.split_once(',').map(|(whole, rest)| (whole.len(), rest.len())) {
        Some((1, 3)) => &value.replace(',', ""),
        Some((2, 3)) => return None,
        _ => value,
    };
    let is_kilo = found.name("first").is_some() || found.name("last").is_some();
    Some(number(value)? * if is_kilo { 1000.0 } else { 1.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_is_told_from_other_numbers() {
        for (line, rate) in [
            ("%Sample Rate = 250 Hz", Some(250.0)),
            ("Sample Rate,512 hertz", Some(512.0)),
            ("sampling_frequency,256,256", Some(256.0)),
            ("# fs (Hz): 173,61", Some(173.61)),
            ("Sampling rate: 2 kHz", Some(2000.0)),
            ("Interval=\t4 ms", Some(250.0)),
            (r#"# {"00:07": {"sampling rate": 1000}}"#, Some(1000.0)),
            ("Sample Rate: 1,000 Hz", Some(1000.0)),
            ("2 msec/sample", Some(500.0)),
            ("time,FS 1,FS 2", None),
            ("Interval: 30 s", None),
            ("500 Hz", Some(500.0)),
            ("50 Hz notch", None),
            ("Heart rate: 70", None),
            ("Notch frequency: 50 Hz", None),
            ("12", None),
        ] {
            assert_eq!(rate_in(line), rate, "{line}");
        }
    }
}
