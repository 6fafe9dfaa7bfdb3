//! Keeps other people's text from acting on a terminal or a shell.

use std::borrow::Cow;

use super::json;
use crate::model::Patch;

/// Characters that move the cursor, reorder the line or cannot be seen, and the two that XML forbids besides.
pub(super) fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out control and bidirectional characters, as in `\n` and `\u{202e}`. The result is one line.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut visible = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { visible.extend(c.escape_default()) } else { visible.push(c) }
    }
    visible.into()
}

/// As [`plain`], for text that is laid out in lines.
pub(super) fn plain_lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\t', "    ");
    text.split('\n').map(plain).collect::<Vec<_>>().join("\n")
}

/// One argument for a POSIX shell, quoted if it needs to be.
pub(crate) fn shell_word(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@+,".contains(c)) {
        return word.into();
    }
    format!("'{}'", plain(word).replace('\'', r"'\''")).into()
}

/// The command that applies one step of a fix.
pub(crate) fn oc_patch(patch: &Patch) -> String {
    if patch.on_proposal {
        return format!(
            "# change {} in its file: the cluster does not hold this version",
            plain(&patch.object.to_string())
        );
    }
    let object = &patch.object;
    let kind = object.kind.to_lowercase();
    let resource = object.api_version.rsplit_once('/').map_or(kind.clone(), |(group, _)| format!("{kind}.{group}"));
    let target = format!("{} {}", shell_word(&resource), shell_word(&object.name));

    let mut flags: String = object.namespace.iter().map(|namespace| format!("-n {} ", shell_word(namespace))).collect();
    let mut paths = patch.patch.as_array().into_iter().flatten().filter(|step| step["op"] != "test").peekable();
    let in_status = |path: &str| path == "/status" || path.starts_with("/status/");
    // Sent to the object itself, a change of status is dropped without a word.
    if paths.peek().is_some() && paths.all(|step| step["path"].as_str().is_some_and(in_status)) {
        flags += "--subresource=status ";
    }
    flags += &format!("--type=json -p {}", shell_word(&json::visible(&patch.patch.to_string())));

    if resource.starts_with('-') || object.name.starts_with('-') {
        format!("oc patch {flags} -- {target}")
    } else {
        format!("oc patch {target} {flags}")
    }
}
