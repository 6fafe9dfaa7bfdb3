//! Regular expressions and globs, as Go reads them.

use admission_policy::regex::{self, Regex};
use regorus::Value;

use super::values::{Builtin, array, integer, text};
use crate::undecided;

pub(super) const ALL: &[Builtin] = &[
    ("regex.match", 2, is_match),
    ("re_match", 2, is_match),
    ("regex.is_valid", 1, |arguments| {
        text(arguments, 0).map_or(Some(false), |it| compile(it).map(|_| true)).map(Value::from)
    }),
    ("regex.split", 2, split),
    ("regex.replace", 3, |arguments| {
        let (subject, replacement) = (text(arguments, 0)?, text(arguments, 2)?);
        Some((*compile(text(arguments, 1)?)?.replace_all(subject, replacement)).into())
    }),
    ("regex.find_n", 3, |arguments| {
        let (subject, limit) = (text(arguments, 1)?, limit(arguments)?);
        Some(array(compile(text(arguments, 0)?)?.find_iter(subject).take(limit).map(|found| found.as_str())))
    }),
    ("regex.find_all_string_submatch_n", 3, |arguments| {
        let (subject, limit) = (text(arguments, 1)?, limit(arguments)?);
        let regex = compile(text(arguments, 0)?)?;
        let matches = regex.captures_iter(subject).take(limit);
        Some(array(matches.map(|groups| array(groups.iter().map(|group| group.map_or("", |it| it.as_str()))))))
    }),
    ("glob.match", 3, glob_match),
];

/// A pattern that does not compile here may well compile in Go, so it leaves no verdict.
fn compile(pattern: &str) -> Option<Regex> {
    regex::compile(pattern).map_err(undecided::raise).ok()
}

/// A negative limit is none.
fn limit(arguments: &[Value]) -> Option<usize> {
    Some(integer(arguments, 2)?.try_into().unwrap_or(usize::MAX))
}

fn is_match(arguments: &[Value]) -> Option<Value> {
    let subject = text(arguments, 1)?;
    Some(compile(text(arguments, 0)?)?.is_match(subject).into())
}

/// Unlike Rust, Go makes no empty part of an empty match at either end.
fn split(arguments: &[Value]) -> Option<Value> {
    let (pattern, subject) = (text(arguments, 0)?, text(arguments, 1)?);
    let regex = compile(pattern)?;
    if subject.is_empty() {
        return Some(array((!pattern.is_empty()).then_some("")));
    }
    let mut parts = Vec::new();
    let mut start = 0;
    for found in regex.find_iter(subject).filter(|found| found.end() > 0 && found.start() < subject.len()) {
        parts.push(subject.get(start..found.start())?);
        start = found.end();
    }
    parts.push(subject.get(start..)?);
    Some(array(parts))
}

fn glob_match(arguments: &[Value]) -> Option<Value> {
    let (glob, subject) = (text(arguments, 0)?, text(arguments, 2)?);
    let delimiters = match arguments.get(1)? {
        Value::Null => Vec::new(),
        Value::Array(none) if none.is_empty() => vec!['.'],
        list => list.as_array().ok()?.iter().map(|it| it.as_string().ok()?.parse().ok()).collect::<Option<_>>()?,
    };
    let any = if delimiters.is_empty() {
        ".".into()
    } else {
        format!("[^{}]", String::from_iter(delimiters.into_iter().map(literal)))
    };
    let mut pattern = String::new();
    let mut open_braces = 0;
    let mut characters = glob.chars().peekable();
    while let Some(character) = characters.next() {
        pattern += &match character {
            '*' if characters.next_if_eq(&'*').is_some() => ".*".into(),
            '*' => format!("{any}*"),
            '?' => any.clone(),
            '\\' => literal(characters.next()?),
            '[' => {
                let negation = if characters.next_if_eq(&'!').is_some() { "^" } else { "" };
                let members = characters.by_ref().take_while(|own| *own != ']');
                format!(
                    "[{negation}{}]",
                    String::from_iter(members.map(|own| if own == '-' { "-".into() } else { literal(own) }))
                )
            }
            '{' => {
                open_braces += 1;
                "(?:".into()
            }
            ',' if open_braces > 0 => "|".into(),
            '}' if open_braces > 0 => {
                open_braces -= 1;
                ")".into()
            }
            other => literal(other),
        };
    }
    Some(compile(&format!("(?s)^(?:{pattern})$"))?.is_match(subject).into())
}

fn literal(character: char) -> String {
    format!("\\x{{{:x}}}", u32::from(character))
}
