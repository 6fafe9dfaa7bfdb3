//! Accounts for a stored object by its header alone, where that rules it out. Most of a must-gather is such objects:
//! Events, Secrets, ConfigMaps and copied ClusterServiceVersions.

use memchr::memmem;

use super::{misspelling, outcome::Outcome};
use crate::{
    input::{
        paste::line,
        types::{Diagnostic, Document, InputFile, Record, Role, resource},
    },
    model::{GroupKind, Object},
    policy::WatchSpec,
    yaml::{SourceText, Syntax},
};

/// `None` if the document has to be parsed, as everything in a file from the command line is.
pub(super) fn skim(document: &Document, file: &InputFile) -> Option<Vec<Outcome>> {
    let source = &document.source;
    if file.is_explicit || source.syntax != Syntax::Yaml || !matches!(document.role, Role::Whole | Role::Item) {
        return None;
    }
    let requirements = file.options.requirements;
    let fields = TopLevel::of(&source.text, document.role);
    let kind = GroupKind::of(fields.only_value("apiVersion")?, fields.only_value("kind")?);
    if file.options.tap.is_some_and(|tap| tap.wants(&kind.name)) {
        return None;
    }
    let may_have_name = |name: &str| memmem::find(source.text.as_bytes(), name.as_bytes()).is_some();
    match requirements.spec_for(&kind, may_have_name) {
        Some(spec) => unselected(document, spec, file),
        None => {
            let is_plain = !kind.name.ends_with("List") && *kind.name != *"Status";
            let can_skip = is_plain
                && memmem::find(source.text.as_bytes(), b" resourceVersion: ").is_some()
                && misspelling::intended_kind(&kind, requirements).is_none()
                && resource::header_in(source.text.as_bytes(), requirements).is_none();
            can_skip.then(|| vec![Diagnostic::Unjudged { kind, is_stored: true }.into()])
        }
    }
}

/// The header of an object whose labels no policy selects. It still shows that its kind was collected.
fn unselected(document: &Document, spec: &WatchSpec, file: &InputFile) -> Option<Vec<Outcome>> {
    let source = &document.source;
    if spec.labels.0.is_empty() || document.role != Role::Whole {
        return None;
    }
    let (header, body) = source.text.split_at(memmem::find(source.text.as_bytes(), b"\nspec:")? + 1);
    if memmem::find(body.as_bytes(), b"\nmetadata:").is_some() {
        return None;
    }
    let header = SourceText { file: source.file.clone(), text: header.into(), ..**source };
    let object = spec.trim(Object::from_compact_json(&header.convert(file.options.limits).ok()?.json).ok()?);
    let can_skip = !object.proposal && !object.has_labels(&spec.labels);
    can_skip.then(|| vec![Diagnostic::Read.into(), Record::Bare(object).into()])
}

/// The top-level keys of block YAML, found by their indentation.
struct TopLevel<'a> {
    /// From the first key on.
    text: &'a str,
    indent: usize,
}

impl<'a> TopLevel<'a> {
    fn of(text: &'a str, role: Role) -> Self {
        let indent = line::indent(text.as_bytes()) + if role == Role::Item { "- ".len() } else { 0 };
        Self { text: text.get(indent..).unwrap_or_default(), indent }
    }

    /// The value of a key that stands exactly once, if it is one plain word.
    fn only_value(&self, key: &str) -> Option<&'a str> {
        let later_line = format!("\n{:indent$}{key}: ", "", indent = self.indent);
        let on_first_line = self.text.strip_prefix(key).and_then(|rest| rest.strip_prefix(": "));
        let on_later_lines = memmem::find_iter(self.text.as_bytes(), &later_line)
            .filter_map(|at| self.text.get(at + later_line.len()..));
        let mut rests = on_first_line.into_iter().chain(on_later_lines);
        let value = rests.next()?.lines().next()?;
        let is_word = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(&byte));
        (is_word && !value.is_empty() && rests.next().is_none()).then_some(value)
    }
}
