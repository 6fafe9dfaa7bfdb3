//! What parsing one chunk gives.

use super::list::List;
use crate::input::types::{Diagnostic, Document, InputFile, Record};

#[derive(Debug)]
pub(super) enum Outcome {
    Record(Record),
    Diagnostic(Diagnostic),
    /// An item that takes its kind from its list.
    KindlessItem(Document),
    ListHead(List),
    ListTail(List),
}

impl Outcome {
    /// What a list says once all its items have been read.
    pub fn of_list_end(list: &List, file: &InputFile) -> Vec<Self> {
        let mut outcomes: Vec<Self> = list.diagnostics(file).into_iter().map(Self::from).collect();
        if let Some(scope) = list.empty_scope(file) {
            outcomes.push(Record::Listed(scope).into());
        }
        outcomes
    }
}

impl From<Record> for Outcome {
    fn from(record: Record) -> Self {
        Self::Record(record)
    }
}

impl From<Diagnostic> for Outcome {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnostic(diagnostic)
    }
}
