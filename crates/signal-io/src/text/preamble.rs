//! What a device states above its rows of numbers.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::number;
use crate::Moment;
use crate::format::to_volts;
use crate::moment::unix_unit;

type Pattern = LazyLock<Option<Regex>>;

/// `Sample Rate = 250 Hz`, `"sampling rate": 1000` or `fs (Hz): 173,61`.
static RATE: Pattern = LazyLock::new(|| {
    let name = concat!(
        r"sampl[a-z]*[ _.-]?(?:rate|freq[a-z]*)",
        r"|\b(?:sampling|fs|srate|sfreq)",
        r"|^\W*(?:rate|frequency)"
    );
    let value = r"(?:(?<first>k)?hz\W*)?(?<value>\d+(?:[.,]\d+)?)\W*(?:(?<last>k)hz)?";
    Regex::new(&format!(r"(?i)(?:{name})(?:_hz)?\W+{value}")).ok()
});
/// `500 Hz`, alone on its line.
static BARE_RATE: Pattern =
    LazyLock::new(|| Regex::new(r"(?i)^\W*(?<value>\d+(?:[.,]\d+)?) *(?<last>k)?hz\W*$").ok());
/// `Interval= 0.001 s`.
static INTERVAL: Pattern = LazyLock::new(|| {
    Regex::new(r"(?i)^\W*(?:sampl[a-z]*[ _]?)?(?:interval|period)\W*(\d+(?:[.,]\d+)?) *([mu]?s)")
        .ok()
});
static UNIT: Pattern =
    LazyLock::new(|| Regex::new(r#"(?i)^\W*units?[ "]*[,;:=\t][ "]*([^,;\t"]+)[,;\t"]*$"#).ok());
static LEAD: Pattern =
    LazyLock::new(|| Regex::new(r#"(?i)^\W*lead[ "]*[,;:=\t][ "]*([a-z][^,;\t"]*)[,;\t"]*$"#).ok());
/// OpenSignals lists its columns in a line of JSON.
static COLUMNS: Pattern = LazyLock::new(|| Regex::new(r#""columns?": *\[([^\]]*)\]"#).ok());

fn find<'a>(pattern: &Pattern, line: &'a str) -> Option<Captures<'a>> {
    pattern.as_ref()?.captures(line.trim())
}

#[derive(Debug, Default)]
pub(super) struct Preamble {
    pub(super) rate: Option<f64>,
    /// The unit of the channels that state none.
    pub(super) unit: Option<String>,
    pub(super) names: Option<Vec<String>>,
    pub(super) start: Option<Moment>,
}

impl Preamble {
    /// Takes what a line states, and says whether it stated anything.
    pub(super) fn read(&mut self, line: &str) -> bool {
        let rate = rate_in(line).filter(|&rate| rate.is_normal());
        let unit = find(&UNIT, line).map(|own| own[1].trim().to_owned());
        let unit = unit.filter(|own| to_volts(own).1 == "V");
        let listed = find(&COLUMNS, line).or_else(|| find(&LEAD, line));
        let names = listed.map(|own| {
            Vec::from_iter(own[1].split(',').map(|name| name.trim_matches([' ', '"']).into()))
        });
        let states_any = rate.is_some() || unit.is_some() || names.is_some();
        self.rate = self.rate.or(rate);
        self.unit = self.unit.take().or(unit);
        self.names = self.names.take().or(names);
        states_any
    }

    /// Empatica's files start with a row of the start time and a row of the rate.
    pub(super) fn of_empatica([start, rate, sample]: [Vec<&str>; 3]) -> Option<Self> {
        let moment = |cell: &str| {
            let unix = number(cell).filter(|&own| unix_unit(own) == Some(1.0));
            unix.map(Moment::of_unix).or_else(|| Moment::parse(cell))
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
    if let Some(found) = find(&INTERVAL, line) {
        return Some((number(&found[1])? * super::clock::unit_of(&found[2])?).recip());
    }
    let found = find(&RATE, line).or_else(|| find(&BARE_RATE, line))?;
    let value = found.name("value")?;
    // Where commas part the cells, none marks decimals.
    let is_in_cells = line.trim()[..value.start()].trim_end().ends_with(',');
    let value = if is_in_cells { value.as_str().split(',').next()? } else { value.as_str() };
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
