//! The state of a module that is being lowered.

use std::collections::{BTreeMap, BTreeSet};

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::Span;

use super::names::Names;
use crate::inventory::Usage;

/// Starts the number of a line of the source, in text that is still being put together. No literal can hold it raw.
const LINE_MARK: char = '\0';
/// Keywords of Rego v1 that v0 allows as names.
const KEYWORDS: [&str; 3] = ["every", "if", "in"];

pub(super) type Text = Result<String, Refusal>;

pub(super) struct Writer<'a> {
    pub names: &'a Names,
    pub package: String,
    pub imports: BTreeMap<&'a str, Vec<&'a str>>,
    /// The declared variables in scope, innermost last, each with the name that it is written under.
    locals: Vec<(&'a str, String)>,
    /// Those of them that are certain to have a value by now.
    pub bound: Vec<&'a str>,
    /// Inside `not`, the statements that must come before it.
    pub hoisted: Option<Vec<String>>,
    /// The statements that must follow the one that is being written.
    pub following: Vec<String>,
    pub inventory: Vec<Usage>,
    temporaries: usize,
}

impl<'a> Writer<'a> {
    pub fn new(names: &'a Names, package: String, imports: BTreeMap<&'a str, Vec<&'a str>>) -> Self {
        Self {
            names,
            package,
            imports,
            locals: Vec::new(),
            bound: Vec::new(),
            hoisted: None,
            following: Vec::new(),
            inventory: Vec::new(),
            temporaries: 0,
        }
    }

    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("__{}", self.temporaries)
    }

    /// Does some work in a scope that declares these variables. Each gets a name that nothing else has.
    pub fn scoped<T>(&mut self, declared: &[&'a str], work: impl FnOnce(&mut Self) -> T) -> T {
        let (locals, bound) = (self.locals.len(), self.bound.clone());
        self.bound.retain(|name| !declared.contains(name));
        for name in BTreeSet::from_iter(declared).into_iter().filter(|name| **name != "_") {
            let written = format!("{name}{}", self.temporary());
            self.locals.push((name, written));
        }
        let result = work(self);
        self.locals.truncate(locals);
        self.bound = bound;
        result
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.locals.iter().any(|(own, _)| *own == name)
    }

    /// The name under which a variable, a rule or a root is written.
    pub fn variable(&self, name: &str) -> String {
        match self.locals.iter().rfind(|(own, _)| *own == name) {
            Some((_, written)) => written.clone(),
            None => rule_name_of(name),
        }
    }
}

pub(super) fn rule_name_of(name: &str) -> String {
    if KEYWORDS.contains(&name) { format!("{name}__0") } else { name.into() }
}

/// A message of regorus, with each variable under the user's own name.
pub(crate) fn restore_names(message: &str) -> String {
    let mut parts = message.split("__");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| match part.trim_start_matches(|c: char| c.is_ascii_digit()) {
        rest if rest.len() < part.len() => text + rest,
        _ => text + "__" + part,
    })
}

/// Asks for what follows to be on a span's line.
pub(super) fn on_line_of(span: &Span) -> String {
    format!("{LINE_MARK}{}{LINE_MARK}", span.line)
}

/// Turns the marks of [`on_line_of`] into line breaks.
pub(super) fn break_lines(marked: &str) -> String {
    let mut text = String::with_capacity(marked.len());
    let mut line = 1;
    let mut pieces = marked.split(LINE_MARK);
    while let Some(piece) = pieces.next() {
        text += piece;
        let wanted: usize = pieces.next().and_then(|number| number.parse().ok()).unwrap_or(line);
        text += &"\n".repeat(wanted.saturating_sub(line));
        line = line.max(wanted);
    }
    text
}
