//! What a list says besides its items.

use std::sync::Arc;

use crate::{
    common::json,
    input::types::{Command, Diagnostic, Document, InputFile, Layout},
    model::{GroupKind, Problem, Scope, Source},
};

#[derive(Debug, Default)]
pub(super) struct List {
    api_version: Option<String>,
    pub kind: Option<String>,
    has_items: bool,
    /// It is one page of several.
    continues: bool,
    /// A missing `kind` is no news: the list is in a paste, or has been reported as broken.
    excused: bool,
    place: Option<Source>,
    command: Option<Arc<Command>>,
}

impl List {
    pub(super) fn of(json: &str, document: &Document, has_items: bool) -> Self {
        let field =
            |pointer| json::pointer(json, pointer).map(json::text).filter(|text| !text.is_empty()).map(String::from);
        Self {
            api_version: field("/apiVersion"),
            kind: field("/kind"),
            has_items,
            continues: field("/metadata/continue").is_some(),
            excused: document.pasted,
            place: Some(document.source.place(0)),
            command: document.command.clone(),
        }
    }

    pub(super) fn broken() -> Self {
        Self { has_items: true, excused: true, ..Self::default() }
    }

    pub fn join(self, tail: Self) -> Self {
        Self {
            api_version: self.api_version.or(tail.api_version),
            kind: self.kind.or(tail.kind),
            continues: self.continues || tail.continues,
            ..tail
        }
    }

    /// Something else can have a field named `items`.
    pub(super) fn is_list(&self) -> bool {
        self.kind.as_ref().is_none_or(|kind| kind.ends_with("List"))
    }

    pub(super) fn item_type(&self) -> Option<(&str, &str)> {
        Some((self.api_version.as_deref()?, self.kind.as_ref()?.strip_suffix("List").filter(|kind| !kind.is_empty())?))
    }

    pub fn diagnostics(&self, file: &InputFile) -> Vec<Diagnostic> {
        let problem = |message| Problem::input(self.place.clone(), message);
        let mut diagnostics = vec![Diagnostic::Recognized];
        if self.kind.is_none() && self.api_version.is_some() && !self.excused {
            // kubectl prints `kind` after the items, so this is the one sign of a cut that leaves valid YAML.
            let message = "the list ends with no `kind`, so the file seems to be cut short";
            diagnostics.push(Diagnostic::Unreadable(problem(message)));
        }
        if self.continues {
            let help = match self.item_type() {
                Some((api_version, kind)) => {
                    let wanted = file.options.requirements.kinds.get(&GroupKind::of(api_version, kind));
                    wanted.map(|spec| file.advice_for(&spec.api))
                }
                None => Some(file.advice(self.command.as_deref())),
            };
            let problem = problem("this list is one page of several, so objects are missing");
            diagnostics.extend(help.map(|help| Diagnostic::Undecided(problem.with_help(help))));
        }
        diagnostics
    }

    /// What an empty list shows there to be none of.
    pub fn empty_scope(&self, file: &InputFile) -> Option<Scope> {
        if self.continues || self.has_items {
            return None;
        }
        let requirements = file.options.requirements;
        let typed = self.item_type().map(|(api_version, kind)| GroupKind::of(api_version, kind));
        let (kind, namespace) = match (&file.layout, self.command.as_deref()) {
            (Layout::MustGather { api, namespace }, _) => {
                (typed.unwrap_or_else(|| api.kind.clone()), namespace.clone())
            }
            (_, Some(command)) => {
                let api = command.api(requirements)?;
                let is_scope_known = !api.namespaced || command.all_namespaces || command.namespace.is_some();
                if !is_scope_known || command.selects {
                    return None;
                }
                (api.kind.clone(), command.namespace.as_deref().filter(|_| api.namespaced).map(Into::into))
            }
            _ => (typed?, None),
        };
        requirements.kinds.contains_key(&kind).then_some(Scope { kind, namespace })
    }
}
