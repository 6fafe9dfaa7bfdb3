//! Lets a checker that has fallen behind skip the states that have since been replaced.

use std::collections::BTreeMap;

use crate::model::{EventKind, ObjectKey};

/// Fewer events that leave the same objects. They start with a gap, and changes become snapshots, which are judged together.
pub(super) fn coalesce(events: Vec<EventKind>) -> Vec<EventKind> {
    let mut coalesced = vec![EventKind::Gap(None)];
    let mut last = BTreeMap::<ObjectKey, EventKind>::new();
    for event in events {
        match event {
            EventKind::Added(object) | EventKind::Modified(object) => {
                last.insert(object.key.clone(), EventKind::Snapshot(object));
            }
            EventKind::Deleted(object) => drop(last.insert(object.key.clone(), EventKind::Deleted(object))),
            // A list replaces what came before it, so nothing may move past one.
            other => {
                coalesced.extend(deletions_first(&mut last));
                coalesced.push(other);
            }
        }
    }
    coalesced.extend(deletions_first(&mut last));
    coalesced
}

/// A deletion is judged at once, with whatever is due by then.
fn deletions_first(last: &mut BTreeMap<ObjectKey, EventKind>) -> Vec<EventKind> {
    let mut events = Vec::from_iter(std::mem::take(last).into_values());
    events.sort_by_key(|event| !matches!(event, EventKind::Deleted(_)));
    events
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Object;

    #[test]
    fn each_object_keeps_its_last_state_and_nothing_passes_a_list() {
        let pod = |name: &str, version: u32| {
            let metadata = serde_json::json!({"name": name, "resourceVersion": version.to_string()});
            Object::from_json(&serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata}).to_string())
                .unwrap()
        };
        let events = vec![
            EventKind::Added(pod("a", 1)),
            EventKind::Modified(pod("a", 2)),
            EventKind::Modified(pod("b", 3)),
            EventKind::Deleted(pod("b", 4)),
            EventKind::Flush,
            EventKind::Modified(pod("a", 5)),
        ];
        let describe = |event| match event {
            EventKind::Snapshot(object) => format!("{}{}", object.key.name, object.resource_version.unwrap()),
            EventKind::Deleted(object) => format!("-{}", object.key.name),
            other => format!("{other:?}"),
        };
        assert_eq!(
            Vec::from_iter(coalesce(events).into_iter().map(describe)),
            ["Gap(None)", "-b", "a2", "Flush", "a5"]
        );
    }
}
