//! The glue between the SDK's plain types and the WIT contract.

#[cfg(any(test, target_arch = "wasm32"))]
mod arena;
mod describe;
mod evaluate;

pub use describe::describe;
pub use evaluate::evaluate;

use crate::{Api, Operation, Reference, Severity};
use bindings::plimsoll::policy::types;

#[allow(missing_docs, unsafe_code, clippy::all, clippy::restriction, reason = "generated")]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "policy",
        pub_export_macro: true,
        export_macro_name: "export_policy",
    });
}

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

fn milliseconds(duration: std::time::Duration) -> u32 {
    duration.as_micros().div_ceil(1000).try_into().unwrap_or(u32::MAX)
}
