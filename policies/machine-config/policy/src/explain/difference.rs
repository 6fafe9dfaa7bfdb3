//! One thing that differs between two rendered configs.

use std::fmt;

use mco_render::{Cause, Changed, Diff, Origin, Setting, Subject};
use openshift::words::list;
use plimsoll_sdk::Reference;

use super::{decoded, secrets::mask};
use crate::configs::Configs;

pub struct Difference<'a> {
    pub cause: &'a Cause,
    pub change: Change,
    /// The fields of the sources that bring it about.
    pub origins: Vec<&'a Origin>,
    /// The objects that a user would edit to undo it.
    pub authors: Vec<Reference>,
    /// A unified diff, without secrets.
    pub lines: Vec<String>,
    /// The Node ends up with what it had.
    pub is_needless: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Added,
    Edited,
    Removed,
}

impl<'a> Difference<'a> {
    pub fn new(cause: &'a Cause, diff: &Diff<'a>, configs: &Configs) -> Self {
        let change = match &cause.subject {
            Subject::File(path) => Change::of(find(&diff.files, path)),
            Subject::Unit(name) => Change::of(find(&diff.units, name)),
            _ => Change::Edited,
        };
        let mut origins = diff.origins(&cause.subject);
        origins.retain(|origin| {
            diff.new.sources().contains(&origin.config) || diff.old.sources().contains(&origin.config)
        });
        let mut authors: Vec<_> = origins.iter().flat_map(|origin| configs.authors_of(&origin.config)).collect();
        authors.sort();
        authors.dedup();
        Self { cause, change, origins, authors, lines: Vec::new(), is_needless: false }
    }

    /// Compares the contents too. No more than `limit` bytes of a file are decoded.
    pub fn decoded(self, diff: &Diff<'a>, limit: u64) -> Self {
        let (old, new) = (diff.old, diff.new);
        let (lines, is_needless) = match &self.cause.subject {
            Subject::File(path) => match find(&diff.files, path) {
                Some(file) if file.is_needless(limit) == Ok(true) => (Vec::new(), true),
                file => (file.map(decoded::file).unwrap_or_default(), false),
            },
            Subject::Unit(name) => (find(&diff.units, name).map(decoded::unit).unwrap_or_default(), false),
            // The order of kernel arguments can matter, but not where one ends and the next begins.
            Subject::KernelArguments => {
                let is_regrouped = words(old.kernel_arguments()).eq(words(new.kernel_arguments()));
                (settings(diff.kernel_arguments()), is_regrouped)
            }
            Subject::Extensions => {
                let lines = settings(diff.extensions());
                let has_all =
                    |one: &[Setting], other: &[Setting]| one.iter().all(|extension| other.contains(extension));
                (lines, has_all(old.extensions(), new.extensions()) && has_all(new.extensions(), old.extensions()))
            }
            Subject::KernelType => (settings((vec![new.kernel_type()], vec![old.kernel_type()])), false),
            Subject::OsImage => (settings((vec![new.os_image()], vec![old.os_image()])), false),
            Subject::UnitOrder => (Vec::new(), true),
            Subject::Dropin { .. } | Subject::Passwd | Subject::ExtensionsImage => (Vec::new(), false),
        };
        Self { lines, is_needless, ..self }
    }
}

/// A noun phrase, such as ``the new file `/etc/a` (MachineConfig `99-a`)``.
impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.cause.subject;
        match (self.change, subject, self.lines.as_slice()) {
            (_, Subject::KernelArguments, [only]) if only.starts_with('+') => {
                write!(f, "the new kernel argument `{}`", only.trim_start_matches('+'))
            }
            (Change::Added, ..) => write!(f, "the new {subject}"),
            (Change::Edited, ..) => write!(f, "a change to {subject}"),
            (Change::Removed, ..) => write!(f, "the removal of {subject}"),
        }?;
        let authors: Vec<_> = self.authors.iter().take(2).map(|it| format!("{} `{}`", it.kind, it.name)).collect();
        if authors.is_empty() { Ok(()) } else { write!(f, " ({})", list(&authors)) }
    }
}

impl Change {
    fn of<T>(changed: Option<&Changed<T>>) -> Self {
        match changed {
            Some(Changed { old: None, .. }) => Self::Added,
            Some(Changed { new: None, .. }) => Self::Removed,
            _ => Self::Edited,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Added => "added",
            Self::Edited => "changed",
            Self::Removed => "removed",
        })
    }
}

fn find<'a, 'b, T>(changes: &'b [Changed<'a, T>], key: &str) -> Option<&'b Changed<'a, T>> {
    changes.get(changes.binary_search_by_key(&key, |changed| changed.key).ok()?)
}

fn words(arguments: &[Setting]) -> impl Iterator<Item = &str> {
    arguments.iter().flat_map(|argument| argument.value.split_whitespace())
}

fn settings((added, removed): (Vec<&Setting>, Vec<&Setting>)) -> Vec<String> {
    let removed = removed.into_iter().map(|setting| format!("-{}", mask(&setting.value)));
    removed.chain(added.into_iter().map(|setting| format!("+{}", mask(&setting.value)))).collect()
}
