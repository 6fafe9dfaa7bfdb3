//! `99-POOL-generated-containerruntime`, from a ContainerRuntimeConfig.

use plimsoll_sdk::Reference;
use serde_json::Value;

use crate::{
    Ignored, Objects, Pool, Refusal, Transition,
    kinds::{ContainerRuntimeConfig, PoolConfigMetadata},
    objects::Table,
    pool_configs::{PoolConfig, Target},
    quantity::Quantity,
    stored::{File, quoted, quoted_list},
};

const STORAGE_CONF: &str = "/etc/containers/storage.conf";
const STORAGE_OPTIONS: &str = "[storage.options]";
const LOG_LEVELS: [&str; 7] = ["fatal", "panic", "error", "warn", "info", "debug", "trace"];
const RUNTIMES: [&str; 2] = ["crun", "runc"];
const STORES: [&str; 3] = ["additionalLayerStores", "additionalImageStores", "additionalArtifactStores"];
const MIN_PIDS_LIMIT: i64 = 20;
const LARGEST_REFUSED_LOG_SIZE: i128 = 8192;

impl PoolConfig for ContainerRuntimeConfig {
    const COMPONENT: &str = "containerruntime";

    fn table(objects: &Objects) -> &Table<Self> {
        &objects.runtime_configs
    }

    fn metadata(&self) -> &PoolConfigMetadata {
        &self.metadata
    }

    fn spec(&self) -> &Value {
        &self.spec
    }

    fn check(&self, object: &Reference, _: &[&Pool], _: &Transition) -> Result<Vec<Ignored>, Refusal> {
        let refuse = |field: &str, rule: &str| {
            Err(Refusal::new(
                object,
                format!("/spec/containerRuntimeConfig/{field}"),
                format!("`{field}` must be {rule}"),
            ))
        };
        let pids_limit = self.setting("pidsLimit");
        if !pids_limit.is_null() && !pids_limit.as_i64().is_some_and(|limit| limit == 0 || limit >= MIN_PIDS_LIMIT) {
            return refuse("pidsLimit", &format!("0, or at least {MIN_PIDS_LIMIT}"));
        }
        let size = |field| Quantity::read(self.setting(field)).map(|size| size.bytes);
        if size("logSizeMax").is_none_or(|bytes| (1..=LARGEST_REFUSED_LOG_SIZE).contains(&bytes)) {
            return refuse(
                "logSizeMax",
                &format!("a size above {LARGEST_REFUSED_LOG_SIZE} bytes, or negative for no limit"),
            );
        }
        if size("overlaySize").is_none_or(|bytes| bytes < 0) {
            return refuse("overlaySize", "a size that is not negative");
        }
        for (field, choices) in [("logLevel", &LOG_LEVELS[..]), ("defaultRuntime", &RUNTIMES)] {
            if self.word(field).is_some_and(|word| !choices.contains(&word)) {
                return refuse(field, &format!("one of `{}`", choices.join("`, `")));
            }
        }
        match STORES.iter().find(|field| !self.stores(field).iter().all(|path| is_store_path(path))) {
            Some(field) => refuse(field, "absolute paths of letters, digits, `.`, `_` and `-`"),
            None => Ok(Vec::new()),
        }
    }

    fn files(&self, target: &Target<Self>) -> Vec<File> {
        let drop_ins = [
            ("logLevel", "log_level", self.word("logLevel").map(quoted)),
            ("pidsLimit", "pids_limit", self.setting("pidsLimit").as_i64().map(|limit| limit.to_string())),
            ("logSizeMax", "log_size_max", self.size("logSizeMax").map(|size| size.bytes.to_string())),
            ("defaultRuntime", "default_runtime", self.word("defaultRuntime").map(quoted)),
            ("additionalArtifactStores", "additional_artifact_stores", list(&self.stores("additionalArtifactStores"))),
        ];
        let drop_ins = drop_ins.into_iter().filter_map(|(field, key, value)| {
            let text = format!("[crio]\n  [crio.runtime]\n    {key} = {}\n", value?);
            Some(File::new(format!("/etc/crio/crio.conf.d/01-ctrcfg-{field}"), text))
        });
        self.storage_conf(target).into_iter().chain(drop_ins).collect()
    }

