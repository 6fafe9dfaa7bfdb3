//! The desired config of one index, which is built from the template's.

use serde_json::Value;

use crate::json::{Json, is_within};

/// Where a desired value came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The set's template.
    Template,
    /// The set's failure domain for the index.
    Domain,
    /// This field of Infrastructure, or a rule that applies while the field is absent.
    Infrastructure(String),
    /// A default of the Machine API's webhook.
    Default,
}

impl Origin {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Template => "template",
            Self::Domain => "failure-domain",
            Self::Infrastructure(_) => "infrastructure",
            Self::Default => "default",
        }
    }
}

/// The config that a new Machine would get, with the origin of each value.
#[derive(Clone, Debug)]
pub struct DesiredConfig {
    pub(crate) config: Value,
    origins: Vec<(String, Origin)>,
}

impl DesiredConfig {
    pub(crate) fn new(template: Value) -> Self {
        Self { config: template, origins: Vec::new() }
    }

    /// The config so far.
    pub fn config(&self) -> &Value {
        &self.config
    }

    /// Overwrites a field. Null removes it.
    pub fn set(&mut self, path: &str, value: impl Into<Value>, origin: Origin) {
        let value = value.into();
        // A domain's blanks are filled from the template, so an unchanged value keeps the template as its origin.
        if origin != Origin::Domain || *self.config.at(path) != value {
            self.config.put(path, value);
            self.origins.push((path.into(), origin));
        }
    }

    /// Copies a field of a failure domain, unless it is blank.
    pub fn inject(&mut self, path: &str, value: &Value) {
        if !value.is_null() {
            self.set(path, value.clone(), Origin::Domain);
        }
    }

    /// Gives an absent field its default.
    pub fn default_to(&mut self, path: &str, default: impl Into<Value>) {
        if !self.config.has(path) {
            self.set(path, default, Origin::Default);
        }
    }

    /// Gives the secrets their defaults. An empty name counts as absent only if `even_if_blank`.
    pub fn default_secrets(&mut self, credentials: &str, even_if_blank: bool) {
        for (secret, name) in [("/userDataSecret", "worker-user-data"), ("/credentialsSecret", credentials)] {
            if even_if_blank || !self.config.has(secret) {
                self.default_to(&format!("{secret}/name"), name);
            }
        }
    }

    /// Gives a field its default. There is one for each architecture, which only the `actual` config shows.
    pub fn default_by_architecture(&mut self, path: &str, [amd64, arm64]: [&str; 2], actual: &Value) {
        self.default_to(path, if actual.text(path) == arm64 { arm64 } else { amd64 });
    }

    /// The origin of the last write to the field or to a parent of it, or else to a child of it.
    pub(crate) fn origin(&self, path: &str) -> Origin {
        let covering = self.origins.iter().rfind(|(written, _)| is_within(path, written));
        match covering.or_else(|| self.origins.iter().rfind(|(written, _)| is_within(written, path))) {
            Some((_, origin)) => origin.clone(),
            None => Origin::Template,
        }
    }
}
