//! Conversions between the SDK's types and the contract's.

use std::time::Duration;

use super::bindings::plimsoll::policy::types;
use crate::{event::Operation, object::Reference, resource::Api, severity::Severity};

impl From<&Api> for types::Kind {
    fn from(api: &Api) -> Self {
        Self { group: api.group.into(), name: api.kind.into() }
    }
}

impl From<Reference> for types::Reference {
    fn from(Reference { api_version, kind, namespace, name }: Reference) -> Self {
        Self { api_version, kind, namespace, name }
    }
}

impl From<types::Reference> for Reference {
    fn from(types::Reference { api_version, kind, namespace, name }: types::Reference) -> Self {
        Self { api_version, kind, namespace, name }
    }
}

impl From<Severity> for types::Severity {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Note => Self::Note,
            Severity::Warning => Self::Warning,
            Severity::Error => Self::Error,
        }
    }
}

impl From<Operation> for types::Operation {
    fn from(operation: Operation) -> Self {
        match operation {
            Operation::Create => Self::Create,
            Operation::Update => Self::Update,
            Operation::Delete => Self::Delete,
        }
    }
}

impl From<types::Operation> for Operation {
    fn from(operation: types::Operation) -> Self {
        match operation {
            types::Operation::Create => Self::Create,
            types::Operation::Update => Self::Update,
            types::Operation::Delete => Self::Delete,
        }
    }
}

/// Rounds up, so that a recheck never comes early.
pub(super) fn milliseconds(duration: Duration) -> u32 {
    duration.as_micros().div_ceil(1000).try_into().unwrap_or(u32::MAX)
}
