use std::{
    fs::{File, OpenOptions},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::Path,
};

use jiff::Timestamp;
use serde_json::value::RawValue;

use super::format::{Line, SIGNATURE, Type, VERSION};
use crate::model::{EventKind, Object};

/// Appends events to a recording.
pub(crate) struct Recorder {
    file: BufWriter<File>,
    /// The clock's last move, which is written with the event that follows it.
    moved: Option<Timestamp>,
}

impl Recorder {
    /// Starts a recording, or continues one. Any other file is left alone.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `watch` records"))]
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        // Cluster objects are not for every user of the machine.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).append(true).create(true).open(path)?;
        file.try_lock().map_err(|_| io::Error::other("another process is recording to it"))?;
        let header = format!("{SIGNATURE},\"version\":{VERSION}}}\n");
        let mut start = Vec::new();
        (&file).take(header.len() as u64).read_to_end(&mut start)?;
        if !header.as_bytes().starts_with(&start) {
            return Err(io::Error::other(format!("it exists, and is not a recording of version {VERSION}")));
        }
        let whole = whole_lines(&mut file)?;
        file.set_len(whole)?;
        file.write_all(header.as_bytes())?;
        Ok(Self { file: BufWriter::with_capacity(64 << 10, file), moved: None })
    }

    pub fn record(&mut self, event: &EventKind) -> io::Result<()> {
        let line = match event {
            EventKind::Time(time) => return self.write_clock().map(|()| self.moved = Some(*time)),
            EventKind::Snapshot(object) => Line::about(Type::Snapshot, object)?,
            EventKind::Added(object) => Line::about(Type::Added, object)?,
            EventKind::Modified(object) => Line::about(Type::Modified, object)?,
            EventKind::Deleted(object) => Line::about(Type::Deleted, object)?,
            EventKind::ListStarted(scope) | EventKind::ListFinished(scope) => Line {
                kind: Some(scope.kind.clone()),
                namespace: scope.namespace.clone(),
                ..Line::of(if matches!(event, EventKind::ListStarted(_)) { Type::Listing } else { Type::Listed })
            },
            EventKind::Unavailable(kind, why) => {
                Line { kind: Some(kind.clone()), unknown: Some(why.clone()), ..Line::of(Type::Unavailable) }
            }
            EventKind::Gap(kind) => Line { kind: kind.clone(), ..Line::of(Type::Gap) },
            EventKind::OrderGuessed => Line::of(Type::OrderGuessed),
            EventKind::Flush => Line::of(Type::Settle),
            EventKind::Reevaluate(key) => Line {
                kind: Some(key.kind.clone()),
                namespace: key.namespace.clone(),
                name: Some(key.name.clone()),
                ..Line::of(Type::Reconsider)
            },
            EventKind::ReadAnswered(query, answer) => Line {
                kind: Some(query.kind.clone()),
                namespace: query.namespace.clone(),
                name: query.name.clone(),
                labels: Some(query.labels.to_string()).filter(|labels| !labels.is_empty()),
                unknown: answer.as_ref().err().cloned(),
                objects: answer.as_ref().ok().map(|objects| objects.iter().map(raw).collect()).transpose()?,
                ..Line::of(Type::Fresh)
            },
            // A watcher has none of these.
            EventKind::Proposed(_)
            | EventKind::Log(_)
            | EventKind::Line(_)
            | EventKind::Audit(_)
            | EventKind::EndOfInput => return Ok(()),
        };
        let at = self.moved.take();
        self.write(&Line { at, ..line })
    }

    /// Hands what has been recorded to the system, after which it survives the process being killed.
    pub fn flush(&mut self) -> io::Result<()> {
        self.write_clock()?;
        self.file.flush()
    }

    /// As [`Self::flush`], and it survives the machine too.
    pub fn sync(&mut self) -> io::Result<()> {
        self.flush()?;
        self.file.get_ref().sync_data()
    }

    fn write_clock(&mut self) -> io::Result<()> {
        self.moved.take().map_or(Ok(()), |at| self.write(&Line { at: Some(at), ..Line::of(Type::Time) }))
    }

    fn write(&mut self, line: &Line) -> io::Result<()> {
        serde_json::to_writer(&mut self.file, line)?;
        self.file.write_all(b"\n")
    }
}

impl<'a> Line<'a> {
    fn of(r#type: Type) -> Self {
        let (at, kind, namespace, name, labels, unknown, object, objects) = Default::default();
        Self { r#type, at, kind, namespace, name, labels, unknown, object, objects }
    }

    fn about(r#type: Type, object: &'a Object) -> io::Result<Self> {
        Ok(Self { object: Some(raw(object)?), ..Self::of(r#type) })
    }
}

fn raw(object: &Object) -> io::Result<&RawValue> {
    Ok(serde_json::from_str(&object.json)?)
}

/// The length of the file up to its last line end. A run that was killed may have left part of a line after it.
fn whole_lines(file: &mut File) -> io::Result<u64> {
    let mut end = file.metadata()?.len();
    while end > 0 {
        let (start, mut block) = (end.saturating_sub(64 << 10), Vec::new());
        file.seek(SeekFrom::Start(start))?;
        (&*file).take(end - start).read_to_end(&mut block)?;
        if let Some(at) = memchr::memrchr(b'\n', &block) {
            return Ok(start + at as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}
