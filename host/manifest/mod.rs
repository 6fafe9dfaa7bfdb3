//! What policies declare, and what follows from it for those who feed them.

mod filter;
mod selector;
mod validate;
mod wanted;

use std::sync::Arc;

pub(crate) use filter::{Condition, Filter, Test};
pub(crate) use selector::Selector;
use serde::{Deserialize, Serialize};
pub(crate) use wanted::{Wanted, WantedKind};

use crate::model::{Kind, Severity};

/// A policy's answer to `describe`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    pub name: String,
    pub version: String,
    pub summary: String,
    pub rules: Vec<Rule>,
    pub parameters: Vec<Parameter>,
    pub kinds: Vec<Usage>,
    pub coalesce_milliseconds: Option<u32>,
}

impl Manifest {
    pub fn rule(&self, name: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.name == name)
    }

    pub fn usage(&self, kind: &Kind) -> Option<&Usage> {
        self.kinds.iter().find(|usage| usage.api.kind == *kind)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Rule {
    pub name: String,
    pub severity: Severity,
    pub summary: String,
    /// Markdown. It may be empty where another policy documents the same rule.
    pub documentation: String,
    pub off_by_default: bool,
    pub may_deny: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: String,
    pub summary: String,
    pub default: Option<String>,
}

/// How a kind is served.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Api {
    pub kind: Kind,
    pub plural: String,
    pub namespaced: bool,
    /// Best first; empty for whichever the cluster prefers.
    pub versions: Vec<String>,
}

impl Api {
    /// The name that `oc` and RBAC messages use, such as `machines.machine.openshift.io`.
    pub fn resource(&self) -> String {
        if self.kind.group.is_empty() { self.plural.clone() } else { format!("{}.{}", self.plural, self.kind.group) }
    }

    /// For an object that is named but not at hand.
    pub fn assumed_version(&self) -> String {
        self.kind.api_version(self.versions.first().map_or("v1", String::as_str))
    }
}

/// What a policy does with one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Usage {
    #[serde(flatten)]
    pub api: Api,
    /// Empty for all.
    pub fields: Vec<String>,
    pub namespace: Option<Arc<str>>,
    pub labels: Selector,
    pub read: bool,
    pub read_fresh: bool,
    pub survey: bool,
    /// An object is judged if it passes any.
    pub judge: Vec<Filter>,
    pub admit: Vec<Admit>,
    pub logs: Vec<FollowedLog>,
    pub audit_verbs: Vec<String>,
}

impl Usage {
    pub fn new(api: Api) -> Self {
        let (fields, namespace, labels, judge, admit, logs, audit_verbs) = Default::default();
        let (read, read_fresh, survey) = Default::default();
        Self { api, fields, namespace, labels, read, read_fresh, survey, judge, admit, logs, audit_verbs }
    }

    /// Its objects get a verdict, singly or together.
    pub fn is_checked(&self) -> bool {
        self.survey || !self.judge.is_empty()
    }

    /// The host must hold its objects.
    pub fn is_listed(&self) -> bool {
        self.read || self.is_checked()
    }
}

/// Admission requests that a policy reviews.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Admit {
    /// Empty for the object itself.
    pub subresource: String,
    pub operations: Vec<Operation>,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
}

/// Log lines that a policy reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FollowedLog {
    /// How their message starts.
    pub message: String,
    /// The object that they are about, unless their own fields say.
    pub name: Option<String>,
}
