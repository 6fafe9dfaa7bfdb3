//! What goes into one evaluation, and what comes out.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde_json::Value;

pub(crate) use super::imports::wit::events::Occasion;
use crate::{
    json::Projection,
    manifest::Operation,
    model::{Finding, Object, Query, Reference, Table, Unknown},
};

/// One event for one policy.
pub(crate) struct Call {
    pub occasion: Occasion,
    pub subject: Option<Reference>,
    pub object: Option<Seen>,
    pub old: Option<Seen>,
    pub caller: Option<Arc<Caller>>,
    pub entry: Option<Arc<str>>,
    pub memory: Option<Arc<[u8]>>,
    pub parameters: Arc<BTreeMap<String, String>>,
    pub time: Option<Timestamp>,
    /// In microseconds since the epoch.
    pub time_reached: Option<i64>,
    pub creation: bool,
    pub gap: bool,
    pub order_guessed: bool,
    pub cluster: Box<dyn Cluster>,
    /// When the answer stops being of use, however little time the policy has had.
    pub deadline: Option<Instant>,
}

/// An object as one policy sees it.
#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub object: Arc<Object>,
    pub fields: Arc<Projection>,
    pub fresh: bool,
}

/// The parts of an admission request beside its objects.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub operation: Operation,
    pub subresource: String,
    pub user: String,
    pub groups: Vec<String>,
    pub dry_run: bool,
}

/// Answers a policy's questions during a call.
pub(crate) trait Cluster: Send {
    /// Puts a query in the form in which it is recorded.
    fn resolve(&self, query: Query) -> Query;
    /// An error ends the call.
    fn look_up(&self, query: &Query, fresh: bool) -> Result<Result<Vec<Seen>, Unknown>, Halt>;
    fn is_covered(&self, rule: &str) -> bool;
}

/// A lookup that a policy made.
#[derive(Clone, Debug)]
pub(crate) struct Lookup {
    pub query: Query,
    pub fresh: bool,
    pub answer: Result<Vec<Seen>, Unknown>,
}

/// How a call went.
#[derive(Debug)]
pub(crate) struct Answer {
    pub outcome: Result<Outcome, Halt>,
    pub lookups: Vec<Lookup>,
    pub log: Vec<String>,
    pub elapsed: Duration,
    /// The instance's memory at its largest.
    pub bytes: usize,
}

/// What a policy said.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Draft>,
    /// Each a rule and a key.
    pub withdrawn: Vec<(String, String)>,
    /// Each a rule, if it named one, and a reason.
    pub undecided: Vec<(Option<String>, String)>,
    /// `None` leaves the memory as it is.
    pub memory: Option<Arc<[u8]>>,
    pub recheck: Option<Duration>,
    pub normal_form: Option<(Value, Vec<Table>)>,
}

/// A finding whose fixes have not been verified.
#[derive(Debug)]
pub(crate) struct Draft {
    pub finding: Finding,
    pub fixes: Vec<Proposal>,
}

/// A fix as a policy proposes it.
#[derive(Debug)]
pub(crate) struct Proposal {
    pub description: String,
    pub patches: Vec<(Reference, json_patch::Patch)>,
}

/// Why a call gave no outcome.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Halt {
    #[error("it needs a fresh read of {0}")]
    Wants(Query),
    #[error("it ran for more than {0:?} (`--max-evaluation-time`)")]
    TooSlow(Duration),
    #[error("it did not answer before the request's deadline")]
    Deadline,
    #[error("{0}")]
    Failed(String),
}

impl Halt {
    pub(super) fn unless(allowed: bool, cause: impl FnOnce() -> String) -> wasmtime::Result<()> {
        if allowed { Ok(()) } else { Err(Self::Failed(cause()).into()) }
    }
}

impl Answer {
    /// For a call that was never made.
    pub fn refused(halt: Halt) -> Self {
        Self { outcome: Err(halt), lookups: Vec::new(), log: Vec::new(), elapsed: Duration::ZERO, bytes: 0 }
    }
}
