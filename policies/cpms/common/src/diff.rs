//! The differences that the operator logs, such as `diff=["Template: a != b"]`.

use plimsoll_sdk::LogLine;

/// The operator logs no more than this.
const MAX_LINES: usize = 10;
/// Lines are kept in memory, which is small.
const MAX_LINE_CHARS: usize = 400;

/// One line of a diff.
pub struct DiffLine<'a> {
    pub field: &'a str,
    pub desired: &'a str,
    pub actual: &'a str,
}

impl<'a> DiffLine<'a> {
    pub fn parse(line: &'a str) -> Self {
        let (left, actual) = line.split_once(" != ").unwrap_or((line, ""));
        let (field, desired) = left.split_once(": ").unwrap_or((left.trim_end_matches(':'), ""));
        Self { field, desired, actual }
    }
}

/// The lines of a log entry's `diff`.
pub fn diff_lines(entry: &LogLine) -> Vec<String> {
    let Some(diff) = entry.fields.get("diff") else { return Vec::new() };
    // Go's escapes are not all JSON's, and some loggers print the list without quotes.
    let lines: Vec<String> = serde_json::from_str(diff).unwrap_or_else(|_| {
        let inner = diff.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(diff);
        inner.split("\",\"").map(|line| line.trim_matches('"').to_owned()).collect()
    });
    let differences = lines.iter().filter(|line| line.contains(" != ")).take(MAX_LINES);
    differences.map(|line| line.chars().take(MAX_LINE_CHARS).collect()).collect()
}
