//! What identifies an evaluation, what triggers it, and the context in which it runs.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use jiff::Timestamp;

use crate::{
    model::{AdmissionInfo, Object, ObjectKey, Origin, Query, Reference, Unknown},
    policy::{
        ConfiguredPolicy,
        call::{Deadline, Occasion},
    },
};

/// An evaluation starts again after each uncached read, and each read is load on the API server.
pub(super) const MAX_UNCACHED_READS: usize = 16;

/// One policy and one object. Results, memory, dependencies and timers are all kept under this key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct EvalKey {
    pub policy: Arc<str>,
    /// `None` for the policy's survey.
    pub object: Option<ObjectKey>,
}

impl EvalKey {
    pub fn new(policy: &ConfiguredPolicy, object: &ObjectKey) -> Self {
        Self { policy: policy.name.clone(), object: Some(object.clone()) }
    }

    pub fn survey(policy: &ConfiguredPolicy) -> Self {
        Self { policy: policy.name.clone(), object: None }
    }
}

/// Why an evaluation is due, and the states of the object that it is to see.
#[derive(Clone, Debug)]
pub(super) struct Trigger {
    pub occasion: Occasion,
    /// `None` takes the stored object, as it is when the evaluation runs.
    pub object: Option<Arc<Object>>,
    pub old: Option<Arc<Object>>,
    pub admission: Option<Arc<AdmissionInfo>>,
    pub log_entry: Option<LogEntry>,
    pub is_creation: bool,
    pub follows_gap: bool,
}

impl Trigger {
    pub fn new(occasion: Occasion) -> Self {
        Self {
            occasion,
            object: None,
            old: None,
            admission: None,
            log_entry: None,
            is_creation: false,
            follows_gap: false,
        }
    }

    pub fn with_object(occasion: Occasion, object: &Arc<Object>) -> Self {
        Self { object: Some(object.clone()), ..Self::new(occasion) }
    }
}

/// A log line or an audit entry, as a policy receives it.
#[derive(Clone, Debug)]
pub(super) struct LogEntry {
    pub json: Arc<str>,
    pub time: Option<Timestamp>,
    pub origin: Option<Arc<dyn Origin>>,
}

/// A call that is ready to be made.
pub(super) struct Evaluation {
    pub key: EvalKey,
    pub policy: Arc<ConfiguredPolicy>,
    pub trigger: Trigger,
    pub memory: Option<Arc<[u8]>>,
}

impl Evaluation {
    /// The object that it is about. `None` for a survey.
    pub fn subject(&self) -> Option<Reference> {
        let key = self.key.object.as_ref()?;
        match &self.trigger.object {
            Some(object) => Some(object.reference()),
            None => Some(Reference::new(&self.policy.view(&key.kind)?.usage.api.assumed_version(), key)),
        }
    }

    /// The input's time. A log entry carries its own.
    pub fn time(&self, context: &EvalContext) -> Option<Timestamp> {
        self.trigger.log_entry.as_ref().map_or(context.time, |entry| entry.time)
    }
}

/// The answers to uncached reads. They hold for one event or one request.
pub(crate) type ReadAnswers = HashMap<Query, Result<Vec<Arc<Object>>, Unknown>>;

/// What is the same for every evaluation that one event causes.
#[derive(Clone, Default)]
pub(super) struct EvalContext {
    pub time: Option<Timestamp>,
    /// The newest status time in the input, in microseconds since the epoch.
    pub latest_status_time: Option<i64>,
    pub order_guessed: bool,
    pub answers: Arc<ReadAnswers>,
    pub unanswered: Unanswered,
    /// Objects as the fix under verification would leave them.
    pub patched: Arc<BTreeMap<ObjectKey, Arc<Object>>>,
    pub deadline: Option<Deadline>,
}

/// What an uncached read does when it has no answer yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Unanswered {
    /// The stored copy answers.
    #[default]
    UseStore,
    /// The call ends, to start again once the driver has made the read.
    Suspend,
}
