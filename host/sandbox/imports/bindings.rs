//! The types generated from the contract, and their conversions to the host's own.

pub(in crate::sandbox) use generated::PolicyPre;
pub(super) use generated::{Policy, plimsoll::policy as wit};

use crate::{
    model::{Cause, GroupKind, Operation, Reference, Severity, Unknown},
    policy::call::{Freshness, Occasion},
};

pub(in crate::sandbox) const PACKAGE: &str = "plimsoll:policy/";
/// The version in `wit/policy.wit`.
pub(in crate::sandbox) const CONTRACT: [u32; 3] = [0, 1, 3];

pub(in crate::sandbox) fn contract_version() -> String {
    CONTRACT.map(|number| number.to_string()).join(".")
}

#[allow(clippy::restriction, reason = "generated")]
mod generated {
    wasmtime::component::bindgen!({ path: "wit", world: "policy", imports: { default: trappable } });
}

impl From<wit::types::Kind> for GroupKind {
    fn from(kind: wit::types::Kind) -> Self {
        Self::new(&kind.group, &kind.name)
    }
}

impl From<wit::types::Reference> for Reference {
    fn from(wit::types::Reference { api_version, kind, namespace, name }: wit::types::Reference) -> Self {
        Self { api_version, kind, namespace, name }
    }
}

impl From<Reference> for wit::types::Reference {
    fn from(Reference { api_version, kind, namespace, name }: Reference) -> Self {
        Self { api_version, kind, namespace, name }
    }
}

impl From<wit::types::Severity> for Severity {
    fn from(severity: wit::types::Severity) -> Self {
        match severity {
            wit::types::Severity::Note => Self::Note,
            wit::types::Severity::Warning => Self::Warning,
            wit::types::Severity::Error => Self::Error,
        }
    }
}

impl From<wit::types::Operation> for Operation {
    fn from(operation: wit::types::Operation) -> Self {
        match operation {
            wit::types::Operation::Create => Self::Create,
            wit::types::Operation::Update => Self::Update,
            wit::types::Operation::Delete => Self::Delete,
        }
    }
}

impl From<Operation> for wit::types::Operation {
    fn from(operation: Operation) -> Self {
        match operation {
            Operation::Create => Self::Create,
            Operation::Update => Self::Update,
            Operation::Delete => Self::Delete,
        }
    }
}

impl From<Occasion> for wit::events::Occasion {
    fn from(occasion: Occasion) -> Self {
        match occasion {
            Occasion::Seen => Self::Seen,
            Occasion::Changed => Self::Changed,
            Occasion::Deleted => Self::Deleted,
            Occasion::DependencyChanged => Self::DependencyChanged,
            Occasion::Recheck => Self::Recheck,
            Occasion::EndOfInput => Self::EndOfInput,
            Occasion::Admission => Self::Admission,
            #[cfg(feature = "report")]
            Occasion::Normalize => Self::Normalize,
            Occasion::Log => Self::Log,
            Occasion::Audit => Self::Audit,
        }
    }
}

impl From<wit::cluster::Freshness> for Freshness {
    fn from(freshness: wit::cluster::Freshness) -> Self {
        match freshness {
            wit::cluster::Freshness::Cached => Self::Cached,
            wit::cluster::Freshness::Fresh => Self::Uncached,
        }
    }
}

impl From<Unknown> for wit::cluster::Unknown {
    fn from(Unknown { cause, message }: Unknown) -> Self {
        let cause = match cause {
            Cause::NotCollected => wit::cluster::Cause::NotCollected,
            Cause::NotSynced => wit::cluster::Cause::NotSynced,
            Cause::Forbidden => wit::cluster::Cause::Forbidden,
            Cause::NotServed => wit::cluster::Cause::NotServed,
            Cause::Failed => wit::cluster::Cause::Failed,
        };
        Self { cause, message }
    }
}
