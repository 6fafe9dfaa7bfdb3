//! `sprintf`. Go writes a wrong verb or a wrong number of arguments into the text, where regorus would give none, and
//! the violation would be lost with its message.

use regorus::Value;

use super::values::{Builtin, array, inherited, text, unsure};

pub(super) const ALL: &[Builtin] = &[("sprintf", 2, sprintf)];

/// An argument as OPA hands it to Go, which is as a string unless it is a number.
enum Argument {
    Int(i64),
    Float(f64),
    Text(String),
}

impl Argument {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => match (number.as_i64(), number.as_f64()) {
                (Some(whole), _) => Some(Self::Int(whole)),
                (None, Some(float)) if (1e-4..1e15).contains(&float.abs()) => Some(Self::Float(float)),
                _ => unsure("sprintf", "a number that is very large or very small"),
            },
            Value::String(text) => Some(Self::Text(text.to_string())),
            _ => written_by_regorus("%v", value.clone()).map(Self::Text),
        }
    }

    /// As Go shows an argument that does not fit.
    fn with_type(&self) -> String {
        match self {
            Self::Int(number) => format!("int={number}"),
            Self::Float(number) => format!("float64={number}"),
            Self::Text(text) => format!("string={text}"),
        }
    }
}

fn sprintf(arguments: &[Value]) -> Option<Value> {
    let mut rest = text(arguments, 0)?;
    let mut values = arguments.get(1)?.as_array().ok()?.iter().map(Argument::of);
    let mut written = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        written += before;
        let (flags, after) = after.split_at(after.find(|c| !"+-# 0123456789.".contains(c)).unwrap_or(after.len()));
        let mut characters = after.chars();
        let verb = characters.next();
        rest = characters.as_str();
        written += &match verb {
            None => "%!(NOVERB)".into(),
            Some('%') => "%".into(),
            Some('[' | '*') => return unsure("sprintf", "`%[` or `%*`"),
            Some(verb) => match values.next() {
                Some(argument) => write_verb(flags, verb, &argument?)?,
                None => format!("%!{verb}(MISSING)"),
            },
        };
    }
    written += rest;
    let extra = values.map(|argument| Some(argument?.with_type())).collect::<Option<Vec<_>>>()?;
    Some(if extra.is_empty() { written } else { format!("{written}%!(EXTRA {})", extra.join(", ")) }.into())
}

/// `flags` is what stands between the `%` and the verb.
fn write_verb(flags: &str, verb: char, argument: &Argument) -> Option<String> {
    let unsure = || unsure("sprintf", &format!("`%{flags}{verb}`"));
    let (width, precision) =
        flags.split_once('.').map_or((flags, None), |(width, digits)| (width, digits.parse().ok()));
    let text = match (argument, verb, precision) {
        _ if flags.contains([' ', '#']) || flags.contains('+') && verb != 'v' => return unsure(),
        (Argument::Text(text), 'v' | 's', _) => text.chars().take(precision.unwrap_or(usize::MAX)).collect(),
        (Argument::Text(text), 'q', None) => written_by_regorus("%q", text.as_str().into())?,
        (Argument::Int(number), 'v' | 'd', None) => number.to_string(),
        (Argument::Int(number @ 0..), 'x', None) => format!("{number:x}"),
        (Argument::Float(number), 'v', None) => number.to_string(),
        (Argument::Float(number), 'f', _) => format!("{number:.*}", precision.unwrap_or(6)),
        (Argument::Text(_), 'd' | 'f' | 't', _)
        | (Argument::Int(_), 's' | 'f' | 't', _)
        | (Argument::Float(_), 'd' | 's' | 't', _)
            if flags.is_empty() =>
        {
            format!("%!{verb}({})", argument.with_type())
        }
        _ => return unsure(),
    };
    let size = width.trim_start_matches(['+', '-']).parse().unwrap_or(0);
    Some(match text.strip_prefix('-').filter(|_| !matches!(argument, Argument::Text(_))) {
        _ if width.contains('-') => format!("{text:<size$}"),
        Some(digits) if width.starts_with('0') => format!("-{digits:0>0$}", size.saturating_sub(1)),
        _ if width.starts_with('0') => format!("{text:0>size$}"),
        _ => format!("{text:>size$}"),
    })
}

/// regorus writes a collection, and quotes a string, as OPA does.
fn written_by_regorus(format: &str, value: Value) -> Option<String> {
    let written = inherited("sprintf", &[format.into(), array([value])]);
    written.and_then(|text| Some(text.as_string().ok()?.to_string())).or_else(|| unsure("sprintf", "this value"))
}
