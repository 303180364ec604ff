//! Dates and times of day, as files state them.

const MINUTE: f64 = 60.0;
pub(crate) const HOUR: f64 = 3600.0;
pub(crate) const DAY: f64 = 24.0 * HOUR;

/// A time as a clock showed it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    /// Days since 1 January 1970, if the date is known.
    pub day: Option<i64>,
    /// Seconds since midnight.
    pub seconds: f64,
    /// How many seconds that clock is ahead of UTC, if that is known.
    pub utc_offset: Option<f64>,
}

pub(crate) fn day_of(year: i16, month: i8, day: i8) -> Option<i64> {
    let date = jiff::civil::Date::new(year, month, day).ok()?;
    Some(date.duration_since(jiff::civil::date(1970, 1, 1)).as_hours() / 24)
}

/// If `stamp` could count the time since 1970, the length of its unit in seconds.
pub(crate) fn unix_unit(stamp: f64) -> Option<f64> {
    [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(|unit| (9e8..3e9).contains(&(stamp * unit)))
}

impl Moment {
    /// Reads `22:30:00`, `10:30:00 PM`, `2024-01-31 22:30:00.25`, or pandas' `0 days 00:00:01.5`.
    /// A zone may follow, as `Z` or `+01:00`. A date such as `01/02/2024` reads two ways, and is passed over.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_matches(['[', ']']);
        let colon = text.find(':')?;
        let (date, time) = text.split_at(text[..colon].rfind([' ', 'T']).map_or(0, |at| at + 1));
        let date = date.trim_end_matches([' ', 'T', ',']);
        let is_date = |c: char| c.is_ascii_digit() || "-./".contains(c);
        let day = match date.trim_end_matches('s').strip_suffix(" day") {
            Some(count) => Some(count.parse::<u16>().ok()?.into()),
            None if date.chars().all(is_date) => year_first_date(date),
            None => return None,
        };
        let (time, utc_offset) = split_zone(time)?;
        Some(Self { day, seconds: time_of_day(time)?, utc_offset })
    }

    /// Reads an offset from UTC, such as `+01:00`, `-0530` or `Z`, as seconds.
    pub fn parse_zone(text: &str) -> Option<f64> {
        let text = text.trim().to_lowercase();
        let offset = text.trim_start_matches("utc").trim_start_matches("gmt");
        if offset == "z" || offset.is_empty() && !text.is_empty() {
            return Some(0.0);
        }
        let sign = if offset.starts_with('-') { -1.0 } else { 1.0 };
        let digits = offset.trim_start_matches(['+', '-']).replace(':', "");
        let number = digits.parse::<u16>().ok()?;
        let (hours, minutes) =
            if digits.len() > 2 { (number / 100, number % 100) } else { (number, 0) };
        (hours <= 14 && minutes < 60)
            .then_some(sign * (f64::from(hours) * HOUR + f64::from(minutes) * MINUTE))
    }

    /// Fails if `text`, as a length of time, is like `1:30`, which could be hours or minutes.
    pub fn check_is_clear_length(text: &str) -> Result<(), &'static str> {
        let has_half_of_day = text.ends_with(['m', 'M']);
        if text.matches(':').count() == 1 && !text.contains(['.', ',']) && !has_half_of_day {
            return Err("this could be hours or minutes; write it in seconds, or as 00:01:02");
        }
        Ok(())
    }

    /// A time in no stated zone.
    pub(crate) fn local(day: Option<i64>, seconds: f64) -> Self {
        Self { day, seconds, utc_offset: None }
    }

    /// The same instant on a clock that is `utc_offset` seconds ahead of UTC. A moment that has no
    /// zone is taken to be in that one.
    pub fn in_zone(self, utc_offset: f64) -> Self {
        let seconds = self.seconds + utc_offset - self.utc_offset.unwrap_or(utc_offset);
        let day = self.day.map(|day| day + seconds.div_euclid(DAY) as i64);
        Self { day, seconds: seconds.rem_euclid(DAY), utc_offset: Some(utc_offset) }
    }

    /// As [`total_seconds`](Self::total_seconds), but in UTC if its zone is known.
    pub(crate) fn instant(self) -> f64 {
        self.total_seconds() - self.utc_offset.unwrap_or(0.0)
    }

    /// Whether one is in UTC, as computers stamp the time anywhere, and the other in no stated zone.
    pub(crate) fn may_be_hours_off(self, other: Self) -> bool {
        matches!([self.utc_offset, other.utc_offset], [Some(0.0), None] | [None, Some(0.0)])
    }

    /// The moment that is this many `seconds` into 1970, in UTC.
    pub fn of_unix(seconds: f64) -> Self {
        Self::local(Some(seconds.div_euclid(DAY) as i64), seconds.rem_euclid(DAY)).in_zone(0.0)
    }

    /// Seconds since the start of 1970 on its own clock; or since midnight, if it has no date.
    pub fn total_seconds(self) -> f64 {
        self.day.unwrap_or(0) as f64 * DAY + self.seconds
    }

    pub(crate) fn plus(self, seconds: f64) -> Self {
        Self { seconds: self.seconds + seconds, ..self }
    }

    /// How long after `start` this is, in a recording of this many `seconds`.
    ///
    /// Dates are often blanked or shifted for privacy, and not always alike. So they count only if
    /// they put this near the recording. Otherwise it is the time of day that does.
    pub(crate) fn after(self, start: Self, seconds: f64) -> f64 {
        let moment = start.utc_offset.map_or(self, |offset| self.in_zone(offset));
        let by_date = moment.total_seconds() - start.total_seconds();
        let are_dated = moment.day.is_some() && start.day.is_some();
        if are_dated && (-DAY / 2.0..=seconds + DAY / 2.0).contains(&by_date) {
            return by_date;
        }
        let earliest = f64::min((seconds - DAY) / 2.0, -HOUR);
        (moment.seconds - start.seconds - earliest).rem_euclid(DAY) + earliest
    }
}

