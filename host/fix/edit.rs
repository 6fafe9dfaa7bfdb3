//! Works out what patches make of the files that their objects were read from. Every other byte stays as it is.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{diff::Diff, encoding::Encoding, file, splice};
use crate::{
    common::json,
    input::FileOrigin,
    model::{Limits, Patch, Problem, Size, Source},
    yaml::SourceText,
};

/// A patch that needs more changes of text than this is not settling.
const MAX_SPLICES: usize = 10_000;

/// A file's bytes, as they are and as they would be.
#[derive(Debug)]
pub(super) struct FileEdit {
    pub path: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    pub diffs: Vec<Diff>,
}

/// A document or list item that is being edited.
struct EditedSource<'a> {
    original: Cow<'a, SourceText>,
    edited: SourceText,
    /// The JSON Pointers of the patched objects in it.
    roots: Vec<&'a str>,
}

/// Writes nothing. A file is edited for all of its patches or for none, and the files come in the order of the patches.
pub(super) fn plan<'a>(patches: impl IntoIterator<Item = &'a Patch>) -> (Vec<FileEdit>, Vec<Problem>) {
    let (mut problems, mut refused) = (Vec::new(), HashSet::new());
    let mut files = BTreeMap::<PathBuf, (usize, &Path, Vec<_>)>::new();
    for (index, patch) in patches.into_iter().enumerate() {
        match editable_origin(patch) {
            Ok((path, origin)) => {
                let identity = path.canonicalize().unwrap_or_else(|_| path.into());
                let (_, _, patches) = files.entry(identity).or_insert((index, path, Vec::new()));
                patches.push((origin, patch));
            }
            Err(problem) if refused.insert(problem.to_string()) => problems.push(problem),
            Err(_) => {}
        }
    }
    let mut files = Vec::from_iter(files.into_values());
    files.sort_by_key(|(first_patch, ..)| *first_patch);

    let mut edits = Vec::new();
    for (_, path, patches) in files {
        match edit_file(path, &patches) {
            Ok(edit) if edit.before == edit.after => {}
            Ok(edit) => edits.push(edit),
            Err(problem) => problems.push(problem),
        }
    }
    (edits, problems)
}

fn editable_origin(patch: &Patch) -> Result<(&Path, &FileOrigin), Problem> {
    let Some(origin) = patch.origin.as_deref().and_then(FileOrigin::of) else {
        return Err(Problem::input(None, format!("{} was not read from a file that can be edited", patch.object)));
    };
    origin.edit_target.as_deref().map(|path| (path, origin)).map_err(|from| {
        let message = format!("{} was read from {from}, which cannot be edited", patch.object);
        Problem::input(Source::file(&*origin.source.file), message)
            .with_help("save it as a YAML file, or patch it on the cluster")
    })
}

fn edit_file(path: &Path, patches: &[(&FileOrigin, &Patch)]) -> Result<FileEdit, Problem> {
    let before = file::read(path)?;
    let encoding = Encoding::of(&before);
    let text =
        encoding.decode(&before).ok_or_else(|| file::about(path, "it is not valid text, so it cannot be edited"))?;
    let has_crlf = text.contains("\r\n");

    let mut sources = BTreeMap::new();
    for (origin, patch) in patches {
        let source = sources.entry((origin.source.line, origin.source.column)).or_insert_with(|| {
            let original = origin.unpacked();
            EditedSource { edited: SourceText::clone(&original), original, roots: Vec::new() }
        });
        apply(&mut source.edited, &origin.root, &patch.patch, has_crlf).map_err(|cause| {
            let message = format!("{} cannot be patched here: {cause}", patch.object);
            Problem::input(source.original.locate(&origin.root, ""), message)
        })?;
        if !source.roots.contains(&&*origin.root) {
            source.roots.push(&origin.root);
        }
    }
    let (after, diffs) = assemble(&text, sources.into_values()).ok_or_else(|| file::changed(path))?;
    Ok(FileEdit { path: path.into(), after: encoding.encode(&after), before, diffs })
}

/// Puts the edited sources, which come in file order, in place of the originals. `None` if one is no longer there.
fn assemble<'a>(file: &str, sources: impl Iterator<Item = EditedSource<'a>>) -> Option<(String, Vec<Diff>)> {
    let mut after = String::with_capacity(file.len());
    let mut diffs = Vec::new();
    let mut rest = file;
    let (mut line, mut column) = (1, 1);
    let mut added_lines = 0;
    for EditedSource { original, mut edited, roots } in sources {
        let mut characters = rest.chars();
        while (line, column) < (original.line, original.column) {
            (line, column) = advanced((line, column), characters.next()?);
        }
        after.push_str(rest.strip_suffix(characters.as_str())?);
        after.push_str(&edited.text);
        rest = characters.as_str().strip_prefix(&original.text)?;
        (line, column) = original.text.chars().fold((line, column), advanced);

        edited.line = edited.line.saturating_add_signed(added_lines);
        added_lines += edited.text.lines().count().cast_signed() - original.text.lines().count().cast_signed();
        diffs.extend(roots.iter().filter_map(|root| Diff::of_file(&original, &edited, root)));
    }
    Some((after + rest, diffs))
}

/// The line and the column after a character.
fn advanced((line, column): (usize, usize), character: char) -> (usize, usize) {
    if character == '\n' { (line + 1, 1) } else { (line, column + 1) }
}

/// Changes the text a little at a time, and reads all of it again after each change, until it says what it should.
fn apply(source: &mut SourceText, root: &str, patch: &Value, crlf: bool) -> Result<(), String> {
    let operations: Vec<json_patch::PatchOperation> =
        serde_json::from_value(patch.clone()).map_err(|error| format!("the patch is malformed: {error}"))?;
    let mut current = read(source).ok_or("its text cannot be read")?;
    for operation in operations {
        let mut goal = current.clone();
        let object = goal.pointer_mut(root).ok_or("it is written through an alias")?;
        json_patch::patch(object, &[operation])
            .map_err(|error| format!("`{}` {}", error.path, failure(&error.kind)))?;
        let mut splices = 0;
        while current != goal {
            let refusal =
                "the field is shared through a YAML anchor or merge, or written in a form that cannot be edited";
            let next = splice::towards(source, &current, &goal, crlf).and_then(|()| read(source));
            let is_progress = |next: &Value| *next != current && !disturbs(&current, next, &goal);
            current = next.filter(|next| splices < MAX_SPLICES && is_progress(next)).ok_or(refusal)?;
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
fn disturbs(before: &Value, after: &Value, goal: &Value) -> bool {
    match (before, after, goal) {
        _ if before == goal => after != goal,
        (Value::Object(before), Value::Object(after), Value::Object(goal)) => goal.iter().any(|(key, goal)| {
            before.get(key).is_some_and(|before| after.get(key).is_none_or(|after| disturbs(before, after, goal)))
        }),
        (Value::Array(before), Value::Array(after), Value::Array(goal))
            if before.len() == goal.len() && after.len() == goal.len() =>
        {
            before.iter().zip(after).zip(goal).any(|((before, after), goal)| disturbs(before, after, goal))
        }
        _ => false,
    }
}

/// The text has been read once under the user's limits, which are not known here.
fn read(source: &SourceText) -> Option<Value> {
    let limits =
        Limits { nesting: usize::MAX, object_size: Size(1 << 30), alias_expansion: 10_000, ..Limits::default() };
    json::parse(&source.convert(&limits).ok()?.json).ok()
}
