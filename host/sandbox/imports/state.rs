//! The host's state during one call. A handle is an index into one of its lists, which live as long as the call.

use std::{sync::Arc, time::Duration};

use wasmtime::{Result, component::Resource};

use super::bindings::wit;
use crate::{
    model::Limits,
    policy::{
        call::{Call, CallError, CallResult, Lookup, Outcome, Parameters, ProjectedObject},
        manifest::Manifest,
    },
    sandbox::budget::Budget,
};

const MAX_PANIC_MESSAGE_CHARS: usize = 1000;

pub(in crate::sandbox) struct HostState {
    pub budget: Budget,
    /// What `describe` has written.
    pub declared: Manifest,
    /// The values that `describe` is to validate.
    pub(super) settings: Option<Arc<Parameters>>,
    pub(super) filters: Vec<FilterIndex>,
    /// `None` during `describe`.
    evaluation: Option<EvaluationState>,
    log: Vec<String>,
    /// The log's last line came from a stream, and has not ended.
    is_mid_line: bool,
}

/// Where a filter is in the manifest: the index of its usage, and its own index there.
#[derive(Clone, Copy)]
pub(super) enum FilterIndex {
    Judge(usize, usize),
    Admit(usize, usize),
}

pub(super) struct EvaluationState {
    pub manifest: Arc<Manifest>,
    pub call: Call,
    pub objects: Vec<ProjectedObject>,
    pub lookups: Vec<Lookup>,
    pub outcome: Outcome,
    /// For each fix, the index of its finding, and its own index there.
    pub fixes: Vec<(usize, usize)>,
}

impl HostState {
    pub fn for_describe(limits: Limits, settings: Option<Arc<Parameters>>) -> Self {
        Self {
            budget: Budget::new(limits, None),
            declared: Manifest::default(),
            settings,
            filters: Vec::new(),
            evaluation: None,
            log: Vec::new(),
            is_mid_line: false,
        }
    }

    pub fn for_evaluate(limits: Limits, manifest: Arc<Manifest>, call: Call) -> Self {
        let budget = Budget::new(limits, call.deadline);
        let evaluation = EvaluationState {
            manifest,
            call,
            objects: Vec::new(),
            lookups: Vec::new(),
            outcome: Outcome::default(),
            fixes: Vec::new(),
        };
        Self { budget, evaluation: Some(evaluation), ..Self::for_describe(limits, None) }
    }

    pub fn into_result(self, result: Result<(), CallError>, elapsed: Duration) -> CallResult {
        let (outcome, lookups) = self.evaluation.map(|state| (state.outcome, state.lookups)).unwrap_or_default();
        let outcome = result.and_then(|()| check_objects_are_named(outcome));
        CallResult { outcome, lookups, log: self.log, elapsed, peak_bytes: self.budget.memory() }
    }

    pub(super) fn log_line(&mut self, line: String) -> Result<()> {
        self.budget.charge_output([&line])?;
        self.log.push(line);
        self.is_mid_line = false;
        Ok(())
    }

    /// Adds to the log what a language's runtime wrote to its standard streams.
    pub fn log_stream(&mut self, text: &str) -> Result<()> {
        self.budget.charge_output(text.split_inclusive('\n'))?;
        for piece in text.split_inclusive('\n') {
            let line = piece.trim_end_matches('\n');
            match self.log.last_mut() {
                Some(last) if self.is_mid_line => last.push_str(line),
                _ => self.log.push(line.into()),
            }
            self.is_mid_line = line == piece;
        }
        Ok(())
    }

    /// The end of the log on one line, which is where a panic or an exception leaves its message.
    pub fn panic_message(&self) -> Option<String> {
        let start = self.log.iter().rposition(|line| line.contains("panicked at") || line.starts_with("Traceback"));
        let lines = self.log.get(start.or(self.log.len().checked_sub(1))?..)?;
        let words: Vec<_> = lines.iter().flat_map(|line| line.split_whitespace()).collect();
        Some(words.join(" ").chars().take(MAX_PANIC_MESSAGE_CHARS).collect())
    }

    pub(super) fn evaluation(&mut self) -> Result<&mut EvaluationState> {
        self.evaluation.as_mut().ok_or_else(|| CallError::Failed("it looked something up in `describe`".into()).into())
    }

    pub(super) fn new_object_handle(&mut self, object: ProjectedObject) -> Result<Resource<wit::cluster::Object>> {
        self.budget.charge_memory(0)?;
        push(&mut self.evaluation()?.objects, object)
    }
}

impl wit::types::Host for HostState {}

/// A survey's findings start with no object, and the policy must have named one by the time it returns.
fn check_objects_are_named(outcome: Outcome) -> Result<Outcome, CallError> {
    match outcome.findings.iter().map(|unverified| &unverified.finding).find(|finding| finding.object.kind.is_empty()) {
        Some(finding) => Err(CallError::Failed(format!("its finding of `{}` is about no object", finding.rule))),
        None => Ok(outcome),
    }
}

/// Appends to a list, and gives a handle to the new item.
pub(super) fn push<T, R>(list: &mut Vec<T>, item: T) -> Result<Resource<R>> {
    list.push(item);
    Ok(Resource::new_own((list.len() - 1).try_into()?))
}

pub(super) fn index<R>(handle: &Resource<R>) -> usize {
    handle.rep() as usize
}

pub(super) fn item<T>(list: &mut [T], index: usize) -> Result<&mut T> {
    list.get_mut(index).ok_or_else(|| CallError::Failed("it used a handle that it was never given".into()).into())
}
