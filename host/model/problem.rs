//! The library's one error type.

use std::fmt;

use serde::Serialize;

use super::Source;

/// Something wrong with an input, the configuration or a policy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where, if it is in a file.
    pub source: Option<Source>,
    /// What.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The `source` of its cluster, in a report that is [attributed](crate::Report::attribute_to) to one.
    pub cluster: Option<String>,
    #[serde(skip)]
    pub(crate) kind: ProblemKind,
}

/// What a [`Problem`] is about, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// The configuration or another setting is wrong.
    Config,
    /// A file, an archive or an admission request cannot be read.
    Input,
    /// Something is larger, deeper or slower than one of the [`Limits`](crate::Limits) allows.
    Limit,
    /// A component cannot be read or compiled, or does not fit the contract.
    Load,
    /// A policy failed while it was judging.
    Evaluation,
    /// A registry cannot be reached, refuses, or lacks the component.
    Registry,
    /// The cluster cannot be reached, or refuses.
    Cluster,
    /// A file, a socket or another resource of this machine cannot be written or had.
    System,
}

impl Problem {
    /// A problem with no place and no help.
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { source: None, message: message.into(), help: None, cluster: None, kind }
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// What it is about.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// Adds its place, if that is known.
    #[must_use]
    pub(crate) fn at(self, source: impl Into<Option<Source>>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// A part of an input cannot be read.
    pub(crate) fn input(source: impl Into<Option<Source>>, message: impl Into<String>) -> Self {
        Self::new(ProblemKind::Input, message).at(source)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(source) = &self.source {
            write!(f, "{source}: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}
