//! Durations as Go reads and writes them.

const SECOND: u64 = 1_000_000_000;
const UNITS: [(&str, u64); 7] = [
    ("ns", 1),
    ("µs", 1_000),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3600 * SECOND),
];

/// The one spelling that Go gives a duration, such as `1m30s` for `90s`.
pub(super) fn canonical(text: &str) -> Option<String> {
    let (sign, magnitude) = text.strip_prefix('-').map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
    let total = if magnitude == "0" { 0 } else { nanoseconds(magnitude)? };
    let (hours, minutes, seconds) = (total / (3600 * SECOND), total / (60 * SECOND) % 60, total % (60 * SECOND));
    let in_unit = |amount: u64, unit: u64| amount as f64 / unit as f64;
    Some(match total {
        0 => "0s".into(),
        1..1_000 => format!("{sign}{total}ns"),
        1_000..1_000_000 => format!("{sign}{}µs", in_unit(total, 1_000)),
        1_000_000..SECOND => format!("{sign}{}ms", in_unit(total, 1_000_000)),
        _ if hours > 0 => format!("{sign}{hours}h{minutes}m{}s", in_unit(seconds, SECOND)),
        _ if minutes > 0 => format!("{sign}{minutes}m{}s", in_unit(seconds, SECOND)),
        _ => format!("{sign}{}s", in_unit(seconds, SECOND)),
    })
}

fn nanoseconds(mut text: &str) -> Option<u64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: u64 = 0;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        let (_, size) = UNITS.iter().find(|(name, _)| *name == unit)?;
        total = total.checked_add((number.parse::<f64>().ok()? * *size as f64).round() as u64)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}
