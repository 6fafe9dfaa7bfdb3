//! The three-way merge of a client-side `oc apply`.

use serde_json::{Map, Value};

use crate::model::GroupKind;

/// Kubernetes' own kinds merge some lists item by item. A custom resource's lists are always replaced.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    BuiltIn,
    Budget,
    Service,
    Custom,
}

/// How one field is merged.
enum Rule {
    /// A map key by key, and anything else whole.
    Plain,
    Replace,
    /// A map whose keys exclude each other, so that any change drops those that the manifest lacks.
    Union,
    /// A list of maps, which this field tells apart.
    KeyedBy(&'static str),
    /// A list of strings.
    Set,
}

impl Strategy {
    pub fn of(kind: &GroupKind) -> Self {
        match (&*kind.group, &*kind.name) {
            ("policy", "PodDisruptionBudget") => Self::Budget,
            ("", "Service") => Self::Service,
            ("" | "apps" | "autoscaling" | "batch" | "admissionregistration.k8s.io", _) => Self::BuiltIn,
            _ => Self::Custom,
        }
    }

    fn rule(self, field: &str) -> Rule {
        match (self, field) {
            (Self::Custom, _) => Rule::Plain,
            (Self::Budget, "selector") => Rule::Replace,
            (Self::Service, "ports") => Rule::KeyedBy("port"),
            (_, "ports") => Rule::KeyedBy("containerPort"),
            (_, "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" | "secrets" | "webhooks") => {
                Rule::KeyedBy("name")
            }
            (_, "volumeMounts") => Rule::KeyedBy("mountPath"),
            (_, "volumeDevices") => Rule::KeyedBy("devicePath"),
            (_, "hostAliases") => Rule::KeyedBy("ip"),
            (_, "topologySpreadConstraints") => Rule::KeyedBy("topologyKey"),
            (_, "ownerReferences") => Rule::KeyedBy("uid"),
            (_, "finalizers") => Rule::Set,
            (_, "strategy") => Rule::Union,
            _ => Rule::Plain,
        }
    }

    /// Merges a manifest into a stored object, less what the manifest that was applied before has and this one lacks.
    pub fn apply(self, stored: &mut Value, manifest: &Value, applied: &Value) {
        let Value::Object(manifest) = manifest else { return *stored = manifest.clone() };
        if !stored.is_object() {
            *stored = Map::new().into();
        }
        let Value::Object(stored) = stored else { return };
        stored.retain(|field, _| manifest.get(field).map_or(applied.get(field).is_none(), |value| !value.is_null()));
        for (field, value) in manifest.iter().filter(|(_, value)| !value.is_null()) {
            let slot = stored.entry(field).or_insert(Value::Null);
            let applied = applied.get(field).unwrap_or(&Value::Null);
            match (self.rule(field), value) {
                (Rule::Replace, _) => slot.clone_from(value),
                (Rule::Union, _) => self.apply_union(slot, value, applied),
                (Rule::KeyedBy(key), Value::Array(items)) => {
                    let merge = if field == "volumes" { Self::apply_union } else { Self::apply };
                    self.apply_list(slot, items, applied, |item| item.get(key), merge);
                }
                (Rule::Set, Value::Array(items)) => {
                    self.apply_list(slot, items, applied, |item| Some(item), Self::apply)
                }
                _ => self.apply(slot, value, applied),
            }
        }
    }

    fn apply_union(self, stored: &mut Value, manifest: &Value, applied: &Value) {
        let before = stored.clone();
        self.apply(stored, manifest, applied);
        if *stored != before
            && let Value::Object(members) = stored
        {
            members.retain(|field, _| manifest.get(field).is_some());
        }
    }

