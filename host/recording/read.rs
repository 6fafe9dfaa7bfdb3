use std::{
    io::{BufRead, Read},
    sync::Arc,
};

use serde_json::value::RawValue;

use super::{Header, Line, SIGNATURE, Type, VERSION};
use crate::{
    json,
    model::{Happening, Key, Limits, Object, Problem, Query, Scope, Source},
};

const MOST_PROBLEMS: usize = 20;

/// Gives a recording's events to `sink`. A last line that was cut short is left out; any other bad line is a gap.
pub(crate) fn replay(
    file: &str,
    mut reader: impl BufRead,
    limits: &Limits,
    sink: &mut dyn FnMut(Happening),
) -> Vec<Problem> {
    let (mut problems, mut bytes) = (Vec::new(), Vec::new());
    for number in 1.. {
        let source = Source { line: Some(number), ..Source::file(file) };
        bytes.clear();
        let result = match reader.by_ref().take(limits.object_size.0).read_until(b'\n', &mut bytes) {
            Ok(0) => break,
            Err(error) => return [problems, vec![Problem::new(source, format!("cannot read it: {error}"))]].concat(),
            Ok(length) if length == limits.object_size.bytes() && !bytes.ends_with(b"\n") => {
                drop(reader.skip_until(b'\n'));
                Err(format!("the line is longer than {} (`--max-object-size`)", limits.object_size))
            }
            Ok(_) if bytes.starts_with(SIGNATURE.as_bytes()) => match serde_json::from_slice::<Header>(&bytes) {
                Ok(Header { version: VERSION }) => Ok(()),
                Ok(Header { version }) => {
                    let message = format!("this Plimsoll reads version {VERSION} of recordings, not {version}");
                    return [problems, vec![Problem::new(source, message).help("upgrade Plimsoll")]].concat();
                }
                Err(error) => Err(json::cause(&error)),
            },
            Ok(_) if bytes.trim_ascii().is_empty() => Ok(()),
            Ok(_) => read_line(&bytes, &source, limits, sink),
        };
        if let Some(cause) =
            result.err().filter(|_| bytes.ends_with(b"\n") || bytes.len() == limits.object_size.bytes())
        {
            sink(Happening::Gap(None));
            if problems.len() < MOST_PROBLEMS {
                problems.push(Problem::new(source, format!("this is not a line of a recording: {cause}")));
            }
        }
    }
    problems
}

fn read_line(bytes: &[u8], source: &Source, limits: &Limits, sink: &mut dyn FnMut(Happening)) -> Result<(), String> {
    let line: Line = serde_json::from_slice(bytes).map_err(|error| json::cause(&error))?;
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
    let happening = match line.r#type {
        Type::Snapshot => Happening::Snapshot(object()?),
        Type::Added => Happening::Added(object()?),
        Type::Modified => Happening::Modified(object()?),
        Type::Deleted => Happening::Deleted(object()?),
        Type::Listing => Happening::Listing(scope()?),
        Type::Listed => Happening::Listed(scope()?),
        Type::Unavailable => Happening::Unavailable(kind()?, unknown()?),
        Type::Gap => Happening::Gap(line.kind.clone()),
        Type::OrderGuessed => Happening::OrderGuessed,
        Type::Settle => Happening::Settle,
        Type::Time => Happening::Time(line.at.ok_or_else(|| missing("at"))?),
        Type::Reconsider => {
            let name = line.name.clone().ok_or_else(|| missing("name"))?;
            Happening::Reconsider(Key { kind: kind()?, namespace: line.namespace.clone(), name })
        }
        Type::Fresh => {
            let labels = line.labels.as_deref().unwrap_or_default().parse()?;
            let query = Query {
                kind: kind()?,
                namespace: line.namespace.clone(),
                name: line.name.clone(),
                labels,
                conditions: None,
            };
            match &line.objects {
                Some(objects) => {
                    Happening::Fresh(query, Ok(objects.iter().map(|raw| read_object(raw)).collect::<Result<_, _>>()?))
                }
                None => Happening::Fresh(query, Err(unknown()?)),
            }
        }
    };
    if let Some(at) = line.at.filter(|_| !matches!(line.r#type, Type::Time)) {
        sink(Happening::Time(at));
    }
    sink(happening);
    Ok(())
}
