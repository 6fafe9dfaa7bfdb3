//! Tells from one line what starts there.

use memchr::memmem;

use crate::{input::types::klog, yaml};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LineKind {
    /// White space, a comment or a YAML directive.
    Blank,
    Separator,
    Elision,
    Fence,
    Prompt,
    Log,
    Audit,
    /// A bracket, which may open JSON.
    Flow,
    Yaml,
    /// A key as `oc describe` writes it.
    Label,
    Table,
    /// YAML whose line breaks have been lost.
    Flattened,
    PlainText,
}

pub(crate) fn classify(line: &[u8]) -> LineKind {
    let text = unindented(line).trim_ascii_end();
    match text {
        [] | [b'#', ..] => LineKind::Blank,
        _ if audit_entry_start(text).is_some() => LineKind::Audit,
        _ if yaml::is_separator(text) => LineKind::Separator,
        _ if text.starts_with(b"%YAML") => LineKind::Blank,
        _ if is_elision(text) => LineKind::Elision,
        _ if [&b"```"[..], b"~~~", b"{code", b"{noformat"].iter().any(|fence| text.starts_with(fence)) => {
            LineKind::Fence
        }
        [b'{', b'{', ..] => LineKind::PlainText,
        [b'{', ..] => LineKind::Flow,
        [b'[', rest @ ..] if matches!(rest.trim_ascii_start().first(), None | Some(b'{' | b']')) => LineKind::Flow,
        _ if key(text).is_none() && klog::header(text).is_some() => LineKind::Log,
        _ if is_flattened(text) => LineKind::Flattened,
        _ if label(text).is_some() && !is_miscased_yaml_key(text) => LineKind::Label,
        _ if key(text).is_some() || is_item(text) || text.starts_with(b"--- ") => LineKind::Yaml,
        _ if is_prompt(text) => LineKind::Prompt,
        _ if is_table_header(text) => LineKind::Table,
        _ => LineKind::PlainText,
    }
}

/// Where the audit entry in a line starts. `oc adm node-logs` puts the node's name before it.
pub(crate) fn audit_entry_start(line: &[u8]) -> Option<usize> {
    const START: &[u8] = br#"{"kind":"Event","apiVersion":"audit.k8s.io/"#;
    const MAX_PREFIX: usize = 300;
    let at = memchr::memchr(b'{', line.get(..MAX_PREFIX).unwrap_or(line))?;
    (line.get(at..)?.starts_with(START) && key(unindented(line)).is_none()).then_some(at)
}

/// `Kind: Node`, typed by hand. `oc describe` puts at least two spaces before a value.
fn is_miscased_yaml_key(text: &[u8]) -> bool {
    key(text).is_some_and(|(key, value)| {
        let has_one_space = !value.is_empty() && text.len() == key.len() + ": ".len() + value.len();
        has_one_space && [&b"kind"[..], b"apiVersion"].iter().any(|known| key.eq_ignore_ascii_case(known))
    })
}

/// Web pages indent with no-break spaces, and files that were joined keep their byte order marks.
pub(crate) fn unindented(mut line: &[u8]) -> &[u8] {
    loop {
        line = match line {
            [b' ' | b'\t' | b'\r', rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] => rest,
            _ => return line,
        }
    }
}

pub(crate) fn indent(line: &[u8]) -> usize {
    line.len() - unindented(line).len()
}

/// The YAML key that some text starts with, and what follows its colon.
pub(crate) fn key(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) =
        text.split_at(text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"-_./<\"'".contains(byte))?);
    let value = rest.trim_ascii_start().strip_prefix(b":")?;
    let key = match key {
        [b'"' | b'\'', key @ .., b'"' | b'\''] => key,
        key => key,
    };
    (!key.is_empty() && value.first().is_none_or(u8::is_ascii_whitespace)).then_some((key, value.trim_ascii()))
}

/// The key in `Config Version:  value`.
pub(crate) fn label(text: &[u8]) -> Option<&[u8]> {
    let (label, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_alphanumeric() && *byte != b' ')?);
    let capitalised = label.split(|byte| *byte == b' ').all(|word| word.first().is_some_and(u8::is_ascii_uppercase));
    (capitalised && rest.strip_prefix(b":")?.first().is_none_or(u8::is_ascii_whitespace)).then_some(label)
}

/// The key of a field as `oc describe` prints it: with no value, or with two spaces or a tab before one.
pub(crate) fn described_key(text: &[u8]) -> Option<&[u8]> {
    let end = text.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b" -_./".contains(byte))?;
    let (key, rest) = text.split_at(end);
    let is_aligned = matches!(rest, [b':'] | [b':', b'\t', ..] | [b':', b' ' | 0xc2, b' ' | 0xa0 | 0xc2, ..]);
    (is_aligned && key.first().is_some_and(u8::is_ascii_alphanumeric)).then_some(key)
}

pub(crate) fn is_item(text: &[u8]) -> bool {
    text.strip_prefix(b"-").is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
}

/// Whether some text stands for something left out: `...`, `[…]`, `<snip>` and their like.
pub(crate) fn is_elision(text: &[u8]) -> bool {
    const WORDS: [&str; 8] = ["snip", "snipped", "cut", "omitted", "truncated", "trimmed", "skipped", "elided"];
    if !matches!(text.first(), Some(b'.' | b'<' | b'[' | b'(' | b'{' | b'-' | 0xe2 | 0x85)) || text.len() > 48 {
        return false;
    }
    let text = String::from_utf8_lossy(text).to_ascii_lowercase().replace(['…', char::REPLACEMENT_CHARACTER], "...");
    let inner = text.trim_matches(|c| "<>[](){}-. ".contains(c));
    let is_marked =
        !text.starts_with("- ") && !text.starts_with(['[', '{']) || text.contains("...") || text.starts_with("[snip");
    match inner.trim_start_matches("output ").trim_start_matches("lines ") {
        "" => text.contains("..."),
        word => {
            is_marked
                && WORDS.contains(&word)
                && (!text.starts_with('-') || text.starts_with("--"))
                && !text.starts_with("./")
        }
    }
}

fn is_flattened(text: &[u8]) -> bool {
    let has = |word: &[u8]| memmem::find(text, word).is_some();
    has(b"apiVersion: ") && has(b" kind: ") && has(b" metadata: ") && !has(b", kind: ") && !has(b", metadata: ")
}

/// `$ ls`, `me@host dir % ls`, `[me@host dir]$`, `PS C:\> ls`, or anything that runs `oc` or `kubectl`.
fn is_prompt(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text.get(..256).unwrap_or(text));
    let runs_client = |command: &str| ["oc ", "kubectl ", "omc "].iter().any(|it| command.trim_start().starts_with(it));
    runs_client(&text)
        || text.starts_with(['\x1b', '➜', '❯'])
        || text.match_indices(['$', '%', '#', '>']).any(|(at, sign)| {
            let (before, after) = (text.get(..at).unwrap_or_default(), text.get(at + 1..).unwrap_or_default());
            let is_shell =
                before.contains('@') || ["PS ", "sh-", "bash-", "~", "C:\\"].iter().any(|it| before.starts_with(it));
            runs_client(after)
                || (after.is_empty() || after.starts_with(' ')) && (is_shell || before.is_empty() && sign != ">")
        })
}

fn is_table_header(text: &[u8]) -> bool {
    [&b"NAME"[..], b"NAMESPACE", b"EVENT"]
        .iter()
        .any(|first| text.strip_prefix(*first).is_some_and(|rest| rest.starts_with(b" ") || rest.starts_with(b"\t")))
        && !text.iter().any(u8::is_ascii_lowercase)
}
