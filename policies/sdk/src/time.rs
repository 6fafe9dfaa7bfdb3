use std::{fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const MICROS_PER_SECOND: i64 = 1_000_000;
const SECONDS_PER_DAY: i64 = 86_400;
/// Days from 1 March of year 0 to the Unix epoch. The calendar here starts its years in March, so that a leap day is
/// the last day of its year.
const EPOCH_DAY: i64 = 719_468;
const DAYS_IN_400_YEARS: i64 = 146_097;

/// An instant, read and written as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    /// From microseconds since the Unix epoch.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// Microseconds since the Unix epoch.
    pub const fn micros(self) -> i64 {
        self.0
    }

    /// How long after `earlier` this is; zero if it is not later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    fn parse(text: &str) -> Option<Self> {
        let (date, rest) = text.split_once(['T', 't'])?;
        let (clock, zone) = rest.split_at(rest.find(['Z', 'z', '+', '-'])?);
        let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
        let [year, month, day] = numbers(date, b'-')?;
        let [hour, minute, second] = numbers(clock, b':')?;
        // RFC 3339 allows a leap second.
        if hour > 23 || minute > 59 || second > 60 {
            return None;
        }
        let days = days_since_epoch(year, month, day)?;
        let seconds = days * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second - offset_seconds(zone)?;
        Some(Self(seconds * MICROS_PER_SECOND + fraction_micros(fraction)?))
    }
}

/// Exactly `N` numbers of up to four digits each.
fn numbers<const N: usize>(text: &str, separator: u8) -> Option<[i64; N]> {
    let mut parts = text.as_bytes().split(|byte| *byte == separator);
    let mut numbers = [0; N];
    for number in &mut numbers {
        let digits = parts.next().filter(|digits| (1..=4).contains(&digits.len()))?;
        *number = decimal(digits.iter().copied())?;
    }
    if parts.next().is_none() { Some(numbers) } else { None }
}

fn decimal(mut digits: impl Iterator<Item = u8>) -> Option<i64> {
    digits.try_fold(0, |number, digit| Some(number * 10 + i64::from(char::from(digit).to_digit(10)?)))
}

/// The digits after a decimal point, truncated to microseconds.
fn fraction_micros(digits: &str) -> Option<i64> {
    if !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    decimal(digits.bytes().chain(std::iter::repeat(b'0')).take(6))
}

/// Parses `Z` or `+01:00`.
fn offset_seconds(zone: &str) -> Option<i64> {
    let (sign, offset) = match zone.split_at_checked(1)? {
        ("Z" | "z", "") => return Some(0),
        ("+", offset) => (1, offset),
        ("-", offset) => (-1, offset),
        _ => return None,
    };
    let [hours, minutes] = numbers(offset, b':')?;
    if hours > 23 || minutes > 59 { None } else { Some(sign * (hours * 3600 + minutes * 60)) }
}

/// `None` if there is no such date.
fn days_since_epoch(year: i64, month: i64, day: i64) -> Option<i64> {
    let first_of_month = |month: i64| {
        let (year, months_after_march) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
        days_before_year(year) + days_before_month(months_after_march) - EPOCH_DAY
    };
    let days_in_month = first_of_month(month + 1) - first_of_month(month);
    let exists = (1..=12).contains(&month) && (1..=days_in_month).contains(&day);
    if exists { Some(first_of_month(month) + day - 1) } else { None }
}

fn days_before_year(year: i64) -> i64 {
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
}

