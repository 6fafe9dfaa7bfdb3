//! Applies patches to the files that objects were read from, and leaves every other byte as it is.

mod encoding;
mod file;
mod render;
mod splice;

use std::{collections::BTreeMap, path::Path};

pub(crate) use file::FileEdit;
use serde_json::Value;

use crate::{
    common::json,
    input::FileOrigin,
    model::{Limits, Patch, Problem, Size, Source},
    yaml::Passage,
};

/// A patch that needs more changes of text than this is not settling.
const MAX_SPLICES: usize = 10_000;

/// Works out what the files would become, and writes nothing. A file is edited for all of its patches or for none.
pub(crate) fn plan(patches: &[Patch]) -> (Vec<FileEdit>, Vec<Problem>) {
    let (mut files, mut problems) = (BTreeMap::<_, (&Path, Vec<_>)>::new(), Vec::new());
    for patch in patches {
        match home(patch) {
            Ok((path, place)) => {
                let identity = path.canonicalize().unwrap_or_else(|_| path.into());
                files.entry(identity).or_insert((path, Vec::new())).1.push((place, patch));
            }
            Err(problem) if problems.contains(&problem) => {}
            Err(problem) => problems.push(problem),
        }
    }
    let edits = files.into_values().map(|(path, patches)| edit_file(path, &patches));
    let edits = edits.filter_map(|edit| edit.map_err(|problem| problems.push(problem)).ok());
    (edits.filter(|edit| edit.before != edit.after).collect(), problems)
}

fn home(patch: &Patch) -> Result<(&Path, &FileOrigin), Problem> {
    let Some(place) = patch.origin.as_deref().and_then(FileOrigin::of) else {
        return Err(Problem::input(None, format!("{} was not read from a file that can be edited", patch.object)));
    };
    place.edit_target.as_deref().map(|path| (path, place)).map_err(|from| {
        let message = format!("{} was read from {from}, which cannot be edited", patch.object);
        Problem::input(Source::file(&*place.passage.file), message)
            .with_help("save it as a YAML file, or patch it on the cluster")
    })
}

fn edit_file(path: &Path, patches: &[(&FileOrigin, &Patch)]) -> Result<FileEdit, Problem> {
    let (before, _) = file::read(path)?;
    let mut passages = BTreeMap::new();
    for (place, patch) in patches {
        let original = &*place.passage;
        let (_, edited) = passages.entry((original.line, original.column)).or_insert((original, original.clone()));
        apply(edited, &place.root, &patch.patch, before.contains("\r\n")).map_err(|cause| {
            Problem::input(
                original.locate(&place.root, ""),
                format!("{} cannot be patched here: {cause}", patch.object),
            )
        })?;
    }
    let mut after = before.clone();
    for (original, edited) in passages.into_values().rev() {
        let span = find(&before, original).ok_or_else(|| file::changed(path))?;
        after.replace_range(span, &edited.text);
    }
    Ok(FileEdit { path: path.into(), before, after })
}

/// Where a passage stands in its file, if it is still there.
fn find(file: &str, passage: &Passage) -> Option<std::ops::Range<usize>> {
    let line_start: usize = file.split_inclusive('\n').take(passage.line - 1).map(str::len).sum();
    let start = line_start + file.get(line_start..)?.char_indices().nth(passage.column - 1)?.0;
    file.get(start..)?.starts_with(&passage.text).then(|| start..start + passage.text.len())
}

/// Changes the text a little at a time, and reads all of it again after each change, until it says what it should.
fn apply(passage: &mut Passage, root: &str, patch: &Value, crlf: bool) -> Result<(), String> {
    let operations: Vec<json_patch::PatchOperation> =
        serde_json::from_value(patch.clone()).map_err(|error| format!("the patch is malformed: {error}"))?;
    let mut current = read(passage).ok_or("its text cannot be read")?;
    for operation in operations {
        let mut goal = current.clone();
        let object = goal.pointer_mut(root).ok_or("it is written through an alias")?;
        json_patch::patch(object, &[operation])
            .map_err(|error| format!("`{}` {}", error.path, failure(&error.kind)))?;
        let mut splices = 0;
        while current != goal {
            let entangled =
                "the field is shared through a YAML anchor or merge, or written in a form that cannot be edited";
            let next = splice::towards(passage, &current, &goal, crlf).and_then(|()| read(passage));
            let is_progress = |next: &Value| *next != current && !strays(&current, next, &goal);
            current = next.filter(|next| splices < MAX_SPLICES && is_progress(next)).ok_or(entangled)?;
            splices += 1;
        }
    }
    Ok(())
}

fn failure(kind: &json_patch::PatchErrorKind) -> &'static str {
    match kind {
        json_patch::PatchErrorKind::TestFailed => "does not have the value that the patch expects",
        _ => "is not there",
    }
}

/// Whether a change reached something that was already right, as one to an anchored value does through its aliases.
fn strays(before: &Value, after: &Value, goal: &Value) -> bool {
    match (before, after, goal) {
        _ if before == goal => after != goal,
        (Value::Object(before), Value::Object(after), Value::Object(goal)) => goal.iter().any(|(key, goal)| {
            before.get(key).is_some_and(|before| after.get(key).is_none_or(|after| strays(before, after, goal)))
        }),
        (Value::Array(before), Value::Array(after), Value::Array(goal))
            if before.len() == goal.len() && after.len() == goal.len() =>
        {
            before.iter().zip(after).zip(goal).any(|((before, after), goal)| strays(before, after, goal))
        }
        _ => false,
    }
}

/// The text has been read once under the user's limits, which are not known here.
fn read(passage: &Passage) -> Option<Value> {
    let limits =
        Limits { nesting: usize::MAX, object_size: Size(1 << 30), alias_expansion: 10_000, ..Limits::default() };
    json::parse(&passage.convert(&limits).ok()?.json).ok()
}

#[cfg(test)]
mod tests;
