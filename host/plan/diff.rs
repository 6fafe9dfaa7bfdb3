//! The diff of one object. It may end up in a public comment, so whatever may be a secret is hidden.

use std::collections::HashSet;

use serde_json::Value;
use similar::TextDiff;

use crate::yaml;

const CONTEXT_LINES: usize = 3;
const HIDDEN: &str = "(hidden)";
const HIDDEN_AND_NEW: &str = "(hidden, new)";
const SECRET_WORDS: [&str; 6] = ["auth", "credential", "key", "passw", "secret", "token"];

/// A unified diff of the YAML. Each line starts with `+`, `-` or a space, and `@@` stands for the lines left out.
pub(super) fn lines(before: Option<&Value>, after: Option<&Value>) -> Vec<String> {
    let mut known = HashSet::new();
    let old = to_yaml(before, &mut |path, secret| {
        known.insert((path.to_owned(), secret.to_owned()));
        HIDDEN
    });
    let new = to_yaml(after, &mut |path, secret| {
        if before.is_none() || known.contains(&(path.to_owned(), secret.to_owned())) { HIDDEN } else { HIDDEN_AND_NEW }
    });
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    let mut lines = Vec::new();
    for hunk in TextDiff::from_slices(&old, &new).grouped_ops(CONTEXT_LINES) {
        if hunk.first().is_some_and(|first| first.old_range().start > 0) {
            lines.push("@@".into());
        }
        let changes = hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new));
        lines.extend(changes.map(|change| format!("{}{}", change.tag(), change.value())));
    }
    lines
}

/// Gives the words that stand for a secret, from its path and its text.
type Mask<'a> = &'a mut dyn FnMut(&str, &str) -> &'static str;

fn to_yaml(object: Option<&Value>, mask: Mask) -> String {
    let Some(mut object) = object.cloned() else { return String::new() };
    object.sort_all_objects();
    hide(&mut object, "", false, mask);
    yaml::emit::block(&object)
}

/// An item of a list has no index in its path, but its `path` or `name` if it has one, so that moving it changes nothing.
fn hide(value: &mut Value, path: &str, is_secret: bool, mask: Mask) {
    match value {
        Value::String(text) if is_secret || looks_secret(text) => *text = mask(path, text).into(),
        Value::Array(items) => {
            for item in items {
                let name = item.get("path").or_else(|| item.get("name")).map(Value::to_string).unwrap_or_default();
                hide(item, &format!("{path}/{name}"), is_secret, mask);
            }
        }
        Value::Object(members) => {
            // An environment variable, or an HTTP header.
            let is_variable = members.contains_key("name");
            for (field, member) in members {
                let is_payload = path.is_empty() && matches!(field.as_str(), "data" | "binaryData" | "stringData");
                let is_named = names_secret(field) && !member.is_object() || is_variable && field == "value";
                hide(member, &format!("{path}/{field}"), is_secret || is_payload || is_named, mask);
            }
        }
        _ => {}
    }
}

fn names_secret(field: &str) -> bool {
    let field = field.to_lowercase();
    // These name a label.
    !matches!(field.as_str(), "key" | "topologykey") && SECRET_WORDS.iter().any(|word| field.contains(word))
}

/// Text of several lines is a whole file, and an argument or an embedded document may set a password.
fn looks_secret(text: &str) -> bool {
    let sets_secret = text.rsplit_once(['=', '"']).is_some_and(|(name, _)| names_secret(name));
    let has_credentials =
        text.split_once('@').is_some_and(|(user, host)| user.contains(':') && !host.starts_with("sha256:"));
    text.contains('\n') || sets_secret || has_credentials || text.split_whitespace().any(yaml::is_secret_url)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_lines_near_a_change_are_shown_whatever_the_order_of_the_keys() {
        let before = json!({"a": 1, "b": 2, "c": 3, "d": 4, "e": 5});
        let after = json!({"e": 6, "d": 4, "c": 3, "b": 2, "a": 1});
        assert_eq!(lines(Some(&before), Some(&after)), ["@@", " b: 2", " c: 3", " d: 4", "-e: 5", "+e: 6"]);
        assert!(lines(Some(&before), Some(&before)).is_empty());
    }

    #[test]
    fn no_secret_is_shown_and_a_changed_one_is_marked() {
        let object = |secret: &str| {
            json!({
                "data": {"settings": secret},
                "spec": {
                    "files": [{"path": "/etc/a", "contents": {"source": format!("data:,{secret}")}}],
                    "users": [{"name": "core", "passwordHash": secret, "sshAuthorizedKeys": [secret]}],
                    "httpProxy": format!("http://user:{secret}@proxy:3128"),
                    "env": [{"name": "A", "value": secret}],
                    "arguments": [format!("iscsi_password={secret}"), format!("netroot=iscsi:user:{secret}@host")],
                    "unit": format!("[Service]\nEnvironment=A={secret}"),
                    "embedded": json!({"token": secret}).to_string(),
                    "image": "registry.example.com/web:1@sha256:abc",
                    "matchExpressions": [{"key": "tier"}],
                },
            })
        };
        let changed = lines(Some(&object("hunter2")), Some(&object("hunter3"))).join("\n");
        let created = lines(None, Some(&object("hunter3"))).join("\n");
        assert!(!changed.contains("hunter") && !created.contains("hunter"), "{changed}\n{created}");
        assert_eq!(changed.matches(HIDDEN_AND_NEW).count(), 10, "{changed}");
        assert!(created.contains("@sha256:abc") && created.contains("key: tier") && created.contains("/etc/a"));
    }
}
