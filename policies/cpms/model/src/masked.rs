//! Placeholders in input that was redacted by hand or not rendered. Two masks may be equal where the values were not.
//!
//! The host marks an anonymised archive's objects as excerpts, but cannot tell a redacted paste from a whole one. So
//! this looks for masks, though only in fields that name cloud resources, where no real value looks like one.

use openshift::words;
use plimsoll_sdk::meta::segments;
use serde_json::Value;

use crate::json::visit_leaves;

/// Fields in and below which users may write anything, such as `xxxx`, `<none>` or a script.
const FREE_TEXT_FIELDS: [&str; 10] = [
    "annotations",
    "categories",
    "description",
    "gcpMetadata",
    "labels",
    "portTags",
    "profile",
    "resourceManagerTags",
    "serverMetadata",
    "tags",
];

/// Fails with a reason to be undecided if a field is masked or elided. `command` fetches the unedited `object`.
pub(crate) fn check(value: &Value, object: &str, command: &str) -> Result<(), String> {
    let mut first_masked = None;
    visit_leaves(value, "", &mut |path, leaf| {
        let has_mask = leaf.as_str().is_some_and(is_mask) || segments(path).any(|key| is_mask(&key));
        if has_mask && first_masked.is_none() && !is_free_text(path) {
            first_masked = Some(words::field(path));
        }
    });
    match first_masked {
        Some(field) => {
            Err(format!("`{field}` of {object} is masked or elided: add the unedited output of `{command}`"))
        }
        None => Ok(()),
    }
}

fn is_free_text(path: &str) -> bool {
    segments(path).any(|key| FREE_TEXT_FIELDS.iter().any(|field| field.eq_ignore_ascii_case(&key)))
}

pub(crate) fn is_mask(text: &str) -> bool {
    // A script, as in another platform's user data, may hold anything.
    if text.contains('\n') {
        return false;
    }
    // Generated names end in five random letters, so a run within other text must be longer than that.
    let is_crossed_out = text.contains("xxxxxx") || text.contains("xxxx") && text.chars().all(|c| "x-.:".contains(c));
    let is_placeholder_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_ ".contains(c));
    let has_placeholder =
        text.split('<').skip(1).any(|rest| rest.split_once('>').is_some_and(|(name, _)| is_placeholder_name(name)));
    is_crossed_out
        || has_placeholder
        || text.contains('…')
        || text.contains("${")
        || text.contains("{{")
        || text == "..."
        || text.eq_ignore_ascii_case("redacted")
}

#[cfg(test)]
mod tests {
    use super::is_mask;

    #[test]
    fn masks_are_told_from_values() {
        for mask in ["xxxxx", "xxxxxxxx-xxxxx-rhcos", "<cluster-name>-network", "...", "a…", "${id}", "REDACTED"] {
            assert!(is_mask(mask), "{mask}");
        }
        for value in ["", "xxx", "m5.xxlarge", "demo-xxxxx", "a<b", "Ops <ops@example.com>", "x-ipv4-0000000001-x"] {
            assert!(!is_mask(value), "{value}");
        }
    }
}
