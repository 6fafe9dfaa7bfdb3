//! Puts the sections of a description where they belong in an object.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    built_in,
    fields::fields,
    generic,
    lines::{Section, sections},
    part::{Member, Part},
};
use crate::{
    input::{
        parse::{object::ObjectBuilder, outcome::Outcome},
        types::{Diagnostic, Document, EXCERPT, FileOrigin, InputFile, Record},
    },
    model::{GroupKind, Problem},
    policy::WatchSpec,
};

pub(in crate::input::parse) fn read(document: &Document, file: &InputFile) -> Vec<Outcome> {
    let source = &document.source;
    let command = document.command.as_deref();
    let requirements = file.options.requirements;
    let sections = sections(&source.text);
    let value_of = |label| sections.iter().find(|section| section.label == label).map(|section| section.head.value());

    let built_in_type = built_in::type_of(&sections);
    let stated_type = value_of("API Version").zip(value_of("Kind")).or(built_in_type);
    let kind = match stated_type {
        Some((api_version, kind)) => Some(GroupKind::of(api_version, kind)),
        None => command.and_then(|command| command.api(requirements)).map(|api| api.kind.clone()),
    };
    let spec = kind.as_ref().and_then(|kind| requirements.kinds.get(kind)).filter(|spec| spec.needs_list);
    if let (Some(kind), None) = (kind, spec) {
        return vec![Diagnostic::Unjudged { kind, is_stored: true }.into()];
    }

    let Part { value, mut spans } = assemble(&source.text, &sections, spec);
    let json = value.to_string();
    let mut builder = ObjectBuilder::new(&json);
    if let Some((api_version, kind)) = stated_type {
        builder.assume_type(api_version, kind);
    }
    builder.excerpt = true;
    builder.complete_from(command, requirements);
    if let Ok(Some(mut object)) = builder.finish(requirements, false) {
        spans.span = 0..source.text.trim_end().len();
        let spans = Some(Arc::new(Some(spans).into()));
        object.origin = Some(Arc::new(FileOrigin {
            source: source.clone(),
            packed: None,
            root: "".into(),
            edit_target: EXCERPT,
            spans,
        }));
        return vec![Diagnostic::Read.into(), Record::Bare(object).into()];
    }

    let problem = |message| Problem::input(source.place(0), message);
    let diagnostic = if spec.is_none() && command.is_some() {
        Diagnostic::Read
    } else if value_of("Name").is_some() && value_of("Events").is_some() {
        file.summary_output(problem("this description is of no kind that can be read"), command)
    } else {
        let message =
            "this part of a description does not show which object or field it is about, so it cannot be judged";
        file.fragment(problem(message), command)
    };
    vec![diagnostic.into()]
}

fn assemble(text: &str, sections: &[Section], spec: Option<&WatchSpec>) -> Part {
    let kind = spec.map(|spec| (&*spec.api.kind.group, &*spec.api.kind.name));
    let mut root = Vec::new();
    let mut groups = BTreeMap::<&str, Vec<Member>>::new();
    for section in sections {
        let member = |key: &str, part| Member { key: key.into(), key_span: section.head.key_span(), part };
        let word = || Part::scalar(section.head.value(), section.head.value_span());
        let custom = |key| {
            let declared = spec.and_then(|spec| spec.fields.below(key));
            Some((key, generic::members(text, &fields(section), key, declared)))
        };
        let placed = match (section.label, kind) {
            ("API Version" | "Kind", _) => {
                root.push(member(if section.label == "Kind" { "kind" } else { "apiVersion" }, word()));
                None
            }
            ("Name", _) => Some(("metadata", vec![member("name", word())])),
            ("Namespace", _) => Some(("metadata", vec![member("namespace", word())])),
            ("Labels", _) => Some(("metadata", vec![member("labels", generic::labels(section))])),
            ("Annotations", _) => Some(("metadata", vec![member("annotations", generic::annotations(section))])),
            (_, Some(("", "Node"))) => built_in::node_section(text, section),
            (_, Some(("policy", "PodDisruptionBudget"))) => built_in::budget_section(section),
            ("Metadata", _) => custom("metadata"),
            ("Spec", _) => custom("spec"),
            ("Status", _) => custom("status"),
            _ => None,
        };
        // A section with nothing in it may have been emptied by whoever pasted it.
        if let Some((key, mut members)) = placed {
            members.retain(|member| !member.part.spans.span.is_empty() && member.key != "managedFields");
            groups.entry(key).or_default().append(&mut members);
        }
    }
    groups.retain(|_, members| !members.is_empty());
    root.extend(groups.into_iter().map(|(key, members)| Part::map(members).under(key)));
    Part::map(root)
}