    /// The manifest's items keep their order, and each item that only the cluster has keeps its index if it can.
    fn apply_list(
        self,
        stored: &mut Value,
        manifest: &[Value],
        applied: &Value,
        key: impl Fn(&Value) -> Option<&Value>,
        merge: fn(Self, &mut Value, &Value, &Value),
    ) {
        let [old, applied] = [&*stored, applied].map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
        let like = |item: &Value, list: &[Value]| list.iter().find(|other| key(other) == key(item)).cloned();
        let merge_item = |item| {
            let mut merged = like(item, old).unwrap_or_default();
            merge(self, &mut merged, item, &like(item, applied).unwrap_or_default());
            merged
        };
        let mut merged: Vec<_> = manifest.iter().map(merge_item).collect();
        for (index, item) in old.iter().enumerate() {
            if like(item, manifest).is_none() && like(item, applied).is_none() {
                merged.insert(index.min(merged.len()), item.clone());
            }
        }
        *stored = merged.into();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merged(strategy: Strategy, mut stored: Value, manifest: Value, applied: Value) -> Value {
        strategy.apply(&mut stored, &manifest, &applied);
        stored
    }

    #[test]
    fn what_others_set_stays_and_what_was_applied_and_is_gone_goes() {
        let stored = json!({"spec": {"kept": 1, "dropped": 2, "changed": 3, "nulled": 4}});
        let manifest = json!({"spec": {"changed": 5, "nulled": null, "new": {"a": 1, "b": null}}});
        let after = merged(Strategy::Custom, stored, manifest, json!({"spec": {"dropped": 2, "changed": 3}}));
        assert_eq!(after, json!({"spec": {"kept": 1, "changed": 5, "new": {"a": 1}}}));
    }

    #[test]
    fn only_built_in_kinds_merge_lists() {
        let stored =
            json!({"containers": [{"name": "proxy"}, {"name": "web", "image": "a", "tty": true}, {"name": "old"}]});
        let manifest = json!({"containers": [{"name": "web", "image": "b"}]});
        let applied = json!({"containers": [{"name": "web", "image": "a"}, {"name": "old"}]});
        assert_eq!(merged(Strategy::Custom, stored.clone(), manifest.clone(), applied.clone()), manifest);
        let expected = json!({"containers": [{"name": "proxy"}, {"name": "web", "image": "b", "tty": true}]});
        assert_eq!(merged(Strategy::BuiltIn, stored, manifest, applied), expected);
    }

    #[test]
    fn a_budget_s_selector_is_replaced_and_a_new_strategy_drops_the_old_one_s_settings() {
        let selector = |key: &str| json!({"selector": {"matchLabels": {key: "web"}}});
        assert_eq!(merged(Strategy::Budget, selector("app"), selector("name"), Value::Null), selector("name"));
        let rolling = json!({"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}});
        let typed = |name| json!({"strategy": {"type": name}});
        assert_eq!(merged(Strategy::BuiltIn, rolling.clone(), typed("RollingUpdate"), Value::Null), rolling);
        assert_eq!(merged(Strategy::BuiltIn, rolling, typed("Recreate"), Value::Null), typed("Recreate"));
    }

    fn random_tree(random: &mut fastrand::Rng, depth: usize) -> Value {
        let mut members = Map::new();
        for field in ["a", "b", "strategy"] {
            match random.usize(..4) {
                0 => None,
                1 | 2 if depth > 0 => members.insert(field.into(), random_tree(random, depth - 1)),
                _ => members.insert(field.into(), random.u8(..3).into()),
            };
        }
        let names = ["x", "y", "z"].into_iter().filter(|_| random.bool());
        members.insert("env".into(), names.map(|name| json!({"name": name})).collect());
        members.into()
    }

    #[test]
    fn applying_twice_changes_nothing_and_an_object_that_only_apply_wrote_follows_its_manifest() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let [stored, manifest, applied] = [(); 3].map(|()| random_tree(&mut random, 3));
            for strategy in [Strategy::Custom, Strategy::BuiltIn] {
                let once = merged(strategy, stored.clone(), manifest.clone(), applied.clone());
                assert_eq!(merged(strategy, once.clone(), manifest.clone(), manifest.clone()), once, "seed {seed}");
                assert_eq!(
                    merged(strategy, applied.clone(), manifest.clone(), applied.clone()),
                    manifest,
                    "seed {seed}"
                );
            }
        }
    }
}
