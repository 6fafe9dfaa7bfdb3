//! Tells what a YAML or JSON value is: an object, a list, a watch event or an audit entry.

use std::sync::Arc;

use super::{
    audit,
    convert::{self, Conversion},
    header,
    list::List,
    locator::Locator,
    object::ObjectBuilder,
    outcome::Outcome,
    prometheus,
    unjudged::Unjudged,
};
use crate::{
    common::json,
    input::types::{Diagnostic, Document, EXCERPT, EditTarget, InputFile, Layout, Record, Role, STREAM, WatchEvent},
    model::{GroupKind, Object, Problem, Source},
    policy::Interest,
    yaml::{ParseError, Syntax},
};

const FRAGMENT: &str = "this is a fragment of an object, so it cannot be judged";

/// `list` is the list that the document is an item of, once its kind is known.
pub(super) fn read(document: Document, list: Option<&List>, file: &InputFile) -> Vec<Outcome> {
    if let Some(outcomes) = header::skim(&document, file) {
        return outcomes;
    }
    let Conversion { result, locator, elision } = Conversion::of(&document, file.options.limits);
    let mut reader = Reader {
        document: &document,
        file,
        locator: &locator,
        elision,
        repeated_keys: Vec::new(),
        outcomes: Vec::new(),
        has_reported_fragment: false,
        needs_list_kind: false,
    };
    match (result, document.role) {
        (Err(error), _) => reader.parse_error(error),
        (Ok(head), Role::Head) => reader.push(Outcome::ListHead(List::of(&head.json, &document, true))),
        (Ok(tail), Role::Tail) => reader.push(Outcome::ListTail(List::of(&tail.json, &document, true))),
        (Ok(converted), Role::Whole | Role::Item) => {
            reader.repeated_keys = converted.repeated;
            reader.value(&converted.json, "", list);
        }
    }
    if reader.needs_list_kind { vec![Outcome::KindlessItem(document)] } else { reader.outcomes }
}

struct Reader<'a> {
    document: &'a Document,
    file: &'a InputFile<'a>,
    locator: &'a Locator,
    /// Where the first elision was.
    elision: Option<Source>,
    /// The JSON Pointers of the keys that are written more than once.
    repeated_keys: Vec<String>,
    outcomes: Vec<Outcome>,
    has_reported_fragment: bool,
    needs_list_kind: bool,
}

impl<'a> Reader<'a> {
    fn push(&mut self, outcome: impl Into<Outcome>) {
        self.outcomes.push(outcome.into());
    }

    fn extend(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.outcomes.extend(diagnostics.into_iter().map(Outcome::from));
    }

    fn unjudged<'v>(&self, json: &'v str, root: &'v str) -> Unjudged<'v>
    where
        'a: 'v,
    {
        Unjudged { json, root, document: self.document, locator: self.locator, file: self.file }
    }

    fn is_excerpt(&self) -> bool {
        self.elision.is_some() || self.document.follows_elision
    }

    fn parse_error(&mut self, error: ParseError) {
        match convert::diagnose(&self.locator.source, error, self.file) {
            Diagnostic::Unreadable(_) if self.document.pasted => self.pasted_text(),
            diagnostic => self.push(diagnostic),
        }
        if self.document.role == Role::Tail {
            self.push(Outcome::ListTail(List::broken()));
        }
    }

    /// `root` is the value's JSON Pointer, and `list` the list that it is an item of.
    fn value(&mut self, json: &str, root: &str, list: Option<&List>) {
        let field = |pointer| json::pointer(json, pointer);
        let kind = field("/kind").map(json::text).unwrap_or_default();
        let is_list = if kind.is_empty() {
            field("/items/0/kind").is_some()
        } else {
            kind.ends_with("List") && field("/metadata/name").is_none()
        };
        if json == "null" {
            // An empty document or item.
        } else if json.starts_with('[') {
            self.items(json, root, list);
        } else if is_list {
            let own = List::of(json, self.document, field("/items/0").is_some());
            let items = field("/items");
            if items.is_none() {
                self.extend(self.unjudged(json, root).kindless().into_iter().flatten());
            }
            self.items(items.unwrap_or_default(), &format!("{root}/items"), Some(&own));
            self.outcomes.extend(Outcome::of_list_end(&own, self.file));
        } else if kind.is_empty()
            && let Some((change, object)) = field("/type").zip(field("/object"))
        {
            self.event(&json::text(change), object, &format!("{root}/object"));
        } else if matches!(&*kind, "" | "Event") && field("/auditID").is_some() {
            self.outcomes.extend(audit::read(json, self.locator.source.place(0), self.file));
        } else if kind.is_empty()
            && let Some(alerts) = prometheus::as_object(json, self.file.options.requirements)
        {
            self.value(&alerts, root, None);
        } else if let Some(object) = self.object(json, root, list, None) {
            self.push(Record::Bare(object));
        }
    }

