use std::{fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const MICROS: i64 = 1_000_000;
const DAY: i64 = 86_400;
/// Days from 1 March of year 0 to the Unix epoch. Years that start in March end with their leap day.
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

    fn read(text: &str) -> Option<Self> {
        fn numbers<const N: usize>(text: &str, separator: u8) -> Option<[i64; N]> {
            let (mut parts, mut numbers) = (text.as_bytes().split(|byte| *byte == separator), [0; N]);
            for number in &mut numbers {
                *number = decimal(parts.next().filter(|digits| (1..=4).contains(&digits.len()))?.iter().copied())?;
            }
            parts.next().is_none().then_some(numbers)
        }
        let (date, rest) = text.split_once(['T', 't'])?;
        let (clock, zone) = rest.split_at(rest.find(['Z', 'z', '+', '-'])?);
        let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
        let ([year, month, day], [hour, minute, second]) = (numbers(date, b'-')?, numbers(clock, b':')?);
        let offset = match zone.split_at(1) {
            ("Z" | "z", "") => 0,
            ("+", rest) => numbers(rest, b':').map(|[hours, minutes]| hours * 3600 + minutes * 60)?,
            ("-", rest) => numbers(rest, b':').map(|[hours, minutes]| -hours * 3600 - minutes * 60)?,
            _ => return None,
        };
        if !((1..=12).contains(&month) && (1..=31).contains(&day) && hour < 24 && minute < 60 && second <= 60) {
            return None;
        }
        let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
        let days = days_before_year(year) + days_before_month(month) + day - 1 - EPOCH_DAY;
        let fraction = decimal(fraction.bytes().chain(std::iter::repeat(b'0')).take(6))?;
        Some(Self((days * DAY + hour * 3600 + minute * 60 + second - offset) * MICROS + fraction))
    }
}

fn decimal(mut digits: impl Iterator<Item = u8>) -> Option<i64> {
    digits.try_fold(0, |number, digit| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0')))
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
        Self::read(text).ok_or_else(|| format!("`{text}` is not an RFC 3339 time"))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, fraction) = (self.0.div_euclid(MICROS), self.0.rem_euclid(MICROS));
        let (days, clock) = (seconds.div_euclid(DAY) + EPOCH_DAY, seconds.rem_euclid(DAY));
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

/// A duration as a message would give it: `45s`, `12m`, `3h 5m`, `2d 4h`.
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

/// Reads `500ms`, `90s`, `1h30m` and the like.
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
    fn every_day_of_two_centuries_survives_printing() {
        for day in -100..73_000 {
            let time = Time((day * DAY + 3723) * MICROS);
            assert_eq!(time.to_string().parse(), Ok(time));
        }
        assert_eq!(Time(951_782_400 * MICROS).to_string(), "2000-02-29T00:00:00Z");
    }

    #[test]
    fn durations_read_and_print() {
        assert_eq!(parse_duration("1h30m").map(spoken).as_deref(), Some("1h 30m"));
        assert_eq!(parse_duration("250ms"), Some(Duration::from_millis(250)));
        assert_eq!([parse_duration("5"), parse_duration("m"), parse_duration("")], [None; 3]);
    }
}
