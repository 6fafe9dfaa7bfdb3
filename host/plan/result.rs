//! What a plan found.

use serde::Serialize;

use crate::model::{Finding, Reference, Report};

/// It serialises as the JSON report, with three more fields.
#[derive(Debug, Serialize)]
pub(crate) struct Plan {
    /// Its findings and undecided entries are those that the change brings or concerns.
    #[serde(flatten)]
    pub report: Report,
    /// The findings that the change ends.
    pub cleared: Vec<Finding>,
    /// The findings that hold with or without it.
    pub unchanged: Vec<Finding>,
    pub changes: Vec<ObjectChange>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ObjectChange {
    pub object: Reference,
    pub action: Action,
    /// A policy judged the object or looked it up, and could see some of what changes.
    pub judged: bool,
    /// The JSON Pointers of the updated fields that no policy reads, where some policy reads the object.
    pub unjudged_fields: Vec<String>,
    /// The lines of a unified diff, with secrets hidden.
    pub diff: Vec<String>,
    /// Why the stored copy is not known, so that there is no diff and an update may be a creation.
    pub unknown: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Create,
    Update,
    Delete,
    None,
}

impl Action {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::None => "leave as is",
        }
    }
}

impl ObjectChange {
    /// What follows the change's title, unless all of it was judged.
    pub fn caveat(&self) -> Option<String> {
        match self.unjudged_fields.as_slice() {
            [] => (!self.judged).then(|| "(no rule judged this)".into()),
            fields => Some(format!("(no rule judged `{}`)", fields.join("`, `"))),
        }
    }
}

impl Plan {
    /// See [`Report::attribute_to`].
    pub fn attribute_to(&mut self, source: &str) {
        self.report.attribute_to(source);
        self.cleared.iter_mut().chain(&mut self.unchanged).for_each(|finding| finding.cluster = Some(source.into()));
    }

    /// The changes that do something.
    pub fn real_changes(&self) -> impl Iterator<Item = &ObjectChange> {
        self.changes.iter().filter(|change| change.action != Action::None)
    }
}