    fn doubt(&self, _: &Target<Self>) -> Option<String> {
        let field = STORES.iter().find(|field| !self.stores(field).is_empty())?;
        Some(format!("`{field}` counts only with the feature gate `AdditionalStorageConfig`"))
    }
}

impl ContainerRuntimeConfig {
    fn setting(&self, field: &str) -> &Value {
        let settings = &self.spec()["containerRuntimeConfig"];
        &settings[field]
    }

    fn word(&self, field: &str) -> Option<&str> {
        self.setting(field).as_str().filter(|word| !word.is_empty())
    }

    fn size(&self, field: &str) -> Option<Quantity> {
        Quantity::read(self.setting(field)).filter(|size| size.bytes != 0)
    }

    fn stores(&self, field: &str) -> Vec<String> {
        let stores = self.setting(field).as_array().into_iter().flatten();
        stores.map(|store| store["path"].as_str().unwrap_or_default().into()).collect()
    }

    /// The operator writes the template anew in a layout of its own, so a file that it wrote is the better model.
    fn storage_conf(&self, target: &Target<Self>) -> Option<File> {
        let layer_stores: Vec<_> =
            self.stores("additionalLayerStores").iter().map(|path| format!("{path}:ref")).collect();
        let options = [
            ("size", self.size("overlaySize").map(|size| quoted(&size.to_string()))),
            ("additionalimagestores", list(&self.stores("additionalImageStores"))),
            ("additionallayerstores", list(&layer_stores)),
        ];
        if options.iter().all(|(_, value)| value.is_none()) {
            return None;
        }
        let stored = &target.transition.stored;
        let prefix = format!("99-{}-generated-{}", target.pool, Self::COMPONENT);
        let siblings = stored.names().filter(|name| name.starts_with(&prefix));
        let model = [target.name].into_iter().chain(siblings).find_map(|name| stored.text(name, STORAGE_CONF));
        let mut text = model.or_else(|| stored.template(target.pool, STORAGE_CONF)).unwrap_or_default();
        for (key, value) in &options {
            text = with_storage_option(&text, key, value.as_deref());
        }
        Some(File::new(STORAGE_CONF, text))
    }
}

/// Sets or empties one key of `[storage.options]`, and leaves the other lines as they are.
fn with_storage_option(text: &str, key: &str, value: Option<&str>) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let header = lines.iter().position(|line| line.trim() == STORAGE_OPTIONS).unwrap_or_else(|| {
        lines.push(STORAGE_OPTIONS.into());
        lines.len() - 1
    });
    let mut table = lines.iter().enumerate().skip(header + 1).take_while(|(_, line)| !line.trim().starts_with('['));
    let found = table.by_ref().find_map(|(index, line)| {
        let (name, old) = line.split_once('=').filter(|(name, _)| name.trim() == key)?;
        Some((index, name, old.trim()))
    });
    let (range, name, is_set) = match found {
        Some((first, name, "[")) => {
            let last = table.find(|(_, line)| line.trim() == "]").map_or(first, |(last, _)| last);
            (first..last + 1, name.to_owned(), false)
        }
        Some((index, name, old)) => (index..index + 1, name.to_owned(), !matches!(old, "[]" | "\"\"")),
        None => (header + 1..header + 1, format!("{key} "), false),
    };
    if value.is_some() || is_set {
        lines.splice(range, value.map(|value| format!("{name}= {value}")));
    }
    lines.join("\n") + "\n"
}

fn list(paths: &[String]) -> Option<String> {
    (!paths.is_empty()).then(|| quoted_list(paths))
}

fn is_store_path(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
    path.len() > 1 && path.starts_with('/') && !path.contains("//") && path.bytes().all(is_plain)
}
