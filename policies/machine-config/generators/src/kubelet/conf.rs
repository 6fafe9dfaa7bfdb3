//! `kubelet.conf`: a KubeletConfig's settings, laid over the pool's defaults.

use serde_json::{Value, json};

use super::{KUBELET_CONF, RESERVATIONS, Settings, fields, yaml};
use crate::{
    kinds::KubeletConfig,
    pool_configs::Target,
    stored::{Stored, template_role},
    tls::Profile,
};

const TLS_KEYS: [&str; 2] = ["tlsCipherSuites", "tlsMinVersion"];
/// What the templates have for `systemCgroups` and, from 4.22, for `systemReservedCgroup`.
const SYSTEM_SLICE: &str = "/system.slice";

/// The text that the operator writes. It is exact if a stored generated file has the same settings, and otherwise
/// differs from every one of those, which is all that a rollout depends on.
pub(super) fn text(config: &KubeletConfig, target: &Target<KubeletConfig>) -> String {
    let stored = &target.transition.stored;
    let mut conf = defaults(target);
    if Profile::of(&config.spec).is_some() {
        // Only the operator knows a profile's ciphers, so a change of profile is reported as likely.
        copy_keys(
            &mut conf,
            &read(stored, target.name).unwrap_or_default(),
            TLS_KEYS.into_iter().filter(|_| stored.contains(target.name)),
        );
    }
    let settings = config.settings();
    apply(&mut conf, &settings);
    if target.transition.is_since(22) {
        release_system_cgroup(&mut conf, &settings);
    }

    let generated = stored.names().filter(|name| name.contains("-generated-kubelet"));
    let mut texts = [target.name].into_iter().chain(generated).filter_map(|name| stored.text(name, KUBELET_CONF));
    texts
        .find(|text| yaml::parse(text).as_ref() == Some(&conf))
        .unwrap_or_else(|| if target.transition.is_since(17) { yaml::write(&conf) } else { yaml::write_json(&conf) })
}

/// A setting that is added or removed, if that is all that changes and nothing stored shows its default.
pub(super) fn possible_default(config: &KubeletConfig, target: &Target<KubeletConfig>) -> Option<String> {
    if generated_defaults(target).is_some() || template(target).is_some() {
        return None;
    }
    let (old, new) = (target.previous?.settings(), config.settings());
    if old.iter().any(|(key, value)| new.get(key).is_some_and(|other| other != value)) {
        return None;
    }
    old.keys().chain(new.keys()).find(|key| old.contains_key(*key) != new.contains_key(*key)).cloned()
}

/// Whether the cgroup that is reserved for the system would differ from the one that the system runs in.
pub(super) fn has_cgroup_conflict(settings: &Settings) -> bool {
    let given = |key| settings.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    match (given("systemReservedCgroup"), given("systemCgroups")) {
        (Some(reserved), Some(system)) => reserved != system,
        (Some(reserved), None) => reserved != SYSTEM_SLICE && given("reservedSystemCPUs").is_none(),
        (None, _) => false,
    }
}

/// Whether Go takes the value for an absent one.
pub(super) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}

/// The pool's configuration without any KubeletConfig, from the best evidence that is stored.
fn defaults(target: &Target<KubeletConfig>) -> Settings {
    if let Some(conf) = generated_defaults(target) {
        return conf;
    }
    let template = template(target).unwrap_or_default();
    let Some((previous, mut conf)) = target.previous.zip(read(&target.transition.stored, target.name)) else {
        return template;
    };
    copy_keys(&mut conf, &template, previous.settings().keys().map(String::as_str));
    if Profile::of(&previous.spec).is_some() {
        copy_keys(&mut conf, &template, TLS_KEYS.into_iter());
    }
    conf
}

/// The configs for feature gates and for `nodes.config` hold the very defaults that a KubeletConfig starts from.
fn generated_defaults(target: &Target<KubeletConfig>) -> Option<Settings> {
    let stored = &target.transition.stored;
    let of_pool =
        |pool: &str| ["98", "97"].iter().find_map(|rank| read(stored, &format!("{rank}-{pool}-generated-kubelet")));
    of_pool(target.pool).or_else(|| {
        let mut conf = of_pool(template_role(target.pool))?;
        // The latency profile is for the worker pool alone.
        if let Some(template) = template(target) {
            copy_keys(&mut conf, &template, ["nodeStatusUpdateFrequency"].into_iter());
        }
        Some(conf)
    })
}

fn template(target: &Target<KubeletConfig>) -> Option<Settings> {
    let template = yaml::parse(&target.transition.stored.template(target.pool, KUBELET_CONF)?)?;
    let spelt = |(key, value): (String, Value)| {
        let value = fields::find(&key).and_then(|field| field.read(&value)).unwrap_or(value);
        (key, value)
    };
    Some(template.into_iter().map(spelt).collect())
}

fn read(stored: &Stored, name: &str) -> Option<Settings> {
    yaml::parse(&stored.text(name, KUBELET_CONF)?)
}

fn copy_keys<'a>(conf: &mut Settings, source: &Settings, keys: impl Iterator<Item = &'a str>) {
    for key in keys {
        match source.get(key) {
            Some(value) => conf.insert(key.into(), value.clone()),
            None => conf.remove(key),
        };
    }
}

/// A zero cannot replace a default, and is written only for a field that can tell it from no value.
fn apply(conf: &mut Settings, settings: &Settings) {
    for (key, value) in settings {
        let mut value = value.clone();
        if let ("systemReserved", Some(reserved)) = (key.as_str(), value.as_object_mut()) {
            reserved.retain(|resource, _| RESERVATIONS.iter().all(|(key, ..)| key != resource));
        }
        let keeps_zero = !conf.contains_key(key) && fields::find(key).is_some_and(|field| field.is_optional);
        if key == "protectKernelDefaults" && value == false {
            conf.remove(key);
        } else if keeps_zero || !(is_zero(&value) || value == "0s") {
            merge(conf.entry(key).or_insert(Value::Null), value);
        }
    }
}

fn merge(default: &mut Value, value: Value) {
    match (default, value) {
        (Value::Object(defaults), Value::Object(members)) => {
            for (key, member) in members {
                if !(is_zero(&member) && defaults.contains_key(&key)) {
                    merge(defaults.entry(key).or_insert(Value::Null), member);
                }
            }
        }
        (default, value) => *default = value,
    }
}

/// The cgroup that is reserved for the system goes when nothing is enforced on it, or when it has CPUs of its own.
fn release_system_cgroup(conf: &mut Settings, settings: &Settings) {
    let is_system = |target: &Value| target.as_str().is_some_and(|target| target.starts_with("system-reserved"));
    let enforced = settings.get("enforceNodeAllocatable").and_then(Value::as_array).filter(|list| !list.is_empty());
    if enforced.is_some_and(|list| !list.iter().any(is_system))
        && settings.get("systemReservedCgroup").is_none_or(is_zero)
    {
        conf.remove("systemReservedCgroup");
    }
    if conf.contains_key("reservedSystemCPUs") {
        conf.remove("systemReservedCgroup");
        if let Value::Array(enforced) = conf.entry("enforceNodeAllocatable").or_insert(json!([])) {
            enforced.retain(|target| !is_system(target));
            if !enforced.contains(&json!("pods")) {
                enforced.insert(0, json!("pods"));
            }
        }
    }
}
