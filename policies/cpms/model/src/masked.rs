//! Values that an anonymiser or an author has replaced. Two masks may be equal where the values were not.

use serde_json::Value;

use crate::{
    format::field_name,
    json::{segments, visit_leaves},
};

/// Fails with a reason to be undecided if a field is masked or elided. `command` fetches the unedited `object`.
pub(crate) fn check(value: &Value, object: &str, command: &str) -> Result<(), String> {
    let mut first_masked = None;
    visit_leaves(value, "", &mut |path, leaf| {
        if first_masked.is_none() && (leaf.as_str().is_some_and(is_mask) || segments(path).any(|key| is_mask(&key))) {
            first_masked = Some(field_name(path));
        }
    });
    match first_masked {
        Some(field) => {
            Err(format!("`{field}` of {object} is masked or elided: add the unedited output of `{command}`"))
        }
        None => Ok(()),
    }
}

pub(crate) fn is_mask(text: &str) -> bool {
    // A script, as in GCP's metadata, may hold anything.
    if text.contains('\n') {
        return false;
    }
    // Generated names end in five random letters, so a run within other text must be longer than that.
    let is_crossed_out = text.contains("xxxxxx") || text.contains("xxx") && text.chars().all(|c| "x-.:".contains(c));
    let is_placeholder = text
        .split('<')
        .skip(1)
        .filter_map(|rest| rest.split_once('>'))
        .any(|(name, _)| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_ ".contains(c)));
    is_crossed_out
        || is_placeholder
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
        for value in ["", "x", "m5.xxlarge", "demo-xxxxx", "a<b", "Ops <ops@example.com>", "x-ipv4-0000000001-x"] {
            assert!(!is_mask(value), "{value}");
        }
    }
}
