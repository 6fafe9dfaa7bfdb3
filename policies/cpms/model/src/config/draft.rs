//! A desired config being built, which remembers where each value came from.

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

/// The template's config on its way to becoming an index's.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) config: Value,
    origins: Vec<(String, Origin)>,
}

impl Draft {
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
        // A domain's blanks are filled from the template, so a value that is already there is the template's.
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
    pub fn fill(&mut self, path: &str, default: impl Into<Value>) {
        if !self.config.has(path) {
            self.set(path, default, Origin::Default);
        }
    }

    /// Gives the secrets their defaults. An empty name counts as absent only if `even_if_blank`.
    pub fn fill_secrets(&mut self, credentials: &str, even_if_blank: bool) {
        for (secret, name) in [("/userDataSecret", "worker-user-data"), ("/credentialsSecret", credentials)] {
            if even_if_blank || !self.config.has(secret) {
                self.fill(&format!("{secret}/name"), name);
            }
        }
    }

    /// Gives the size its default. That follows the control plane's architecture, which only a Machine shows.
    pub fn fill_size(&mut self, path: &str, [amd64, arm64]: [&str; 2], machine: &Value) {
        self.fill(path, if machine.text(path) == arm64 { arm64 } else { amd64 });
    }

    pub(crate) fn origin(&self, path: &str) -> Origin {
        let mut latest_first = self.origins.iter().rev();
        let found = latest_first.clone().find(|(written, _)| is_within(path, written));
        let found = found.or_else(|| latest_first.find(|(written, _)| is_within(written, path)));
        found.map_or(Origin::Template, |(_, origin)| origin.clone())
    }
}
