//! A file that is being read, and what its name says that it should hold.

use std::sync::Arc;

use super::{command::Command, diagnostic::Diagnostic, layout::Layout, options::Options, origin::EditTarget, resource};
use crate::{
    model::{ApiResource, Problem},
    yaml,
};

/// A file that is being read.
#[derive(Clone)]
pub(crate) struct InputFile<'a> {
    pub name: Arc<str>,
    pub edit_target: EditTarget,
    /// It is a path from the command line, rather than something found in one.
    pub is_explicit: bool,
    pub layout: Layout,
    pub options: Options<'a>,
}

impl<'a> InputFile<'a> {
    pub fn new(name: Arc<str>, edit_target: EditTarget, is_explicit: bool, options: &Options<'a>) -> Self {
        let layout = match Layout::of(&name, options.requirements) {
            Layout::Unwanted | Layout::Timestamp | Layout::Log if is_explicit => Layout::Other,
            layout => layout,
        };
        Self { name, edit_target, is_explicit, layout, options: *options }
    }

    /// Whether some text, parsed or not, holds a wanted kind or a list of one.
    pub fn names_wanted_kind(&self, text: &[u8]) -> bool {
        yaml::kinds_named(text).any(|named| {
            let named = named.strip_suffix(b"List").unwrap_or(named);
            self.options.requirements.kinds.keys().any(|kind| kind.name.as_bytes() == named)
        })
    }

    /// The wanted kind that its place in a must-gather says it holds.
    pub fn kind_from_path(&self) -> Option<&ApiResource> {
        let Layout::MustGather { api, .. } = &self.layout else { return None };
        [".yaml", ".json"].iter().any(|extension| self.name.ends_with(extension)).then_some(api)
    }

    /// The wanted kind that some text is about, by the command that printed it or else by the file's path.
    pub fn subject(&self, command: Option<&Command>) -> Option<&ApiResource> {
        match command {
            Some(command) => command.api(self.options.requirements),
            None => self.kind_from_path().or_else(|| resource::from_file_name(&self.name, self.options.requirements)),
        }
    }

    /// What to run to get the same objects whole.
    pub fn advice(&self, command: Option<&Command>) -> String {
        let api = self.subject(command);
        let namespace = api.and_then(|api| self.options.requirements.kinds.get(&api.kind)?.namespace.as_deref());
        match (command, api) {
            (Some(command), _) => command.advice(namespace),
            (None, Some(api)) => Command::listing(api, self.options.requirements).advice(namespace),
            (None, None) => "run `oc get` for these objects with `-o yaml`, and check its output".into(),
        }
    }

    /// Adds the command to run instead. In a file that was only come across, what is not about a wanted kind is prose.
    pub fn unjudgeable(&self, problem: Problem, command: Option<&Command>) -> Diagnostic {
        match self.subject(command) {
            None if !self.is_explicit => Diagnostic::PlainText,
            api => Diagnostic::Partial(problem.with_help(self.advice(command)), api.map(|api| api.kind.clone())),
        }
    }

    /// As [`Self::unjudgeable`], for part of an object: if the command asked for a wanted one, nothing makes up for it.
    pub fn undecided(&self, problem: Problem, command: Option<&Command>) -> Diagnostic {
        match self.unjudgeable(problem, command) {
            Diagnostic::Partial(problem, Some(_)) if command.is_some() => Diagnostic::Undecided(problem),
            diagnostic => diagnostic,
        }
    }

    /// How much it matters that some text cannot be read.
    pub fn fault(&self, text: &[u8], mut problem: Problem) -> Diagnostic {
        let is_named = self.names_wanted_kind(text);
        // Text that does not say what it is could be the middle of a Secret.
        problem.source.iter_mut().filter(|_| !is_named).for_each(|source| source.snippet = None);
        let matters = is_named || matches!(self.layout, Layout::MustGather { .. });
        if matters { Diagnostic::Error(problem) } else { Diagnostic::Unreadable(problem) }
    }
}