    fn items(&mut self, array: &str, root: &str, list: Option<&List>) {
        for (index, (_, item)) in json::members(array).enumerate() {
            self.value(item, &format!("{root}/{index}"), list);
        }
    }

    fn event(&mut self, change: &str, json: &str, root: &str) {
        let change = match change {
            "ADDED" => WatchEvent::Added,
            "MODIFIED" => WatchEvent::Modified,
            "DELETED" => WatchEvent::Deleted,
            "BOOKMARK" => return self.push(Diagnostic::Recognized),
            "ERROR" => {
                let message = "the watch failed here, so events may be missing";
                self.extend([
                    Diagnostic::Read,
                    Diagnostic::Notice(Problem::input(self.locator.source.place(0), message)),
                ]);
                return self.push(Record::Gap);
            }
            _ => {
                let message = "the event's `type` is not `ADDED`, `MODIFIED` or `DELETED`";
                let problem = Problem::input(self.locator.unshown(root), message);
                return self.push(self.file.unreadable(json.as_bytes(), problem));
            }
        };
        if let Some(object) = self.object(json, root, None, Some(STREAM)) {
            self.push(Record::Watched(change, Object { proposal: false, ..object }));
        }
    }

    /// A wanted object, trimmed. Any other value is accounted for.
    fn object(&mut self, json: &str, root: &str, list: Option<&List>, stream: Option<EditTarget>) -> Option<Object> {
        let requirements = self.file.options.requirements;
        let builder = self.with_assumed_type(json, list);
        let Some(name) = builder.kind() else {
            self.kindless(json, root, list, builder.is_partial());
            return None;
        };
        let unjudged = self.unjudged(json, root);
        let api_version = builder.api_version();
        let kind = GroupKind::of(api_version.as_deref().unwrap_or_default(), &name);
        let has_name = |name: &str| json::pointer(json, "/metadata/name").is_some_and(|own| json::text(own) == name);
        // An object that lacks its `apiVersion` is an error if its kind is wanted.
        let is_wanted = match api_version {
            Some(_) => requirements.spec_for(&kind, has_name).is_some(),
            None => requirements.resources(Interest::Proposals).any(|api| api.kind.name == kind.name),
        };
        if let Some(tap) = self.file.options.tap.filter(|tap| tap.wants(&name)) {
            match builder.whole() {
                Ok(whole) => tap.take(Object { origin: Some(Arc::new(self.locator.origin(root, EXCERPT))), ..whole }),
                // For a wanted kind, the same fault is reported below.
                Err(_) if is_wanted => {}
                Err(error) => self.extend(unjudged.malformed(&kind, error)),
            }
        }
        if !is_wanted {
            self.extend(unjudged.other_kind(kind));
            return None;
        }
        if let Some(patch) = unjudged.patch() {
            self.extend([Diagnostic::Unjudged { kind, is_stored: false }, patch]);
            return None;
        }

        let may_be_masked = matches!(&self.file.layout, Layout::Insights(Some(api)) if api.kind == kind);
        let mut object = match builder.finish(requirements, may_be_masked) {
            Ok(object) => object?,
            Err(error) => {
                let problem = Problem::input(self.locator.field(root, ""), error);
                self.extend([Diagnostic::Error(problem)].into_iter().chain(unjudged.miscased_key(Some(&kind))));
                return None;
            }
        };
        let is_event = stream.is_some();
        let edit_target = if object.excerpt { EXCERPT } else { stream.unwrap_or_else(|| self.edit_target()) };
        let origin = self.locator.origin(root, edit_target);
        let is_on_demand = requirements.is_on_demand(&kind);
        // A plan needs the text to find the stored copy of what it changes, and a stream's is soon dropped.
        let is_tapped = self.file.options.tap.is_some_and(|tap| tap.wants(&name));
        object.origin = Some(Arc::new(if is_tapped || is_event && !is_on_demand {
            origin
        } else if is_on_demand && !object.proposal {
            // A large cluster's Pods would not fit in memory with their text, which no finding shows.
            origin.without_text()
        } else {
            origin.packed_if_due()
        }));
        self.push(Diagnostic::Read);
        if !is_on_demand && self.may_be_edited(&object) {
            self.extend(unjudged.miscased_key(Some(&kind)));
        }
        self.note_losses(&object, json, root);
        Some(object)
    }

