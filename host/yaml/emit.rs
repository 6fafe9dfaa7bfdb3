//! Writes values as YAML. serde-saphyr quotes every string that kubectl's YAML 1.1 would read as something else.

use serde::Serialize;
use serde_json::Value;
use serde_saphyr::FlowSeq;

/// A whole file, with `---` between its documents. Long strings are folded.
pub(crate) fn documents(values: &[impl Serialize]) -> Result<String, serde_saphyr::ser::Error> {
    serde_saphyr::to_string_multiple(values)
}

/// Block style as kubectl prints it, with each scalar on one line, and no final line break.
pub(crate) fn block(value: &Value) -> String {
    emit(value).unwrap_or_else(|| value.to_string())
}

/// Flow style, on one line. A scalar is quoted so that it may stand anywhere, even as a key or between brackets.
pub(crate) fn flow(value: &Value) -> String {
    let list = emit(&FlowSeq([value].as_slice())).unwrap_or_default();
    match list.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(item) => item.into(),
        None => value.to_string(),
    }
}

/// `None` for a value that the library refuses. Callers then write JSON, which is YAML too.
fn emit(value: &impl Serialize) -> Option<String> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    let text = serde_saphyr::to_string_with_options(value, options).ok()?;
    Some(text.trim_end_matches('\n').into())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;
    use crate::{model::Limits, yaml};

    const WORDS: [&str; 26] = [
        "",
        "on",
        "y",
        "N",
        "0644",
        "0x_1",
        "1_000",
        "1e3",
        ".5",
        ".inf",
        "~",
        "<<",
        "---",
        "a b",
        "a: b",
        "a:b",
        "- a",
        "#",
        "a,b",
        "[a",
        "? a",
        " a",
        "a\nb",
        "a\n",
        "\u{85}",
        "é\u{202e}",
    ];

    fn any_value(random: &mut Rng, depth: u8) -> Value {
        let word = |random: &mut Rng| random.choice(WORDS).unwrap();
        match random.u8(..if depth == 0 { 2 } else { 4 }) {
            0 => word(random).into(),
            1 => random.choice([json!(null), json!(true), json!(-7), json!(0.5)]).unwrap(),
            2 => (0..random.u8(..3)).map(|_| any_value(random, depth - 1)).collect(),
            _ => (0..random.u8(..4)).map(|_| (word(random), any_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn any_value_reads_back_by_kubectls_rules() {
        let mut random = Rng::with_seed(8);
        for _ in 0..2000 {
            let value = json!({"value": any_value(&mut random, 4)});
            for text in [block(&value), format!("value: {}", flow(&value["value"]))] {
                let documents = yaml::documents("f", &text, &Limits::default()).expect(&text);
                assert_eq!(serde_json::from_str::<Value>(documents[0].json()).unwrap(), value, "{text}");
            }
        }
    }

    #[test]
    fn the_styles_are_kubectls() {
        let value = json!({"a": [{"b": "no", "c": "/x"}], "d": {}});
        assert_eq!(block(&value), "a:\n- b: \"no\"\n  c: /x\nd: {}");
        assert_eq!(flow(&value), "{a: [{b: \"no\", c: /x}], d: {}}");
    }
}
