//! Why a configuration does not reach the Nodes.

use std::{error::Error, fmt};

use crate::origin::Origin;

/// The component that refuses, which decides what degrades.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refuser {
    /// The pool becomes RenderDegraded and keeps its target.
    Controller,
    /// The pool changes, and its first Nodes degrade before UpdatePrepared.
    DaemonPreparing,
    /// The pool changes, and its first Nodes degrade after any drain.
    DaemonApplying,
}

/// The sort of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    /// A MachineConfig, or the merged result, breaks a rule of Ignition or of the operator.
    Invalid,
    /// A mode is out of range, as decimal 644 is.
    Mode,
    /// The change cannot be made to a running Node.
    Unreconcilable,
    /// The rendered config would not fit in etcd.
    TooLarge,
    /// The daemon cannot get a file's bytes from its source.
    Undecodable,
}

/// A refusal by the operator or its daemon. It displays as its reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Who refuses.
    pub by: Refuser,
    /// The sort of fault.
    pub kind: RefusalKind,
    /// What is wrong. It names paths and units, and never quotes contents, a URL, a key or a hash.
    pub reason: String,
    /// The field at fault. For a removal it is a field of the old configuration.
    pub origin: Option<Origin>,
}

impl Refusal {
    pub(crate) fn new(kind: RefusalKind, origin: Option<&Origin>, reason: impl Into<String>) -> Self {
        Self { by: Refuser::Controller, kind, reason: reason.into(), origin: origin.cloned() }
    }

    pub(crate) fn invalid(origin: &Origin, reason: impl Into<String>) -> Self {
        Self::new(RefusalKind::Invalid, Some(origin), reason)
    }

    pub(crate) fn by(self, by: Refuser) -> Self {
        Self { by, ..self }
    }

    /// Says which entry the reason is about.
    pub(crate) fn within(self, noun: &str, name: &str) -> Self {
        if name.is_empty() { self } else { Self { reason: format!("{noun} `{name}`: {}", self.reason), ..self } }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl Error for Refusal {}
