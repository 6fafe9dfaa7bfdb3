//! Tells what a YAML or JSON value is: an object, a list, a watch event or an audit entry.

use std::sync::{Arc, OnceLock};

use super::{audit, list::List, near_miss, object::ObjectBuilder, outcome::Outcome};
use crate::{
    common::json,
    input::{
        paste,
        types::{
            Diagnostic, Document, EXCERPT, EditTarget, FileOrigin, InputFile, Layout, MAX_DIAGNOSTICS, Record, Role,
            STREAM, WatchEvent,
        },
    },
    model::{GroupKind, Object, Origin, Problem, Scope, Source},
    yaml::{Converted, Fault, Node, Passage, Syntax},
};

/// A document larger than this is worth a look at its head before the rest is parsed.
const LARGE: usize = 8 << 10;
/// A passage larger than this probably holds many objects.
const CROWDED: usize = 128 << 10;
const FRAGMENT: &str = "this is a fragment of an object, so it cannot be judged";

pub(super) fn read(document: Document, list: Option<&List>, file: &InputFile) -> Vec<Outcome> {
    if let Some(outcomes) = skip_by_header(&document, file) {
        return outcomes;
    }
    let stripped = paste::strip_elisions(&document.passage, document.pasted);
    let (passage, elided_at) = match stripped {
        Some((passage, elided_at)) => (Arc::new(passage), elided_at),
        None => (document.passage.clone(), None),
    };
    let elided = elided_at.map(|at| document.passage.place(at));
    let outline = (passage.text.len() > CROWDED).then(Arc::default);
    let (repeated, out, faults, waits) = Default::default();
    let mut reader = Reader { document: &document, passage, outline, elided, repeated, file, out, faults, waits };
    match (reader.convert(), document.role) {
        (Ok(json), Role::Head) => reader.out.push(Outcome::ListHead(List::of(&json, &document, true))),
        (Ok(json), Role::Tail) => reader.out.push(Outcome::ListTail(List::of(&json, &document, true))),
        (Ok(json), _) => reader.value(&json, "", list),
        (Err(fault), _) => reader.fault(fault),
    }
    if reader.waits { vec![Outcome::KindlessItem(document)] } else { reader.out }
}

/// Most of a large must-gather is objects that their kind or labels rule out, such as copied ClusterServiceVersions.
fn skip_by_header(document: &Document, file: &InputFile) -> Option<Vec<Outcome>> {
    let Document { passage, role: Role::Whole, .. } = document else { return None };
    let text =
        Some(&passage.text).filter(|text| !file.is_explicit && text.len() > LARGE && passage.syntax == Syntax::Yaml)?;
    let (head, rest) = text.split_at(memchr::memmem::find(text.as_bytes(), b"\nspec:")? + 1);
    if [&b"\nkind:"[..], b"\nmetadata:"].iter().any(|key| memchr::memmem::find(rest.as_bytes(), key).is_some()) {
        return None;
    }
    let head = Passage { file: passage.file.clone(), text: head.into(), ..**passage };
    let object = Object::from_compact_json(&head.convert(file.options.limits).ok()?.json).ok()?;
    let Some(kind) = file.options.requirements.kinds.get(&object.key.kind) else {
        return Some(vec![Diagnostic::Read.into()]);
    };
    let object = kind.trim(object);
    let scope = Scope { kind: object.key.kind.clone(), namespace: object.key.namespace.clone() };
    (!kind.selects(&object)).then(|| vec![Diagnostic::Read.into(), Record::Listed(scope).into()])
}

struct Reader<'a> {
    document: &'a Document,
    /// The document's text, without its elisions.
    passage: Arc<Passage>,
    /// Where the first of them was.
    elided: Option<Source>,
    outline: Option<Arc<OnceLock<Option<Node>>>>,
    repeated: Vec<String>,
    file: &'a InputFile<'a>,
    out: Vec<Outcome>,
    faults: usize,
    /// It is an item, and needs the kind of its list.
    waits: bool,
}

