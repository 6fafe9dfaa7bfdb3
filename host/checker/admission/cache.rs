//! The objects that answer admission's lookups in a service. Watchers write to it directly, so however far the audit
//! falls behind, a request sees every write that has arrived.

use crate::{checker::environment::SharedEnvironment, model::EventKind, policy::WatchSpec};

/// It shares each object's text, and the policies' memory, with its checker. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct AdmissionCache(pub(in crate::checker) SharedEnvironment);

impl AdmissionCache {
    /// Takes in the trimmed objects of a list or a watch, unless a swap has outdated the spec that it was made for.
    pub fn apply(&self, spec: &WatchSpec, events: &[EventKind]) {
        self.0.with(|environment| {
            let store = &environment.store;
            if environment.policies.requirements.kinds.get(&spec.api.kind) != Some(spec) {
                return;
            }
            for event in events {
                match event {
                    EventKind::Snapshot(object) | EventKind::Added(object) | EventKind::Modified(object) => {
                        store.insert(&object.clone().into(), None);
                    }
                    EventKind::Deleted(object) => drop(store.remove(&object.key)),
                    EventKind::ListStarted(scope) => store.start_list(scope),
                    EventKind::ListFinished(scope) => {
                        for missing in store.finish_list(scope).into_iter().flat_map(|list| list.missing) {
                            store.remove(&missing.key);
                        }
                    }
                    EventKind::Unavailable(kind, why) => drop(store.mark_unavailable(kind, why.clone())),
                    _ => {}
                }
            }
        });
    }
}
