use std::{
    io::{BufRead, Read},
    sync::Arc,
};

use serde_json::value::RawValue;

use super::format::{Header, Line, SIGNATURE, Type, VERSION};
use crate::{
    common::json,
    model::{EventKind, Limits, Object, ObjectKey, Problem, Query, Scope, Source},
};

const MAX_PROBLEMS: usize = 20;

/// Gives a recording's events to `sink`. A last line that was cut short is left out; any other bad line is a gap.
pub(crate) fn replay(
    file: &str,
    mut reader: impl BufRead,
    limits: &Limits,
    sink: &mut dyn FnMut(EventKind),
) -> Vec<Problem> {
    let (mut problems, mut bytes) = (Vec::new(), Vec::new());
    for number in 1.. {
        let source = Source { line: Some(number), ..Source::file(file) };
        bytes.clear();
        let result = match reader.by_ref().take(limits.object_size.0).read_until(b'\n', &mut bytes) {
            Ok(0) => break,
            Err(error) => return [problems, vec![Problem::input(source, format!("cannot read it: {error}"))]].concat(),
            Ok(length) if length == limits.object_size.bytes() && !bytes.ends_with(b"\n") => {
                drop(reader.skip_until(b'\n'));
                Err(format!("the line is longer than {} (`--max-object-size`)", limits.object_size))
            }
            Ok(_) if bytes.starts_with(SIGNATURE.as_bytes()) => match serde_json::from_slice::<Header>(&bytes) {
                Ok(Header { version: VERSION }) => Ok(()),
                Ok(Header { version }) => {
                    let message = format!("this Plimsoll reads version {VERSION} of recordings, not {version}");
                    return [problems, vec![Problem::input(source, message).with_help("upgrade Plimsoll")]].concat();
                }
                Err(error) => Err(json::error_message(&error)),
            },
            Ok(_) if bytes.trim_ascii().is_empty() => Ok(()),
            Ok(_) => read_line(&bytes, &source, limits, sink),
        };
        if let Some(cause) =
            result.err().filter(|_| bytes.ends_with(b"\n") || bytes.len() == limits.object_size.bytes())
        {
            sink(EventKind::Gap(None));
            if problems.len() < MAX_PROBLEMS {
                problems.push(Problem::input(source, format!("this is not a line of a recording: {cause}")));
            }
        }
    }
    problems
}

fn read_line(bytes: &[u8], source: &Source, limits: &Limits, sink: &mut dyn FnMut(EventKind)) -> Result<(), String> {
    let line: Line = serde_json::from_slice(bytes).map_err(|error| json::error_message(&error))?;
    let missing = |field| format!("it has no `{field}`");
    let read_object = |raw: &RawValue| {
        if json::depth(raw.get()) > limits.nesting {
            Err(format!("its object is nested more than {} levels deep (`--max-nesting`)", limits.nesting))
        } else {
            Object::from_json(raw.get())
                .map(|object| Object { origin: Some(Arc::new(source.clone())), ..object })
                .map_err(|error| error.to_string())
        }
    };
    let object = || read_object(line.object.ok_or_else(|| missing("object"))?);
    let kind = || line.kind.clone().ok_or_else(|| missing("kind"));
    let scope = || kind().map(|kind| Scope { kind, namespace: line.namespace.clone() });
    let unknown = || line.unknown.clone().ok_or_else(|| missing("unknown"));
    let event = match line.r#type {
        Type::Snapshot => EventKind::Snapshot(object()?),
        Type::Added => EventKind::Added(object()?),
        Type::Modified => EventKind::Modified(object()?),
        Type::Deleted => EventKind::Deleted(object()?),
        Type::Listing => EventKind::ListStarted(scope()?),
        Type::Listed => EventKind::ListFinished(scope()?),
        Type::Unavailable => EventKind::Unavailable(kind()?, unknown()?),
        Type::Gap => EventKind::Gap(line.kind.clone()),
        Type::OrderGuessed => EventKind::OrderGuessed,
        Type::Settle => EventKind::Flush,
        Type::Time => EventKind::Time(line.at.ok_or_else(|| missing("at"))?),
        Type::Reconsider => {
            let name = line.name.clone().ok_or_else(|| missing("name"))?;
            EventKind::Reevaluate(ObjectKey { kind: kind()?, namespace: line.namespace.clone(), name })
        }
        Type::Fresh => {
            let labels = line.labels.as_deref().unwrap_or_default().parse()?;
            let query = Query { name: line.name.clone(), labels, ..Query::list(kind()?, line.namespace.clone()) };
            match &line.objects {
                Some(objects) => EventKind::ReadAnswered(
                    query,
                    Ok(objects.iter().map(|raw| read_object(raw)).collect::<Result<_, _>>()?),
                ),
                None => EventKind::ReadAnswered(query, Err(unknown()?)),
            }
        }
    };
    if let Some(at) = line.at.filter(|_| !matches!(line.r#type, Type::Time)) {
        sink(EventKind::Time(at));
    }
    sink(event);
    Ok(())
}
