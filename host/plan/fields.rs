//! Finds the changed fields of an object that no policy declares, and so cannot have judged.

use std::collections::BTreeSet;

use json_patch::jsonptr::{Pointer, PointerBuf};
use serde_json::Value;

use crate::common::json::Projection;

#[derive(Default)]
pub(super) struct ChangedFields {
    /// A field that some policy declares has changed.
    has_declared: bool,
    /// The JSON Pointers of the other changed fields.
    pub undeclared: Vec<String>,
}

impl ChangedFields {
    pub fn between(before: &Value, after: &Value, declared: &Projection) -> Self {
        let mut changed = Self::default();
        changed.visit(&PointerBuf::root(), [before, after], Some(declared));
        // Labels and annotations that no policy asks for are bookkeeping, which would mark nearly every plan.
        changed.undeclared.retain(|pointer| !pointer.starts_with("/metadata/"));
        changed
    }

    /// The policies see the same object before and after, although it changes.
    pub fn are_all_undeclared(&self) -> bool {
        !self.has_declared && !self.undeclared.is_empty()
    }

    fn visit(&mut self, pointer: &Pointer, sides: [&Value; 2], declared: Option<&Projection>) {
        let [before, after] = sides;
        let keys: BTreeSet<_> = sides.into_iter().flat_map(keys).collect();
        match declared {
            _ if before == after => {}
            None => self.undeclared.push(pointer.to_string()),
            Some(declared) if keys.is_empty() || *declared == Projection::everything() => self.has_declared = true,
            Some(declared) => {
                for key in &keys {
                    let sides = sides.map(|side| member(side, key));
                    self.visit(&pointer.with_trailing_token(key), sides, declared.below(key));
                }
            }
        }
    }
}

/// The keys of a map, or the indexes of a list.
fn keys(value: &Value) -> Vec<String> {
    match value {
        Value::Object(map) => map.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    }
}

fn member<'a>(value: &'a Value, key: &str) -> &'a Value {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?)).unwrap_or(&Value::Null)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn maps_and_lists_are_followed_as_far_as_they_are_declared() {
        let declared = Projection::of(&["/spec/paused".into(), "/spec/taints/*/key".into()]);
        let changed = |after| {
            let changed = ChangedFields::between(&json!({"metadata": {"name": "a"}}), &after, &declared);
            (changed.are_all_undeclared(), changed.undeclared)
        };
        let with = |spec| json!({"metadata": {"name": "a", "annotations": {"note": "1"}}, "spec": spec});
        assert_eq!(changed(with(json!(null))), (false, vec![]));
        assert_eq!(changed(with(json!({"paused": {"any": 1}}))), (false, vec![]));
        assert_eq!(changed(with(json!({"a/b": {"c": 1}}))), (true, vec!["/spec/a~1b".into()]));
        let taint = json!({"taints": [{"key": "a", "effect": "NoExecute"}]});
        assert_eq!(changed(with(taint)), (false, vec!["/spec/taints/0/effect".into()]));
    }
}
