//! The host's side of each interface in `wit/`. A handle is an index into a list that lives as long as the call.

mod cluster;
mod declarations;
mod events;
mod outcomes;

use std::{sync::Arc, time::Duration};

pub(super) use generated::{PolicyPre, plimsoll::policy as wit};
use wasmtime::{
    Engine, Result,
    component::{HasSelf, Linker, Resource},
};

use super::{Answer, Call, Halt, Lookup, Outcome, Seen, budget::Budget};
use crate::{
    manifest::{Manifest, Operation},
    model::{Kind, Limits, Reference, Severity},
};

#[allow(clippy::restriction, reason = "generated")]
mod generated {
    wasmtime::component::bindgen!({ path: "wit", world: "policy", imports: { default: trappable } });
}

pub(super) fn linker(engine: &Engine) -> Result<Linker<Guest>> {
    let mut linker = Linker::new(engine);
    generated::Policy::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
    Ok(linker)
}

/// The host's state during one call.
pub(super) struct Guest {
    pub budget: Budget,
    /// What `describe` has written.
    pub declared: Manifest,
    filters: Vec<declarations::FilterPlace>,
    evaluation: Option<Evaluation>,
    log: Vec<String>,
    /// The log's last line came from a stream, and has not ended.
    mid_line: bool,
}

struct Evaluation {
    manifest: Arc<Manifest>,
    call: Call,
    objects: Vec<Seen>,
    lookups: Vec<Lookup>,
    outcome: Outcome,
    /// The finding that each fix belongs to, and its index there.
    fixes: Vec<(usize, usize)>,
}

impl Guest {
    pub fn describing(limits: Limits) -> Self {
        let (declared, filters, log) = Default::default();
        Self { budget: Budget::new(limits, None), declared, filters, evaluation: None, log, mid_line: false }
    }

    pub fn evaluating(limits: Limits, manifest: Arc<Manifest>, call: Call) -> Self {
        let budget = Budget::new(limits, call.deadline);
        let (objects, lookups, outcome, fixes) = Default::default();
        let evaluation = Some(Evaluation { manifest, call, objects, lookups, outcome, fixes });
        Self { budget, evaluation, ..Self::describing(limits) }
    }

    pub fn into_answer(self, result: Result<(), Halt>, elapsed: Duration) -> Answer {
        let (outcome, lookups) = self.evaluation.map(|it| (it.outcome, it.lookups)).unwrap_or_default();
        let outcome = result.and_then(|()| outcomes::complete(outcome));
        Answer { outcome, lookups, log: self.log, elapsed, bytes: self.budget.memory }
    }

    /// Adds what a language's runtime wrote to its standard streams to the log.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.budget.write(text.split_inclusive('\n'))?;
        for piece in text.split_inclusive('\n') {
            let line = piece.trim_end_matches('\n');
            match self.log.last_mut().filter(|_| self.mid_line) {
                Some(last) => last.push_str(line),
                None => self.log.push(line.into()),
            }
            self.mid_line = line == piece;
        }
        Ok(())
    }

    /// The end of the log, where a panic or an exception leaves its message.
    pub fn last_words(&self) -> Option<String> {
        let start = self.log.iter().rposition(|line| line.contains("panicked at") || line.starts_with("Traceback"));
        let lines = self.log.get(start.or(self.log.len().checked_sub(1))?..)?;
        let words: Vec<_> = lines.iter().flat_map(|line| line.split_whitespace()).collect();
        Some(words.join(" ").chars().take(1000).collect())
    }

    fn evaluation(&mut self) -> Result<&mut Evaluation> {
        self.evaluation.as_mut().ok_or_else(|| Halt::Failed("it looked something up in `describe`".into()).into())
    }
}

impl wit::types::Host for Guest {}

/// Appends to a list, and gives a handle to the new item.
fn push<T, R>(list: &mut Vec<T>, item: T) -> Result<Resource<R>> {
    list.push(item);
    Ok(Resource::new_own((list.len() - 1).try_into()?))
}

fn index<R>(handle: &Resource<R>) -> usize {
    handle.rep() as usize
}

fn item<T>(list: &mut [T], index: usize) -> Result<&mut T> {
    list.get_mut(index).ok_or_else(|| Halt::Failed("it used a handle that it was never given".into()).into())
}

impl From<wit::types::Kind> for Kind {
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
