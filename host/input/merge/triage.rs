//! Accounts for the files that are not read as text: binary data, scripts, links and leftovers.

use super::contents::Contents;
use crate::{
    input::{
        paste::line::{self, LineKind},
        types::{InputFile, Layout, STAGED_PREFIX, layout},
    },
    model::{Problem, Source},
    yaml,
};

/// How much of a file shows what sort it is.
pub(super) const HEAD_LEN: usize = 1024;

/// The contents of a file that need not be read further. For any other, this corrects what its path suggested.
pub(super) fn by_head<'a>(head: &[u8], file: &mut InputFile) -> Option<Contents<'a>> {
    // A script's here-documents are full of variables, and a file that `fix` staged is no edit of the user's.
    if !file.is_explicit && (head.starts_with(b"#!/") || file.base_name().starts_with(STAGED_PREFIX)) {
        return Some(Contents::skipped(&file.name));
    }
    if file.layout == Layout::Log && starts_like_manifest(head) {
        file.layout = Layout::Other;
    }
    if head.contains(&0) && file.layout != Layout::Log {
        return Some(binary(head, file));
    }
    if file.layout == Layout::Timestamp {
        let time = layout::gather_time(&String::from_utf8_lossy(head))?;
        return Some(Contents { time: Some(time), ..Contents::default() });
    }
    None
}

fn starts_like_manifest(head: &[u8]) -> bool {
    let mut kinds = head.split_inclusive(|byte| *byte == b'\n').map(line::classify);
    match kinds.find(|kind| !matches!(kind, LineKind::Blank | LineKind::Separator)) {
        Some(LineKind::Yaml | LineKind::Flow) => {
            yaml::kinds_named(head).next().is_some() || head.starts_with(b"apiVersion")
        }
        Some(_) => false,
        // Comments fill the head.
        None => head.starts_with(b"#"),
    }
}

fn binary<'a>(head: &[u8], file: &InputFile) -> Contents<'a> {
    let problem = Problem::input(Source::file(&*file.name), "it is neither text nor a tar or zip archive");
    let is_wide_letter = |pair: &[u8; 2]| matches!(pair, [0, b'\t'..=b'~'] | [b'\t'..=b'~', 0]);
    let (pairs, _) = head.as_chunks();
    if 2 * pairs.iter().filter(|pair| is_wide_letter(pair)).count() > pairs.len() && !file.is_hidden() {
        Contents::error(problem.with_help("if it is UTF-16, save it with a byte order mark, or as UTF-8"))
    } else if file.is_explicit || matches!(file.layout, Layout::MustGather { .. }) || file.names_wanted_kind(head) {
        Contents::error(problem)
    } else if file.kind_from_path().is_some() && file.may_hold_objects() {
        Contents::undecided(&problem)
    } else {
        Contents::skipped(&file.name)
    }
}

/// A file that cannot be looked into, so that only its name can rule it out.
pub(super) fn unread<'a>(file: &InputFile, cause: &str) -> Contents<'a> {
    if file.may_hold_objects() {
        Contents::undecided(&Problem::input(Source::file(&*file.name), format!("it was not read: {cause}")))
    } else {
        Contents::skipped(&file.name)
    }
}

/// It may have led to a whole folder. Hidden ones are editors' locks.
pub(super) fn broken_link<'a>(file: &InputFile) -> Contents<'a> {
    if file.is_hidden() {
        return Contents::skipped(&file.name);
    }
    let problem = Problem::input(Source::file(&*file.name), "it is a broken link, so what it led to is not judged");
    Contents::undecided(&problem.with_help("restore its target, or remove the link"))
}
