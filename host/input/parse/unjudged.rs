//! Accounts for each value that gives no wanted object, and says so if it was meant as one or holds one.

use super::{locator::Locator, misspelling};
use crate::{
    common::json,
    input::types::{Diagnostic, Document, InputFile, Layout, NearMiss, resource},
    model::{GroupKind, Problem, Source},
};

/// Templates and policies hold their objects near the top.
const MAX_WRAPPING_DEPTH: usize = 12;
const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";
pub(super) const RENDER_IT: &str =
    "render it, as with `oc process`, `oc kustomize` or `helm template`, and check the result";

/// A value in a document.
pub(super) struct Unjudged<'a> {
    pub json: &'a str,
    /// Its JSON Pointer.
    pub root: &'a str,
    pub document: &'a Document,
    pub locator: &'a Locator,
    pub file: &'a InputFile<'a>,
}

impl Unjudged<'_> {
    /// An object of a kind that no policy wants.
    pub fn other_kind(&self, kind: GroupKind) -> Vec<Diagnostic> {
        if *kind.name == *"Status" && self.text("/status") == "Failure" {
            let command = self.document.command.as_deref();
            return vec![self.file.failed_request(&self.text("/message"), self.place(), command)];
        }
        let is_stored = self.has("/metadata/resourceVersion");
        let concern = if self.file.kind_from_layout().is_some() && !self.has("/metadata") {
            let message = "the object has no `metadata`, so the file seems to be cut short";
            Some(Diagnostic::Error(Problem::input(self.place(), message)))
        } else if *kind.group == *KUSTOMIZE_GROUP {
            self.kustomize_patches()
        } else {
            self.misspelt_kind(&kind).or_else(|| self.wrapped_object(&format!("this `{}`", kind.name), is_stored))
        };
        [Diagnostic::Unjudged { kind, is_stored }].into_iter().chain(concern).collect()
    }

    /// An object that `oc apply` would refuse. A kustomization is not applied, and needs no name.
    pub fn malformed(&self, kind: &GroupKind, error: String) -> Option<Diagnostic> {
        (*kind.group != *KUSTOMIZE_GROUP).then(|| Diagnostic::Error(Problem::input(self.place(), error)))
    }

    /// A value with no `kind`. `None` if nothing in it is known.
    pub fn kindless(&self) -> Option<Vec<Diagnostic>> {
        if self.file.is_kustomization() {
            return Some(self.other_kind(GroupKind::new(KUSTOMIZE_GROUP, "Kustomization")));
        }
        if !self.file.names_wanted_kind(self.json.as_bytes()) {
            return None;
        }
        let has_miscased_kind = member(self.json, "kind").is_some();
        let concern =
            if has_miscased_kind { self.miscased_key(None) } else { self.wrapped_object("this document", false) };
        Some(vec![concern?])
    }

    /// A value that is not an object, and stands where one should.
    pub fn not_an_object(&self, message: &str) -> Diagnostic {
        let problem = Problem::input(self.place(), message);
        match self.file.layout {
            Layout::MustGather { .. } => Diagnostic::Error(problem),
            _ => Diagnostic::Kindless(problem),
        }
    }

    /// A patch in the form that Hive takes, which names its target beside `kind` and has no `metadata`.
    pub fn patch(&self) -> Option<Diagnostic> {
        (!self.has("/metadata") && self.has("/patch")).then(|| {
            let problem = Problem::input(self.place(), format!("this patch of a {} is not judged", self.text("/kind")));
            Diagnostic::Undecided(problem.with_help("apply it to a copy with `oc patch --local`, and check the result"))
        })
    }

    /// The API server drops such a key, and the policies do not see it. `kind` is the object's, if it is wanted.
    pub fn miscased_key(&self, kind: Option<&GroupKind>) -> Option<Diagnostic> {
        let declared = kind.and_then(|kind| self.file.options.requirements.spec(kind)).map(|spec| &spec.fields);
        let key = misspelling::miscased_key(self.json, declared)?;
        let place = Source { snippet: None, ..self.locator.field(self.root, &key.pointer) };
        let problem =
            Problem::input(place, format!("the key `{}` is in the wrong case, so it is not judged", key.pointer));
        Some(Diagnostic::Undecided(problem.with_help(format!("write `{}`", key.intended))))
    }

    fn misspelt_kind(&self, written: &GroupKind) -> Option<Diagnostic> {
        let intended = misspelling::intended_kind(written, self.file.options.requirements)?;
        member(self.json, "metadata")?;
        let message = format!("no policy knows the kind `{}` of `{}`", written.name, self.text("/apiVersion"));
        let group = if intended.group.is_empty() { "core" } else { &intended.group };
        let help = format!("did you mean `{}`, of the group `{group}`?", intended.name);
        Some(Diagnostic::Undecided(Problem::input(self.locator.field(self.root, "/kind"), message).with_help(help)))
    }

    fn kustomize_patches(&self) -> Option<Diagnostic> {
        let api = resource::named_in(self.json.as_bytes(), self.file.options.requirements)?;
        let message = format!("what this kustomization does to a {} is not judged", api.kind.name);
        Some(Diagnostic::Undecided(Problem::input(self.place(), message).with_help(RENDER_IT)))
    }

    fn wrapped_object(&self, wrapper: &str, is_wrapper_stored: bool) -> Option<Diagnostic> {
        if !self.file.names_wanted_kind(self.json.as_bytes()) {
            return None;
        }
        let (kind, inner) = self.find_wrapped(self.json, MAX_WRAPPING_DEPTH)?;
        let problem = Problem::input(self.place(), format!("the {kind} inside {wrapper} is not judged"));
        let problem = problem.with_help(RENDER_IT);
        // A cluster is full of ConfigMaps and templates that hold manifests, and those are no proposed change.
        let is_incidental = is_wrapper_stored && !self.file.is_explicit && !inner.contains("resourceVersion");
        match (is_incidental, inner.starts_with('"')) {
            (false, _) => Some(Diagnostic::Undecided(problem)),
            (true, false) => {
                Some(Diagnostic::NearMiss(NearMiss { kind, problem, is_notable: false, proposed_name: None }))
            }
            (true, true) => None,
        }
    }

    /// A wanted object or a patch of one, as a value or in a string. A mere reference to one has no `metadata`.
    fn find_wrapped<'j>(&self, json: &'j str, depth: usize) -> Option<(GroupKind, &'j str)> {
        let requirements = self.file.options.requirements;
        json::members(json).find_map(|(_, inner)| {
            if inner.starts_with('"') {
                let (api, _) = resource::header_in(json::text(inner).as_bytes(), requirements)?;
                return Some((api.kind.clone(), inner));
            }
            let field = |key| member(inner, key).map(json::text);
            if (member(inner, "metadata").is_some() || member(inner, "patch").is_some())
                && let Some((api_version, kind)) = field("apiVersion").zip(field("kind"))
                && let Some(kind) = misspelling::intended_kind(&GroupKind::of(&api_version, &kind), requirements)
            {
                return Some((kind.clone(), inner));
            }
            self.find_wrapped(inner, depth.checked_sub(1)?)
        })
    }

    fn has(&self, pointer: &str) -> bool {
        json::pointer(self.json, pointer).is_some()
    }

    fn text(&self, pointer: &str) -> String {
        json::pointer(self.json, pointer).map(json::text).unwrap_or_default().into()
    }

    fn place(&self) -> Source {
        self.locator.unshown(self.root)
    }
}

/// The value of a key, in whatever case that is written.
fn member<'j>(json: &'j str, key: &str) -> Option<&'j str> {
    json::members(json).find(|(quoted, _)| json::text(quoted).eq_ignore_ascii_case(key)).map(|(_, value)| value)
}
