//! A file that is being read, and what its name says that it should hold.

use std::sync::Arc;

use super::{
    command::Command,
    diagnostic::{Diagnostic, NearMiss},
    layout::Layout,
    options::Options,
    origin::EditTarget,
    resource,
};
use crate::model::{ApiResource, Problem, Source};

/// How the name starts of a file that `fix --write` has written and not yet moved into place.
pub(crate) const STAGED_PREFIX: &str = ".plimsoll-fix-";
const DATA_EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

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
    pub const KUSTOMIZATION_NAMES: [&'static str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

    pub fn new(name: Arc<str>, edit_target: EditTarget, is_explicit: bool, options: &Options<'a>) -> Self {
        let layout = match Layout::of(&name, options.requirements) {
            Layout::Timestamp | Layout::Log if is_explicit => Layout::Other,
            layout => layout,
        };
        Self { name, edit_target, is_explicit, layout, options: *options }
    }

    pub fn base_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    pub fn is_hidden(&self) -> bool {
        self.base_name().starts_with('.')
    }

    pub fn is_kustomization(&self) -> bool {
        Self::KUSTOMIZATION_NAMES.contains(&self.base_name())
    }

    /// Whether its name says YAML or JSON, compressed or not.
    fn has_data_extension(&self) -> bool {
        self.base_name().split('.').skip(1).any(|extension| DATA_EXTENSIONS.contains(&extension))
    }

    /// Whether its name leaves open that it holds objects. Hidden files are macOS's metadata and editors' copies.
    pub fn may_hold_objects(&self) -> bool {
        self.is_explicit || self.has_data_extension() && !self.is_hidden()
    }

    /// Whether some text, parsed or not, names a wanted kind or a list of one.
    pub fn names_wanted_kind(&self, text: &[u8]) -> bool {
        resource::named_in(text, self.options.requirements).is_some()
    }

    /// The wanted kind that its place in a must-gather says it holds.
    pub fn kind_from_layout(&self) -> Option<&ApiResource> {
        let Layout::MustGather { api, .. } = &self.layout else { return None };
        (self.has_data_extension() && !self.is_hidden()).then_some(api)
    }

    /// The wanted kind that its place or its name says it holds.
    pub fn kind_from_path(&self) -> Option<&ApiResource> {
        self.kind_from_layout().or_else(|| resource::from_file_name(self.base_name(), self.options.requirements))
    }

    /// The wanted kind that some text is about, by the command that printed it or else by the file's path.
    pub fn subject(&self, command: Option<&Command>) -> Option<&ApiResource> {
        match command {
            Some(command) => command.api(self.options.requirements),
            None => self.kind_from_path(),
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

    /// What to run to get every object of a wanted kind.
    pub fn advice_for(&self, api: &ApiResource) -> String {
        self.advice(Some(&Command::listing(api, self.options.requirements)))
    }

    /// Output that only sums objects up, such as a table. In a file that was only come across, it is prose unless it is
    /// about a wanted kind.
    pub fn summary_output(&self, problem: Problem, command: Option<&Command>) -> Diagnostic {
        let problem = problem.with_help(self.advice(command));
        match self.subject(command) {
            Some(api) => Diagnostic::NearMiss(NearMiss {
                kind: api.kind.clone(),
                problem,
                is_notable: true,
                proposed_name: None,
            }),
            None if self.is_explicit => Diagnostic::Unidentified(problem),
            None => Diagnostic::PlainText,
        }
    }

    /// Part of an object. Nothing makes up for it if it may be of a wanted kind, since it may be the part at fault.
    pub fn fragment(&self, problem: Problem, command: Option<&Command>) -> Diagnostic {
        if self.subject(command).is_some() || self.is_explicit && command.is_none() {
            Diagnostic::Undecided(problem.with_help(self.advice(command)))
        } else {
            self.summary_output(problem, command)
        }
    }

    /// An error from `oc` or the API server, where objects should have been.
    pub fn failed_request(&self, error: &str, place: Source, command: Option<&Command>) -> Diagnostic {
        let named = resource::in_error_message(error, self.options.requirements);
        let help = match named {
            Some(api) => self.advice_for(api),
            None => self.advice(command),
        };
        let is_about_other_kind =
            ["resource \"", "resource type \"", "\" not found"].iter().any(|it| error.contains(it));
        let may_hide_objects = self.may_hold_objects() && !is_about_other_kind;
        if named.is_some() || self.subject(command).is_some() || may_hide_objects {
            let problem =
                Problem::input(place, "this is an error from the client or the API server, so objects are missing");
            Diagnostic::Undecided(problem.with_help(help))
        } else {
            Diagnostic::PlainText
        }
    }

    /// Text that cannot be read, which matters if it names a wanted kind or stands where one belongs.
    pub fn unreadable(&self, text: &[u8], mut problem: Problem) -> Diagnostic {
        if self.names_wanted_kind(text) {
            return Diagnostic::Error(problem);
        }
        // Text that does not say what it is could be the middle of a Secret.
        if let Some(source) = &mut problem.source {
            source.snippet = None;
        }
        match self.layout {
            Layout::MustGather { .. } => Diagnostic::Error(problem),
            _ => Diagnostic::Unreadable(problem),
        }
    }
}