fn year_first_date(text: &str) -> Option<i64> {
    let mut parts = text.split(['-', '/', '.']);
    let year = parts.next().filter(|year| year.len() == 4)?;
    day_of(year.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?)
}

/// The time of day, and the offset of any zone that follows it.
fn split_zone(text: &str) -> Option<(&str, Option<f64>)> {
    match text.find(['+', '-', 'Z', 'z', 'U', 'u', 'G']) {
        Some(at) => Some((&text[..at], Some(Moment::parse_zone(&text[at..])?))),
        None => Some((text, None)),
    }
}

fn time_of_day(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let (clock, suffix) = text.split_at(end);
    let parts =
        clock.split(':').map(|part| crate::decimal::number(part).filter(|&value| value < 1e6));
    let seconds = match parts.collect::<Option<Vec<f64>>>()?[..] {
        [hours, minutes, seconds, milliseconds] => {
            hours * HOUR + minutes * MINUTE + seconds + milliseconds / 1000.0
        }
        [hours, minutes, seconds] => hours * HOUR + minutes * MINUTE + seconds,
        [minutes, seconds] if clock.contains(['.', ',']) => minutes * MINUTE + seconds,
        [hours, minutes] => hours * HOUR + minutes * MINUTE,
        _ => return None,
    };
    match &*suffix.trim().to_lowercase() {
        "am" => Some(seconds % (DAY / 2.0)),
        "pm" => Some(seconds % (DAY / 2.0) + DAY / 2.0),
        "" => Some(seconds),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_read() {
        let total = |text| Moment::parse(text).map(Moment::instant);
        for (text, seconds) in [
            ("22:30:00", 81_000.0),
            ("10:30 PM", 81_000.0),
            ("12:00:01 am", 1.0),
            ("1:02.5", 62.5),
            ("01.02.2024 00:00:01,25", 1.25),
            ("1 days 00:00:01.500000", 86_401.5),
            ("2001-09-09T01:46:40Z", 1e9),
            ("2001-09-09 03:46:40 +0200", 1e9),
            ("2001-09-08T20:16:40-05:30", 1e9),
            ("2001-09-09 02:46:40 UTC+1", 1e9),
        ] {
            assert_eq!(total(text), Some(seconds), "{text}");
        }
        assert!(
            ["12", "Rate: 30", "a:b", "1:2 odds"].into_iter().all(|text| total(text).is_none())
        );
    }
}
