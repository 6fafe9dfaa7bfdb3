//! What a policy declares. It serialises as `policy inspect -o json` prints it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    common::{filter::Filter, selector::Selector},
    model::{ApiResource, GroupKind, Operation, Severity, carries_other_kind},
};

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
    /// Only the last result of its survey matters.
    #[serde(default, rename = "statelessSurvey", skip_serializing_if = "std::ops::Not::not")]
    pub has_stateless_survey: bool,
    /// The parameter without which the policy does not run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_with: Option<String>,
    /// Its survey says which cluster the input is, and is called only for that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub identifies_cluster: bool,
    /// The lines of logs and pastes that contain one of these are kept for its survey.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub collected_lines: Vec<String>,
    /// The parameters whose values `describe` must see before they take effect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validated: Vec<String>,
    /// How the names of the users start whose writes it never mutates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operators: Vec<String>,
    /// It leaves requests in `kube-system` and the gate's own namespace alone, unless its match asks for them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spares_system_namespaces: bool,
    /// It reviews `kube-system` even so, as the engine that it was written for does.
    #[serde(skip)]
    pub reviews_kube_system: bool,
    /// Its `on-failure` is `deny`, unless the user sets that for this policy.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fails_closed: bool,
    /// What it worked out from its settings, for each evaluation to start from.
    #[serde(skip)]
    pub kept: Vec<Arc<[u8]>>,
}

impl Manifest {
    pub fn rule(&self, name: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.name == name)
    }

    pub fn rule_names(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().map(|rule| rule.name.as_str())
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str())
    }

    pub fn collects(&self, line: &str) -> bool {
        self.collected_lines.iter().any(|text| line.contains(text))
    }

    pub fn usage(&self, kind: &GroupKind) -> Option<&Usage> {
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
    /// The user's question that it helps to answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    pub name: String,
    pub summary: String,
    pub default: Option<String>,
}

/// What a policy does with one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Usage {
    #[serde(flatten)]
    pub api: ApiResource,
    /// Empty for all.
    pub fields: Vec<String>,
    pub namespace: Option<Arc<str>>,
    pub labels: Selector,
    /// Cached lookups are allowed.
    pub read: bool,
    /// Uncached lookups are allowed.
    pub read_fresh: bool,
    /// The objects with these names may be read uncached, whatever `read_fresh` says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fresh_names: Vec<String>,
    pub survey: bool,
    /// The survey judges the kind's proposals, and only looks up its stored objects.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub survey_proposals: bool,
    /// Where the kind may not be listed, only the policy says whether that leaves it undecided.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub if_allowed: bool,
    /// The fields by which it selects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub indexes: Vec<Arc<str>>,
    /// The patterns to which a wildcard is narrowed, if any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only_kinds: Vec<String>,
    /// A user's match names the kind, so a cluster that does not serve it leaves the policy undecided.
    #[serde(skip)]
    pub may_be_mistyped: bool,
    /// An object is judged if it passes any.
    pub judge: Vec<Filter>,
    pub admit: Vec<Admit>,
    pub logs: Vec<FollowedLog>,
    pub audit_verbs: Vec<String>,
}

impl Usage {
    pub fn new(api: ApiResource) -> Self {
        Self {
            api,
            fields: Vec::new(),
            namespace: None,
            labels: Selector::default(),
            read: false,
            read_fresh: false,
            fresh_names: Vec::new(),
            survey: false,
            survey_proposals: false,
            if_allowed: false,
            indexes: Vec::new(),
            only_kinds: Vec::new(),
            may_be_mistyped: false,
            judge: Vec::new(),
            admit: Vec::new(),
            logs: Vec::new(),
            audit_verbs: Vec::new(),
        }
    }

    /// Takes on what a wildcard judges and reviews, since a policy has one view of each kind.
    pub fn absorb(&mut self, wildcard: &Self) {
        self.add_fields(&wildcard.fields);
        self.judge.extend_from_slice(&wildcard.judge);
        self.admit.extend_from_slice(&wildcard.admit);
    }

    /// No fields stand for all, here as in [`Self::fields`].
    pub fn add_fields(&mut self, fields: &[String]) {
        if fields.is_empty() || self.fields.is_empty() {
            self.fields.clear();
        } else {
            self.fields.extend_from_slice(fields);
        }
    }

    /// Whether the kind's objects are judged or surveyed.
    pub fn is_checked(&self) -> bool {
        self.survey || !self.judge.is_empty()
    }

    /// Whether the survey judges any of the kind's objects.
    pub fn is_surveyed(&self) -> bool {
        self.survey || self.survey_proposals
    }

    /// `name` is `None` for a selection.
    pub fn allows_uncached(&self, name: Option<&str>) -> bool {
        self.read_fresh || name.is_some_and(|name| self.fresh_names.iter().any(|allowed| allowed == name))
    }

    /// Whether the kind's objects must be listed and stored.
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

impl Admit {
    /// A delete has no object to change, and a request to `scale` carries another kind's.
    pub fn can_mutate(&self, operation: Operation) -> bool {
        operation != Operation::Delete && !carries_other_kind(&self.subresource)
    }
}

/// Log lines that a policy reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FollowedLog {
    /// How their message starts.
    pub message: String,
    /// The object that they are about, unless their own fields say.
    pub name: Option<String>,
}