/// From March on, every five months hold 153 days.
fn days_before_month(months_after_march: i64) -> i64 {
    (153 * months_after_march + 2) / 5
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| format!("`{text}` is not an RFC 3339 time"))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.div_euclid(MICROS_PER_SECOND);
        let fraction = self.0.rem_euclid(MICROS_PER_SECOND);
        let days = seconds.div_euclid(SECONDS_PER_DAY) + EPOCH_DAY;
        let clock = seconds.rem_euclid(SECONDS_PER_DAY);
        let mut year = (days * 400).div_euclid(DAYS_IN_400_YEARS) + 1;
        while days_before_year(year) > days {
            year -= 1;
        }
        let day_of_year = days - days_before_year(year);
        let month = (0..12).rfind(|month| days_before_month(*month) <= day_of_year).unwrap_or(0);
        let day = day_of_year - days_before_month(month) + 1;
        let (year, month) = if month < 10 { (year, month + 3) } else { (year + 1, month - 9) };
        write!(f, "{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}", clock / 3600, clock / 60 % 60, clock % 60)?;
        if fraction == 0 { f.write_str("Z") } else { write!(f, ".{fraction:06}Z") }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// Formats a duration for a message, rounded down to two units: `45s`, `12m`, `3h 5m`, `2d 4h`.
pub fn spoken(duration: Duration) -> String {
    let seconds = duration.as_secs();
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60) {
        (0, 0, 0) => format!("{seconds}s"),
        (0, 0, minutes) => format!("{minutes}m"),
        (0, hours, 0) => format!("{hours}h"),
        (0, hours, minutes) => format!("{hours}h {minutes}m"),
        (days, 0, _) => format!("{days}d"),
        (days, hours, _) => format!("{days}d {hours}h"),
    }
}

/// Parses `500ms`, `90s`, `1h30m` and the like.
pub(crate) fn parse_duration(mut text: &str) -> Option<Duration> {
    let mut total = Duration::ZERO;
    loop {
        let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let (unit, rest) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let units = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000), ("d", 86_400_000)];
        let (_, millis) = units.into_iter().find(|(name, _)| *name == unit)?;
        total = total.checked_add(Duration::from_millis(number.parse::<u64>().ok()?.checked_mul(millis)?))?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_offsets_and_fractions() {
        assert_eq!("2024-02-29T01:00:00.5+01:00".parse(), Ok(Time(1_709_164_800_500_000)));
        assert_eq!("1970-01-01T00:00:00.000001999Z".parse(), Ok(Time(1)));
        for bad in ["", "2024-13-01T00:00:00Z", "2024-01-01", "2024-01-01T00:00:00", "2024-01-01T00:00:00.éZ"] {
            assert!(bad.parse::<Time>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_month_has_only_its_own_days() {
        let exists = |date: &str| format!("{date}T00:00:00Z").parse::<Time>().is_ok();
        for date in ["2024-02-29", "2000-02-29", "2023-02-28", "2023-04-30", "2023-12-31", "2023-01-31"] {
            assert!(exists(date), "{date}");
        }
        for date in ["2024-02-30", "2024-02-31", "2023-02-29", "1900-02-29", "2023-04-31", "2023-12-32", "2023-01-00"] {
            assert!(!exists(date), "{date}");
        }
    }

    #[test]
    fn an_offset_and_a_fraction_must_be_valid_too() {
        for bad in ["2024-01-01T00:00:00+24:00", "2024-01-01T00:00:00-01:60", "2024-01-01T00:00:00.1234567xZ"] {
            assert!(bad.parse::<Time>().is_err(), "{bad}");
        }
    }

    #[test]
    fn every_day_of_two_centuries_survives_printing() {
        for day in -100..73_000 {
            let time = Time((day * SECONDS_PER_DAY + 3723) * MICROS_PER_SECOND);
            assert_eq!(time.to_string().parse(), Ok(time));
        }
        assert_eq!(Time(951_782_400 * MICROS_PER_SECOND).to_string(), "2000-02-29T00:00:00Z");
    }

    #[test]
    fn durations_read_and_print() {
        assert_eq!(parse_duration("1h30m").map(spoken).as_deref(), Some("1h 30m"));
        assert_eq!(parse_duration("250ms"), Some(Duration::from_millis(250)));
        assert_eq!([parse_duration("5"), parse_duration("m"), parse_duration("")], [None; 3]);
    }
}
