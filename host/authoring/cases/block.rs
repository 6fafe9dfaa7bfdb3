//! Writes a value as block YAML that kubectl's rules read back as the same value.

use serde_json::Value;

use crate::{report::json::escape_hidden, yaml::is_plain_string};

pub(super) fn block(value: &Value) -> String {
    lines(value).join("\n") + "\n"
}

fn lines(value: &Value) -> Vec<String> {
    let indent = |line| format!("  {line}");
    match value {
        Value::Object(members) if is_block(value) => (members.iter())
            .flat_map(|(key, value)| {
                if is_block(value) {
                    [format!("{}:", string(key))].into_iter().chain(lines(value).into_iter().map(indent)).collect()
                } else {
                    vec![format!("{}: {}", string(key), scalar(value))]
                }
            })
            .collect(),
        Value::Array(items) if is_block(value) => (items.iter())
            .flat_map(|item| lines(item).into_iter().enumerate())
            .map(|(index, line)| if index == 0 { format!("- {line}") } else { indent(line) })
            .collect(),
        _ => vec![scalar(value)],
    }
}

fn is_block(value: &Value) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty()) || value.as_array().is_some_and(|it| !it.is_empty())
}

fn scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), string)
}

fn string(text: &str) -> String {
    if is_plain_string(text) || text.contains(' ') && text.split(' ').all(is_plain_string) {
        text.into()
    } else {
        escape_hidden(&Value::from(text).to_string()).into()
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;
    use crate::{model::Limits, yaml};

    fn any(random: &mut Rng, depth: u8) -> Value {
        const WORDS: [&str; 14] =
            ["", "on", "0644", "a b", "a: b", "- a", "#", "~", "<<", "a\nb", "\u{85}", "é\u{202e}", "1e3", "---"];
        let word = |random: &mut Rng| random.choice(WORDS).unwrap();
        match random.u8(..if depth == 0 { 2 } else { 4 }) {
            0 => word(random).into(),
            1 => random.choice([json!(null), json!(true), json!(-7), json!(0.5)]).unwrap(),
            2 => (0..random.u8(..3)).map(|_| any(random, depth - 1)).collect(),
            _ => (0..random.u8(..4)).map(|_| (word(random), any(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn any_value_reads_back() {
        let mut random = Rng::with_seed(8);
        for _ in 0..500 {
            let value = json!({"value": any(&mut random, 4)});
            let documents = yaml::documents("f", &block(&value), &Limits::default()).unwrap();
            assert_eq!(serde_json::from_str::<Value>(documents[0].json()).unwrap(), value, "{}", block(&value));
        }
    }
}
