//! Functions of regorus that differ from OPA's on some arguments.

use regorus::Value;

use super::values::{Builtin, inherited, integer, text, unsure};

pub(super) const ALL: &[Builtin] = &[
    ("base64.decode", 1, |arguments| decode("base64.decode", text(arguments, 0)?)),
    ("base64.is_valid", 1, |arguments| is_accepted(text(arguments, 0).and_then(|it| decode("base64.decode", it)))),
    ("base64url.decode", 1, |arguments| decode("base64url.decode", text(arguments, 0)?)),
    ("ceil", 1, |arguments| rounded("ceil", arguments)),
    ("floor", 1, |arguments| rounded("floor", arguments)),
    ("format_int", 2, |arguments| rounded("format_int", arguments)),
    ("indexof", 2, |arguments| search("indexof", arguments)),
    ("indexof_n", 2, |arguments| search("indexof_n", arguments)),
    ("json.is_valid", 1, |arguments| inherited("json.is_valid", arguments).or(Some(false.into()))),
    ("json.marshal", 1, marshal),
    ("numbers.range", 2, |arguments| {
        // regorus takes a range that it cannot allocate to be undefined.
        let is_whole = |value: &Value| matches!(value, Value::Number(number) if number.is_integer());
        let too_long = || arguments.iter().all(is_whole).then(|| unsure("numbers.range", "so long a range"))?;
        inherited("numbers.range", arguments).or_else(too_long)
    }),
    ("object.subset", 2, subset),
    ("replace", 3, replace),
    ("semver.compare", 2, |arguments| {
        let (a, b) = (text(arguments, 0)?, text(arguments, 1)?);
        inherited("semver.compare", &[version(a)?, version(b)?])
    }),
    ("semver.is_valid", 1, |arguments| match text(arguments, 0) {
        Some(text) => inherited("semver.is_valid", &[version(text)?]),
        None => Some(false.into()),
    }),
    ("substring", 3, substring),
    ("to_number", 1, to_number),
    ("trace", 1, |arguments| text(arguments, 0).map(|_| true.into())),
    ("units.parse", 1, |arguments| {
        // OPA has no unit below `m`.
        inherited("units.parse", arguments)
            .filter(|_| text(arguments, 0).is_some_and(|it| !it.ends_with(['u', 'n', 'f', 'a', 'z', 'y'])))
    }),
    ("units.parse_bytes", 1, parse_bytes),
];

fn is_accepted(result: Option<Value>) -> Option<Value> {
    Some(result.is_some().into())
}

/// Go skips line breaks and the bits that are left over, and needs no padding in a URL.
fn decode(name: &str, encoded: &str) -> Option<Value> {
    let mut encoded = encoded.replace(['\r', '\n'], "");
    let is_url = name.contains("url");
    while is_url && !encoded.len().is_multiple_of(4) && !encoded.ends_with("==") {
        encoded.push('=');
    }
    let symbols = if is_url { "-_=" } else { "+/=" };
    let is_well_formed =
        encoded.len().is_multiple_of(4) && encoded.chars().all(|c| c.is_ascii_alphanumeric() || symbols.contains(c));
    inherited(name, &[encoded.into()]).or_else(|| if is_well_formed { unsure(name, "this text") } else { None })
}

/// OPA's releases disagree on a number between -1 and 0.
fn rounded(name: &str, arguments: &[Value]) -> Option<Value> {
    let number = arguments.first()?.as_f64().ok();
    if number.is_some_and(|number| -1.0 < number && number < 0.0) {
        return unsure(name, "a number between -1 and 0");
    }
    inherited(name, arguments)
}

fn search(name: &str, arguments: &[Value]) -> Option<Value> {
    text(arguments, 1).filter(|wanted| !wanted.is_empty()).and_then(|_| inherited(name, arguments))
}

/// Go escapes what has a meaning in HTML.
fn marshal(arguments: &[Value]) -> Option<Value> {
    let json = inherited("json.marshal", arguments)?;
    let escape =
        |c: char| if "<>&\u{2028}\u{2029}".contains(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Some(json.as_string().ok()?.chars().map(escape).collect::<String>().into())
}

fn subset(arguments: &[Value]) -> Option<Value> {
    let [whole, part] = arguments else { return None };
    is_subset(whole, part, true).map(Value::from)
}

/// `None` for two values that cannot be compared so.
fn is_subset(whole: &Value, part: &Value, is_outermost: bool) -> Option<bool> {
    Some(match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, own)| whole[key] == *own || is_subset(&whole[key], own, false).unwrap_or(false))
        }
        (Value::Set(whole), Value::Set(members)) => members.iter().all(|member| whole.contains(member)),
        (Value::Array(whole), Value::Set(members)) if is_outermost => {
            whole.iter().next().is_some() && members.iter().all(|member| whole.iter().any(|item| item == member))
        }
        (Value::Array(whole), Value::Array(items)) => {
            let (whole, items) = (Vec::from_iter(whole.iter()), Vec::from_iter(items.iter()));
            items.is_empty() || whole.windows(items.len()).any(|window| window == items)
        }
        _ => return None,
    })
}

fn replace(arguments: &[Value]) -> Option<Value> {
    let (subject, old, new) = (text(arguments, 0)?, text(arguments, 1)?, text(arguments, 2)?);
    if old.is_empty() && !subject.is_ascii() {
        unsure("replace", "an empty text to replace")
    } else {
        Some(subject.replace(old, new).into())
    }
}

/// OPA takes a leading `v`, and in some releases a leading zero.
fn version(text: &str) -> Option<Value> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let has_leading_zero =
        |part: &str| part.len() > 1 && part.starts_with('0') && part.bytes().all(|byte| byte.is_ascii_digit());
    if text.split(['.', '-', '+']).any(has_leading_zero) {
        unsure("semver", "a leading zero")
    } else {
        Some(text.into())
    }
}

fn substring(arguments: &[Value]) -> Option<Value> {
    let (subject, start, length) = (text(arguments, 0)?, integer(arguments, 1)?, integer(arguments, 2)?);
    let rest = subject.chars().skip(start.try_into().ok()?);
    Some(rest.take(length.try_into().unwrap_or(usize::MAX)).collect::<String>().into())
}

/// Go reads more forms than JSON has, such as `007`, `+1` and `.5`.
fn to_number(arguments: &[Value]) -> Option<Value> {
    let Some(text) = text(arguments, 0) else { return inherited("to_number", arguments) };
    if text.to_lowercase().trim_start_matches(['+', '-']).starts_with("0x") || text.contains('_') {
        return unsure("to_number", "a number with `0x` or `_`");
    }
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some(text.parse::<i128>().map_or_else(|_| number.into(), Value::from))
}

/// OPA drops a fraction of a byte, which regorus would round.
fn parse_bytes(arguments: &[Value]) -> Option<Value> {
    let text = text(arguments, 0)?;
    let rounded = inherited("units.parse_bytes", arguments)?;
    if !text.contains(['.', '-']) {
        return Some(rounded);
    }
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let unit = inherited("units.parse_bytes", &[format!("1{unit}").into()])?.as_f64().ok()?;
    let exact = number.parse::<f64>().ok()? * unit;
    // A product of doubles may fall just short of a whole number.
    Some(if (exact - exact.round()).abs() < 1e-6 { rounded } else { (exact.trunc() as i128).into() })
}
