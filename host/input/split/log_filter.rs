//! Searches raw log text for what policies follow or collect.

use std::cell::OnceCell;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::policy::Requirements;

/// Most files are not logs, so each searcher waits to be built.
pub(super) struct LogFilter<'a> {
    requirements: &'a Requirements,
    messages: OnceCell<Option<AhoCorasick>>,
    resources: OnceCell<Option<AhoCorasick>>,
}

impl<'a> LogFilter<'a> {
    pub fn new(requirements: &'a Requirements) -> Self {
        Self { requirements, messages: OnceCell::new(), resources: OnceCell::new() }
    }

    pub fn first_message(&self, text: &[u8]) -> Option<usize> {
        let Requirements { log_messages, collected_lines, .. } = self.requirements;
        // A quote or a backslash in a structured message is escaped in the log.
        let followed = log_messages.iter().map(|message| message.split(['"', '\\']).next().unwrap_or_default());
        first(self.messages.get_or_init(|| searcher(followed.chain(collected_lines.iter().map(String::as_str)))), text)
    }

    pub fn is_audited(&self, text: &[u8]) -> bool {
        let resources = self.requirements.audited.iter().map(|(api, _)| api.plural.as_str());
        first(self.resources.get_or_init(|| searcher(resources)), text).is_some()
    }
}

/// `None` if the patterns are too many for one automaton.
fn searcher<'p>(patterns: impl Iterator<Item = &'p str>) -> Option<AhoCorasick> {
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(patterns).ok()
}

/// Without a searcher every line is a candidate, which is only slower.
fn first(searcher: &Option<AhoCorasick>, text: &[u8]) -> Option<usize> {
    searcher.as_ref().map_or(Some(0), |searcher| Some(searcher.find(text)?.start()))
}