impl Reader<'_> {
    fn convert(&mut self) -> Result<String, Fault> {
        let limits = self.file.options.limits;
        let Converted { json, repeated } = self.passage.convert(limits).or_else(|fault| {
            // What is not JSON may still be YAML, and kubectl tries that next.
            let is_whole = self.passage.syntax == Syntax::Json && self.passage.text.trim_end().ends_with('}');
            let Some(yaml) = is_whole.then(|| Passage { syntax: Syntax::Yaml, ..(*self.passage).clone() }) else {
                return Err(fault);
            };
            yaml.convert(limits).map_err(|_| fault).inspect(|_| self.passage = yaml.into())
        })?;
        self.repeated = repeated;
        Ok(json)
    }

    fn fault(&mut self, fault: Fault) {
        let text = &self.passage.text;
        let mut problem = self.passage.problem(fault);
        if text.contains("{{") && self.passage.syntax == Syntax::Yaml {
            problem = problem.with_help("if this is a template, render it first, as with `helm template`");
        }
        match self.file.fault(text.as_bytes(), problem) {
            Diagnostic::Unreadable(_) if self.document.pasted => self.fragment(),
            diagnostic => self.out.push(diagnostic.into()),
        }
        if self.document.role == Role::Tail {
            self.out.push(Outcome::ListTail(List::broken()));
        }
    }

    /// `root` is the value's JSON Pointer, and `list` the list that it is an item of.
    fn value(&mut self, json: &str, root: &str, list: Option<&List>) {
        let field = |pointer| json::pointer(json, pointer);
        let kind = field("/kind").map(json::text).unwrap_or_default();
        match json.as_bytes().first() {
            Some(b'n') => {}
            Some(b'[') => self.items(json, root, list),
            _ if kind.ends_with("List") && field("/metadata/name").is_none()
                || kind.is_empty() && field("/items/0/kind").is_some() =>
            {
                let own = List::of(json, self.document, field("/items/0").is_some());
                self.items(field("/items").unwrap_or_default(), &format!("{root}/items"), Some(&own));
                self.out.extend(Outcome::of_list_end(&own, self.file));
            }
            _ if kind.is_empty()
                && let Some((change, object)) = field("/type").zip(field("/object")) =>
            {
                self.event(&json::text(change), object, &format!("{root}/object"));
            }
            _ if matches!(&*kind, "" | "Event") && field("/auditID").is_some() => {
                self.out.extend(audit::read(json, self.passage.place(0), self.file));
            }
            _ => {
                let object = self.object(json, root, list, None);
                self.out.extend(object.map(|object| Record::Bare(object).into()));
            }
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
            "BOOKMARK" => return self.out.push(Diagnostic::Recognized.into()),
            "ERROR" => {
                let problem = Problem::input(self.passage.place(0), "the watch failed here, so events may be missing");
                return self.out.extend([
                    Diagnostic::Read.into(),
                    Diagnostic::Notice(problem).into(),
                    Record::Gap.into(),
                ]);
            }
            _ => return self.not_an_object(root, "the event's `type` is not `ADDED`, `MODIFIED` or `DELETED`"),
        };
        let object = self.object(json, root, None, Some(STREAM));
        self.out.extend(object.map(|object| Record::Watched(change, Object { proposal: false, ..object }).into()));
    }

    /// A wanted object, trimmed.
    fn object(
        &mut self,
        json: &str,
        root: &str,
        list: Option<&List>,
        edit_target: Option<EditTarget>,
    ) -> Option<Object> {
        let requirements = self.file.options.requirements;
        let mut builder = ObjectBuilder::new(json);
        builder.excerpt = self.elided.is_some() || self.document.follows_elision;
        if let Some((api_version, kind)) = list.and_then(List::item_type) {
            builder.assume_type(api_version, kind);
        }
        if let Layout::Insights(Some(api)) = &self.file.layout
            && json::pointer(json, "/metadata/uid").is_some()
        {
            builder.assume_type(&api.assumed_version(), &api.kind.name);
        }
        if builder.excerpt || self.document.pasted && builder.is_partial() {
            builder.complete_from(self.document.command.as_deref(), requirements);
        }
        let Some(kind) = builder.kind() else {
            match list {
                None if self.document.role == Role::Item => self.waits = true,
                Some(list) if !list.is_list() => {}
                None if root.is_empty() && builder.is_partial() && self.is_stray() => self.stray_fragment(),
                _ => self.not_an_object(root, "this is not a Kubernetes object: it has no `kind`"),
            }
            return None;
        };
        let is_wanted = |kind: &GroupKind| requirements.kinds.contains_key(kind);
        if builder.api_version().is_some_and(|api_version| !is_wanted(&GroupKind::of(&api_version, &kind)))
            || !requirements.kinds.keys().any(|it| *it.name == *kind)
        {
            self.out.push(Diagnostic::Read.into());
            self.unwanted(json, root, &kind, builder.api_version());
            return None;
        }
        let masks = matches!(self.file.layout, Layout::Insights(_));
        let mut object = match builder.finish(requirements, masks) {
            Ok(object) => object?,
            Err(error) => {
                let place = self.locate_error(root, "");
                self.out.push(Diagnostic::Error(Problem::input(place, error)).into());
                return None;
            }
        };
        let edit_target = match edit_target {
            _ if object.excerpt => EXCERPT,
            Some(edit_target) => edit_target,
            None if self.passage.text.len() != self.document.passage.text.len() => Err("text with no-break spaces"),
            None => self.file.edit_target.clone(),
        };
        object.origin = Some(Arc::new(self.place(root, edit_target)));
        self.out.push(Diagnostic::Read.into());
        self.note_oddities(&object, root);
        if self.stops_in_mid_line() && (!object.proposal || json::pointer(json, "/spec").is_none()) {
            let problem =
                Problem::input(self.passage.place(0), "the file stops in mid-line, so it seems to be cut short");
            self.out.push(Diagnostic::Undecided(problem.with_help(self.file.advice(None))).into());
        }
        Some(object)
    }

    /// Says so if an object of a kind that nobody wants was meant as, or holds, one that somebody does.
    fn unwanted(&mut self, json: &str, root: &str, kind: &str, api_version: Option<String>) {
        let (file, requirements) = (self.file, self.file.options.requirements);
        let written = GroupKind::of(api_version.as_deref().unwrap_or_default(), kind);
        let diagnostic = if file.kind_from_path().is_some() && json::pointer(json, "/metadata").is_none() {
            let place = Source { snippet: None, ..self.locate_error(root, "") };
            Diagnostic::Error(Problem::input(place, "the object has no `metadata`, so the file seems to be cut short"))
        } else if let Some(meant) =
            near_miss::suggest_kind(&written, requirements).filter(|_| json::pointer(json, "/metadata").is_some())
        {
            let message = format!("no policy knows the kind `{kind}` of `{}`", api_version.unwrap_or_default());
            let group = if meant.group.is_empty() { "core" } else { &meant.group };
            let help = format!("did you mean `{}`, of the group `{group}`?", meant.name);
            Diagnostic::Undecided(Problem::input(self.locate_error(root, "/kind"), message).with_help(help))
        } else if file.names_wanted_kind(json.as_bytes())
            && let Some(inner) = near_miss::wrapped_in(json, requirements)
        {
            Diagnostic::NearMiss(near_miss::wrapped(
                inner,
                kind,
                Source { snippet: None, ..self.locate_error(root, "") },
            ))
        } else {
            return;
        };
        self.out.push(diagnostic.into());
    }

    /// The YAML that a must-gather writes ends in a line break.
    fn stops_in_mid_line(&self) -> bool {
        let Passage { text, syntax, .. } = &*self.document.passage;
        let is_block = *syntax == Syntax::Yaml && !text.trim_start().starts_with('{');
        self.file.kind_from_path().is_some() && self.document.role == Role::Whole && is_block && !text.ends_with('\n')
    }

    /// It is plain YAML that was come across in a folder with no known layout.
    fn is_stray(&self) -> bool {
        let is_plain = !self.document.pasted && !self.document.follows_elision && self.elided.is_none();
        is_plain && !self.file.is_explicit && self.file.layout == Layout::Other && self.passage.syntax == Syntax::Yaml
    }

    fn stray_fragment(&mut self) {
        let problem =
            Problem::input(self.passage.place(0), FRAGMENT).with_help("give it `apiVersion`, `kind` and `metadata`");
        self.out.push(Diagnostic::Partial(problem, self.file.subject(None).map(|api| api.kind.clone())).into());
    }

    fn place(&self, root: &str, edit_target: EditTarget) -> FileOrigin {
        FileOrigin { passage: self.passage.clone(), root: root.into(), edit_target, outline: self.outline.clone() }
    }

    /// Finds a value that is at fault, unless so many have been that it will only be counted.
    fn locate_error(&mut self, root: &str, pointer: &str) -> Source {
        self.faults += 1;
        match self.faults {
            ..=MAX_DIAGNOSTICS => self.place(root, EXCERPT).locate(pointer),
            _ => Source::file(&*self.file.name),
        }
    }

    fn note_oddities(&mut self, object: &Object, root: &str) {
        if let Some(place) = &self.elided {
            let message = format!("part of {} is left out here, so its missing fields are unknown", object.reference());
            self.out.push(Diagnostic::Notice(Problem::input(place.clone(), message)).into());
        }
        for pointer in
            self.repeated.iter().filter_map(|pointer| pointer.strip_prefix(root).filter(|rest| rest.starts_with('/')))
        {
            let message = format!("the key `{pointer}` is written more than once, and the last one counts");
            self.out
                .push(Diagnostic::Notice(Problem::input(self.place(root, EXCERPT).locate(pointer), message)).into());
        }
    }

    fn not_an_object(&mut self, root: &str, message: &str) {
        if self.document.pasted || self.elided.is_some() || self.document.follows_elision {
            return self.fragment();
        }
        let file = self.file;
        // With no kind, nothing says that this is not part of a Secret, so it is not shown.
        let mut problem = || Problem::input(Source { snippet: None, ..self.locate_error(root, "") }, message);
        let diagnostic = match (&file.layout, file.is_explicit) {
            (Layout::MustGather { .. }, _) => Diagnostic::Error(problem()),
            (_, true) => Diagnostic::Unreadable(problem()),
            (_, false) => Diagnostic::Recognized,
        };
        self.out.push(diagnostic.into());
    }

    /// Text in a paste that is no object is prose, unless it follows a command for one or is marked as cut.
    fn fragment(&mut self) {
        let command = self.document.command.as_deref();
        let is_cut = self.elided.is_some() || self.document.follows_elision;
        let is_output = command.is_some_and(|command| command.api(self.file.options.requirements).is_some());
        self.faults += 1;
        let diagnostic = if (is_cut || is_output) && self.faults == 1 && self.passage.text.trim_end().contains('\n') {
            let problem = Problem::input(self.passage.place(0), FRAGMENT);
            self.file.undecided(problem, command)
        } else {
            Diagnostic::PlainText
        };
        self.out.push(diagnostic.into());
    }
}