    /// Supplies what an object leaves out from its list, its path or the command that printed it.
    fn with_assumed_type<'j>(&mut self, json: &'j str, list: Option<&List>) -> ObjectBuilder<'j> {
        let mut builder = ObjectBuilder::new(json);
        builder.excerpt = self.is_excerpt();
        if let Some((api_version, kind)) = list.and_then(List::item_type) {
            builder.assume_type(api_version, kind);
        }
        if let Layout::Insights(Some(api)) = &self.file.layout
            && json::pointer(json, "/metadata/uid").is_some()
        {
            if builder.kind().is_none() {
                self.push(Diagnostic::TypedByPath);
            }
            builder.assume_type(&api.assumed_version(), &api.kind.name);
        }
        if builder.excerpt || self.document.pasted && builder.is_partial() {
            builder.complete_from(self.document.command.as_deref(), self.file.options.requirements);
        }
        builder
    }

    /// Whether part of an object may have been typed by hand. Searching every stored object would slow a large input.
    fn may_be_edited(&self, object: &Object) -> bool {
        let main_keys = json::members(&object.json).filter(|(key, _)| matches!(*key, "\"spec\"" | "\"status\""));
        object.proposal || self.file.options.is_laid_over || main_keys.count() < 2
    }

    fn edit_target(&self) -> EditTarget {
        let has_same_text = self.locator.source.text.len() == self.document.source.text.len();
        if has_same_text { self.file.edit_target.clone() } else { Err("text with no-break spaces") }
    }

    /// `is_partial` says that the value has only the top-level keys of an object.
    fn kindless(&mut self, json: &str, root: &str, list: Option<&List>, is_partial: bool) {
        let unjudged = self.unjudged(json, root);
        if list.is_none() && self.document.role == Role::Item {
            self.needs_list_kind = true;
        } else if let Some(diagnostics) = unjudged.kindless() {
            self.extend(diagnostics);
        } else if list.is_some_and(|list| !list.is_list()) {
            // It belongs to an object that has a field named `items`.
        } else if self.document.pasted || self.is_excerpt() {
            self.pasted_text();
        } else if is_partial && root.is_empty() && self.is_plain_yaml_in_folder() {
            let problem = Problem::input(self.locator.source.place(0), FRAGMENT);
            let problem = problem.with_help("give it `apiVersion`, `kind` and `metadata`");
            let is_named = self.file.kind_from_path().is_some();
            self.push(if is_named { Diagnostic::Undecided(problem) } else { Diagnostic::Unidentified(problem) });
        } else {
            self.push(unjudged.not_an_object("this is not a Kubernetes object: it has no `kind`"));
        }
    }

    fn is_plain_yaml_in_folder(&self) -> bool {
        !self.file.is_explicit && self.file.layout == Layout::Other && self.locator.source.syntax == Syntax::Yaml
    }

    /// Text in a paste that is no object is prose, unless it follows a command for one or is marked as cut.
    fn pasted_text(&mut self) {
        let command = self.document.command.as_deref();
        let is_output = command.is_some_and(|command| command.api(self.file.options.requirements).is_some());
        let source = &self.locator.source;
        let has_several_lines = source.text.trim_end().contains('\n');
        if (self.is_excerpt() || is_output) && has_several_lines && !self.has_reported_fragment {
            self.has_reported_fragment = true;
            self.push(self.file.fragment(Problem::input(source.place(0), FRAGMENT), command));
        } else {
            self.push(Diagnostic::PlainText);
        }
    }

    /// Says what part of an object was left out, overwritten or cut off.
    fn note_losses(&mut self, object: &Object, json: &str, root: &str) {
        if let Some(place) = &self.elision {
            let message = format!("part of {} is left out here, so its missing fields are unknown", object.reference());
            self.push(Diagnostic::Notice(Problem::input(place.clone(), message)));
        }
        let within_object = self.repeated_keys.iter().filter_map(|pointer| pointer.strip_prefix(root));
        for pointer in within_object.filter(|pointer| pointer.starts_with('/')) {
            let message = format!("the key `{pointer}` is written more than once, and the last one counts");
            self.outcomes.push(Diagnostic::Notice(Problem::input(self.locator.field(root, pointer), message)).into());
        }
        if self.stops_in_mid_line() && (!object.proposal || json::pointer(json, "/spec").is_none()) {
            let message = "the file stops in mid-line, so it seems to be cut short";
            let problem = Problem::input(self.locator.source.place(0), message);
            self.push(Diagnostic::Undecided(problem.with_help(self.file.advice(None))));
        }
    }

    /// The YAML that a must-gather writes ends in a line break.
    fn stops_in_mid_line(&self) -> bool {
        let source = &self.document.source;
        let is_block = source.syntax == Syntax::Yaml && !source.text.trim_start().starts_with('{');
        let is_gathered = self.file.kind_from_layout().is_some() && self.document.role == Role::Whole;
        is_gathered && is_block && !source.text.ends_with('\n')
    }
}
