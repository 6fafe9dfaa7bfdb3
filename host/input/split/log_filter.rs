//! Searches raw log text for what policies follow.

use memchr::memmem::Finder;

use crate::policy::Requirements;

pub(super) struct LogFilter<'a> {
    requirements: &'a Requirements,
    /// Most files are not logs, so these wait to be built.
    finders: std::cell::OnceCell<[Vec<Finder<'a>>; 2]>,
}

impl<'a> LogFilter<'a> {
    pub fn new(requirements: &'a Requirements) -> Self {
        Self { requirements, finders: Default::default() }
    }

    fn finders(&self) -> &[Vec<Finder<'a>>; 2] {
        self.finders.get_or_init(|| {
            // A quote or a backslash in a message is escaped in the log.
            let literal = |message: &'a String| message.split(['"', '\\']).next().unwrap_or_default();
            let mut resources: Vec<_> = self.requirements.audited.iter().map(|(api, _)| api.plural.as_str()).collect();
            resources.dedup();
            [
                self.requirements.log_messages.iter().map(literal).map(Finder::new).collect(),
                resources.into_iter().map(Finder::new).collect(),
            ]
        })
    }

    pub fn first_message(&self, text: &[u8]) -> Option<usize> {
        let [messages, _] = self.finders();
        messages.iter().fold(None, |first, finder| {
            let end = first.map_or(text.len(), |at: usize| text.len().min(at + finder.needle().len()));
            finder.find(text.get(..end).unwrap_or_default()).or(first)
        })
    }

    pub fn is_audited(&self, text: &[u8]) -> bool {
        let [_, resources] = self.finders();
        resources.iter().any(|finder| finder.find(text).is_some())
    }
}
