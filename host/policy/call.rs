//! What goes into one call of a policy, and what comes out.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde_json::Value;

use crate::{
    common::json::Projection,
    model::{
        AdmissionInfo, Checklist, CollectedLine, Finding, GroupKind, Object, ObjectKey, ProblemKind, Query, Reference,
        Table, Unknown,
    },
};

/// Why a policy is called. `wit/policy.wit` describes each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    Seen,
    Changed,
    Deleted,
    DependencyChanged,
    Recheck,
    EndOfInput,
    Admission,
    #[cfg(feature = "report")]
    Normalize,
    Log,
    Audit,
}

/// The value of each parameter that has one. A list or a map is JSON.
pub(crate) type Parameters = BTreeMap<String, String>;

/// Why a policy cannot work with its parameters.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub(crate) struct Refusal {
    pub reason: String,
    /// A JSON Pointer into the parameter at fault. It may be empty.
    pub path: String,
    /// The line and column within that field's text, counted from 1.
    pub position: Option<(usize, usize)>,
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { reason, path: String::new(), position: None }
    }
}

/// One event for one policy. The fields are those of the contract's `event`.
pub(crate) struct Call {
    pub occasion: Occasion,
    pub subject: Option<Reference>,
    pub object: Option<ProjectedObject>,
    pub old: Option<ProjectedObject>,
    pub admission: Option<Arc<AdmissionInfo>>,
    /// A log line or an audit entry, as JSON.
    pub entry: Option<Arc<str>>,
    pub memory: Option<Arc<[u8]>>,
    pub parameters: Arc<Parameters>,
    pub time: Option<Timestamp>,
    /// In microseconds since the epoch.
    pub time_reached: Option<i64>,
    pub is_creation: bool,
    pub follows_gap: bool,
    pub order_guessed: bool,
    pub lookups: Box<dyn Lookups>,
    /// When the answer stops being of use, however little processor time the policy has had.
    pub deadline: Option<Deadline>,
}

/// An object, and the fields of it that one policy may see.
#[derive(Clone, Debug)]
pub(crate) struct ProjectedObject {
    pub object: Arc<Object>,
    pub fields: Arc<Projection>,
    /// It was read from the API server after the event arrived.
    pub uncached: bool,
}

/// Whether a lookup may be answered from the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freshness {
    Cached,
    Uncached,
}

/// Answers a policy's questions during a call.
pub(crate) trait Lookups: Send {
    /// An error ends the call.
    fn look_up(&self, query: Query, freshness: Freshness) -> Result<Lookup, CallError>;

    /// Since when an indexed field of an object has certainly had its value.
    fn unchanged_since(&self, object: ObjectKey, path: &Arc<str>) -> Option<Timestamp>;

    /// The proposed changes to objects of a kind.
    fn changes(&self, kind: &GroupKind) -> Vec<ProposedChange<ProjectedObject>>;

    /// The stored copy that the call's object is laid over, if it is a proposal.
    fn stored_copy(&self) -> Option<ProjectedObject>;

    /// Whether the store holds every object of a kind, in every namespace.
    fn is_complete(&self, kind: &GroupKind) -> bool;

    /// The lines that the policy collects, in the order in which each was last logged.
    fn lines(&self) -> Vec<CollectedLine>;

    /// Whether another policy declares this rule, and judges the call's object.
    fn is_covered(&self, rule: &str) -> bool;
}

/// A change to one object that is yet to be made. At least one side is there.
#[derive(Clone, Debug)]
pub(crate) struct ProposedChange<T = Arc<Object>> {
    /// `None` for a creation.
    pub stored: Option<T>,
    /// `None` for a deletion.
    pub proposed: Option<T>,
}

/// A lookup that a policy made, with its answer.
#[derive(Clone, Debug)]
pub(crate) struct Lookup {
    /// As the policy asked it, with the namespace resolved.
    pub query: Query,
    pub freshness: Freshness,
    pub answer: Result<Vec<ProjectedObject>, Unknown>,
}

/// How a call went.
#[derive(Debug)]
pub(crate) struct CallResult {
    pub outcome: Result<Outcome, CallError>,
    pub lookups: Vec<Lookup>,
    pub log: Vec<String>,
    pub elapsed: Duration,
    /// The instance's linear memory at its largest.
    pub peak_bytes: usize,
}

impl CallResult {
    /// The result of a call that the host answered itself.
    pub fn answered(outcome: Outcome) -> Self {
        Self { outcome: Ok(outcome), lookups: Vec::new(), log: Vec::new(), elapsed: Duration::ZERO, peak_bytes: 0 }
    }

    /// The result of a call that was never made.
    pub fn not_run(error: CallError) -> Self {
        Self { outcome: Err(error), ..Self::answered(Outcome::default()) }
    }
}

/// What a policy wrote to the contract's `outcome`.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub findings: Vec<UnverifiedFinding>,
    pub withdrawn: Vec<Withdrawal>,
    pub undecided: Vec<UndecidedRule>,
    /// `None` leaves the memory as it is.
    pub memory: Option<Arc<[u8]>>,
    pub recheck_after: Option<Duration>,
    pub normal_form: Option<(Value, Vec<Table>)>,
    /// Facts about the cluster, by name.
    pub identity: BTreeMap<String, String>,
    pub checklist: Option<Checklist>,
}

/// A finding whose fixes have not been verified.
#[derive(Debug)]
pub(crate) struct UnverifiedFinding {
    pub finding: Finding,
    pub fixes: Vec<FixCandidate>,
    /// The id and a label of each collected line that it shows as evidence.
    pub quotes: Vec<(u64, String)>,
}

impl From<Finding> for UnverifiedFinding {
    fn from(finding: Finding) -> Self {
        Self { finding, fixes: Vec::new(), quotes: Vec::new() }
    }
}

/// A fix as a policy proposes it.
#[derive(Debug)]
pub(crate) struct FixCandidate {
    pub description: String,
    pub patches: Vec<(Reference, json_patch::Patch)>,
}

/// Takes back a historical finding.
#[derive(Debug)]
pub(crate) struct Withdrawal {
    pub rule: String,
    pub key: String,
}

/// A rule that a policy cannot decide.
#[derive(Debug)]
pub(crate) struct UndecidedRule {
    /// `None` for all of its rules.
    pub rule: Option<String>,
    pub reason: String,
}

/// When an admission call is abandoned, with [`CallError::DeadlineExceeded`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    pub at: Instant,
    /// The call is also abandoned once it has used this much. Waiting for a core does not count.
    pub processor_time: Duration,
}

/// Why a call gave no outcome.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum CallError {
    /// The call starts again once the read has an answer.
    #[error("it needs an uncached read of {0}")]
    NeedsUncachedRead(Query),
    /// It used up its processor time.
    #[error("{0}")]
    TimedOut(String),
    #[error("it did not answer before the request's deadline")]
    DeadlineExceeded,
    /// It went past a limit on its memory or output.
    #[error("{0}")]
    OverLimit(String),
    #[error("{0}")]
    Failed(String),
}

impl CallError {
    pub fn problem_kind(&self) -> ProblemKind {
        match self {
            Self::TimedOut(_) | Self::OverLimit(_) => ProblemKind::Limit,
            Self::NeedsUncachedRead(_) | Self::DeadlineExceeded | Self::Failed(_) => ProblemKind::Evaluation,
        }
    }
}
