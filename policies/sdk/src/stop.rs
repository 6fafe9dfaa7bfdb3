use std::fmt;

/// What a policy's functions return.
pub type Result<T = (), E = Stop> = std::result::Result<T, E>;

/// The error type of a policy's functions: why an evaluation ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Something is missing from the input. Findings reported so far still count.
    Undecided(String),
    /// The object or a parameter is malformed, or the policy is at fault. Nothing reported so far counts.
    Failed(String),
}

/// Why a prepared policy cannot be built from its parameter.
#[cfg(feature = "prepared")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// For the user.
    pub reason: String,
    /// The JSON Pointer of the field at fault.
    pub path: String,
    /// The line within that field's text, counted from 1; 0 for the field as a whole.
    pub line: u32,
    /// The column in that line, counted from 1.
    pub column: u32,
}

#[cfg(feature = "prepared")]
impl Refusal {
    /// Refuses the field at a JSON Pointer.
    pub fn new(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), path: path.into(), line: 0, column: 0 }
    }

    /// Points to a place within the field's text.
    #[must_use]
    pub fn at(self, line: u32, column: u32) -> Self {
        Self { line, column, ..self }
    }
}

/// A lookup that has no answer, which is never the same as "there is none". `?` makes the verdict undecided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    /// For the policy to branch on.
    pub cause: Cause,
    /// For the user: what is missing and how to get it.
    pub message: String,
}

/// Why a lookup has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The input holds nothing of that kind there.
    NotCollected,
    /// The host's first list of the kind has not finished.
    NotSynced,
    /// RBAC or the configuration refuses the read.
    Forbidden,
    /// The cluster does not serve the kind.
    NotServed,
    /// Anything else, such as an API server that is down or an object that does not fit its type.
    Failed,
}

impl From<Unknown> for Stop {
    fn from(unknown: Unknown) -> Self {
        Self::Undecided(unknown.message)
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
