//! What an unquoted word means to kubectl, which follows YAML 1.1.

use std::{borrow::Cow, fmt::Write};

/// The JSON for a plain scalar, unless it is a string.
pub(super) fn resolve(plain: &str) -> Result<Option<Cow<'static, str>>, String> {
    Ok(match plain {
        "" | "~" | "null" | "Null" | "NULL" => Some("null".into()),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some("true".into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some("false".into()),
        _ if !plain.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.')) => None,
        _ if matches!(unsigned(plain), ".inf" | ".Inf" | ".INF") || matches!(plain, ".nan" | ".NaN" | ".NAN") => {
            return Err(format!("`{plain}` is a number that JSON cannot hold"));
        }
        _ if plain.contains('_') && !plain.starts_with('.') => number(&plain.replace('_', "")).map(Into::into),
        _ => number(plain).map(Into::into),
    })
}

/// Appends a plain scalar as JSON.
pub(super) fn write_plain(plain: &str, out: &mut String) -> Result<(), String> {
    match resolve(plain)? {
        Some(json) => out.push_str(&json),
        None => quote(plain, out),
    }
    Ok(())
}

/// A plain key is resolved like a value, and then made a string: `on` becomes `"true"`.
pub(super) fn plain_key(plain: &str) -> Result<Cow<'_, str>, String> {
    match resolve(plain)? {
        Some(json) if json == "null" => Err("a key is empty or null".into()),
        resolved => Ok(resolved.unwrap_or(plain.into())),
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn number(text: &str) -> Option<String> {
    let magnitude = unsigned(text);
    let (radix, digits) = match magnitude.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if magnitude.starts_with('0') { 8 } else { 10 }, magnitude),
    };
    if let Some(value) = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')) {
        return Some(if text.starts_with('-') { -i128::from(value) } else { value.into() }.to_string());
    }
    let decimal = magnitude.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    text.parse().ok().filter(|value: &f64| decimal && value.is_finite()).map(float)
}

/// A whole number loses its point, as it does on the way to the API server.
pub(super) fn float(value: f64) -> String {
    if value == 0.0 || (1e-6..1e21).contains(&value.abs()) { (value + 0.0).to_string() } else { format!("{value:e}") }
}

/// Appends a JSON string.
pub(crate) fn quote(text: &str, out: &mut String) {
    out.push('"');
    // With no early exit, this compiles to vector instructions.
    if text.bytes().fold(false, |special, byte| special | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        for c in text.chars() {
            match c {
                '"' | '\\' => out.extend(['\\', c]),
                '\n' => out.push_str("\\n"),
                ..' ' => _ = write!(out, "\\u{:04x}", u32::from(c)),
                _ => out.push(c),
            }
        }
    } else {
        out.push_str(text);
    }
    out.push('"');
}
