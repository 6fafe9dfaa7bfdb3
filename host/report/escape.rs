//! The control-character filter for text that has lines of its own.

use crate::common::text::escape_control;

/// As [`escape_control`], but line breaks stay. It is only for a file's source and a rule's documentation: any other
/// text may hold a name, and a line break in that could forge a line of the report.
pub(super) fn escape_multiline(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\t', "    ");
    let lines: Vec<_> = text.split('\n').map(escape_control).collect();
    lines.join("\n")
}
