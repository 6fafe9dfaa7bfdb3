//! The contents of `registries.conf`, and its TOML form.

use toml::de::{DeTable, DeValue};

use super::scope;
use crate::stored::{quoted, quoted_list};

pub(super) const DIGEST_ONLY: &str = "digest-only";
pub(super) const TAG_ONLY: &str = "tag-only";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegistriesConf {
    pub search: Vec<String>,
    pub short_name_mode: String,
    pub registries: Vec<Registry>,
}

/// A `[[registry]]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registry {
    pub prefix: String,
    pub location: String,
    pub insecure: bool,
    pub blocked: bool,
    pub mirror_by_digest_only: bool,
    pub mirrors: Vec<Mirror>,
}

/// A `[[registry.mirror]]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mirror {
    pub location: String,
    pub insecure: bool,
    pub pull_from_mirror: String,
}

impl Registry {
    pub fn new(scope: &str) -> Self {
        if scope::is_wildcard(scope) {
            Self { prefix: scope.into(), ..Self::default() }
        } else {
            Self { location: scope.into(), ..Self::default() }
        }
    }

    pub fn scope(&self) -> &str {
        if self.prefix.is_empty() { &self.location } else { &self.prefix }
    }
}

/// The names under which an image is found on its mirrors. Only the most specific entry counts.
pub(super) fn mirrored_names(registries: &[Registry], image: &str) -> Vec<String> {
    let applying = registries.iter().filter_map(|entry| Some((entry, scope::remainder(image, entry.scope())?)));
    let Some((entry, rest)) = applying.rev().max_by_key(|(entry, _)| entry.scope().len()) else {
        return Vec::new();
    };
    entry.mirrors.iter().map(|mirror| format!("{}{rest}", mirror.location)).collect()
}

impl RegistriesConf {
    /// The error is a predicate for "the file", and quotes nothing from it.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        if bytes.starts_with(&[0x1f, 0x8b]) {
            return Err("is gzipped, and the daemon reads it as TOML without unzipping it".into());
        }
        let text = str::from_utf8(bytes).map_err(|_| "is not UTF-8 text")?;
        let document = DeTable::parse(text).map_err(|error| {
            let start = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("is not TOML at line {}", start.matches('\n').count() + 1)
        })?;
        let root = Fields(document.get_ref());
        // Nothing here depends on these, but the daemon fails on a wrong type.
        root.strings("credential-helpers")?;
        root.get("aliases", "a table", DeValue::as_table)?;
        Ok(Self {
            search: root.strings("unqualified-search-registries")?,
            short_name_mode: root.string("short-name-mode")?,
            registries: root.tables("registry")?.iter().map(Fields::registry).collect::<Result<_, _>>()?,
        })
    }

    /// The text as the operator lays it out. From 4.19 it has a line for the helper of additional layer stores.
    pub fn to_toml(&self, has_auth_helper: bool) -> String {
        let mut lines = vec![
            format!("unqualified-search-registries = {}", quoted_list(&self.search)),
            format!("short-name-mode = {}", quoted(&self.short_name_mode)),
        ];
        lines.extend(has_auth_helper.then(|| "additional-layer-store-auth-helper = \"\"".into()));
        for registry in &self.registries {
            lines.push(format!("\n[[registry]]\n  prefix = {}", quoted(&registry.prefix)));
            if !registry.location.is_empty() {
                lines.push(format!("  location = {}", quoted(&registry.location)));
            }
            lines.extend(registry.insecure.then(|| "  insecure = true".into()));
            lines.extend(registry.blocked.then(|| "  blocked = true".into()));
            for mirror in &registry.mirrors {
                lines.push(format!("\n  [[registry.mirror]]\n    location = {}", quoted(&mirror.location)));
                lines.extend(mirror.insecure.then(|| "    insecure = true".into()));
                lines.push(format!("    pull-from-mirror = {}", quoted(&mirror.pull_from_mirror)));
            }
        }
        lines.join("\n") + "\n"
    }
}

/// A table, read as the daemon reads one: keys match in any case, and unknown ones are passed over.
struct Fields<'a>(&'a DeTable<'a>);

impl<'a> Fields<'a> {
    fn registry(&self) -> Result<Registry, String> {
        Ok(Registry {
            prefix: self.string("prefix")?,
            location: self.string("location")?,
            insecure: self.flag("insecure")?,
            blocked: self.flag("blocked")?,
            mirror_by_digest_only: self.flag("mirror-by-digest-only")?,
            mirrors: self.tables("mirror")?.iter().map(Self::mirror).collect::<Result<_, _>>()?,
        })
    }

    fn mirror(&self) -> Result<Mirror, String> {
        Ok(Mirror {
            location: self.string("location")?,
            insecure: self.flag("insecure")?,
            pull_from_mirror: self.string("pull-from-mirror")?,
        })
    }

    fn string(&self, key: &str) -> Result<String, String> {
        Ok(self.get(key, "a string", DeValue::as_str)?.unwrap_or_default().into())
    }

    fn flag(&self, key: &str) -> Result<bool, String> {
        Ok(self.get(key, "true or false", DeValue::as_bool)?.unwrap_or_default())
    }

    fn strings(&self, key: &str) -> Result<Vec<String>, String> {
        self.list(key, "a list of strings", |item| item.as_str().map(String::from))
    }

    fn tables(&self, key: &str) -> Result<Vec<Self>, String> {
        self.list(key, "a list of tables", |item| item.as_table().map(Self))
    }

    fn list<T>(&self, key: &str, expected: &str, read: fn(&'a DeValue<'a>) -> Option<T>) -> Result<Vec<T>, String> {
        let items = |value: &'a DeValue<'a>| value.as_array()?.iter().map(|item| read(item.get_ref())).collect();
        Ok(self.get(key, expected, items)?.unwrap_or_default())
    }

    fn get<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl FnOnce(&'a DeValue<'a>) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let Some((_, value)) = self.0.iter().find(|(name, _)| name.get_ref().eq_ignore_ascii_case(key)) else {
            return Ok(None);
        };
        read(value.get_ref()).map(Some).ok_or_else(|| format!("has a `{key}` that is not {expected}"))
    }
}
