//! Finds the files in a path, and gets at their text.

mod archive;
mod compression;
mod encoding;
mod folder;
mod progress;
mod read_ahead;
mod tar;
mod zip;

use std::{
    fs,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use compression::Unpacked;
pub(crate) use encoding::Encoding;
pub(super) use progress::Progress;
use rayon::prelude::*;

use super::{
    Options,
    contents::{Contents, Recording},
    layer::Layer,
    layout::{self, Layout},
    place::Home,
    records::File,
    split::Cursor,
};
use crate::model::{Problem, Source};

/// A file on disk, or standard input.
pub(super) type Outermost = Box<dyn Read + Send>;
/// The text of a file, as UTF-8.
pub(super) type Opened<R> = encoding::Decoder<Unpacked<R>>;

/// How many files of a folder are read before their duplicates are dropped.
const FILES_AT_ONCE: usize = 256;
const RECORDING: &[u8] = br#"{"plimsoll":"recording""#;

/// Reads a path from the command line.
pub(super) fn path<'a>(path: &Path, options: &Options<'a>, progress: &Progress) -> Layer<'a> {
    let is_stdin = path == Path::new("-");
    let mut layer = Layer::named(if is_stdin { "stdin".into() } else { path.to_string_lossy() });
    if is_stdin {
        let file = describe("stdin".into(), Err("standard input"), true, options);
        outermost(progress.follow(io::stdin()), None, file, &mut |contents| layer.add(contents));
    } else if path.is_dir() {
        let (mut files, faults) = folder::walk(path);
        layer.is_blank = files.is_empty().then_some(true);
        for contents in faults {
            layer.add(contents);
        }
        files.retain(|path| Layout::of(&path.to_string_lossy(), options.wanted) != Layout::Unwanted);
        progress.expect(&files);
        for files in files.chunks(FILES_AT_ONCE) {
            let read = |path: &std::path::PathBuf| {
                let mut found = Vec::new();
                on_disk(path, false, options, progress, &mut |contents| found.push(contents));
                found
            };
            let found: Vec<_> = files.par_iter().map(read).collect();
            found.into_iter().flatten().for_each(|contents| layer.add(contents));
        }
    } else {
        progress.expect(&[path.into()]);
        on_disk(path, true, options, progress, &mut |contents| layer.add(contents));
    }
    layer.close()
}

fn describe<'a>(name: Arc<str>, home: Home, named: bool, options: &Options<'a>) -> File<'a> {
    let layout = match Layout::of(&name, options.wanted) {
        Layout::Unwanted | Layout::Timestamp | Layout::Log if named => Layout::Other,
        layout => layout,
    };
    File { name, home, named, layout, options: *options }
}

fn on_disk<'a>(
    path: &Path,
    named: bool,
    options: &Options<'a>,
    progress: &Progress,
    out: &mut dyn FnMut(Contents<'a>),
) {
    let file = describe(path.to_string_lossy().into(), Ok(path.into()), named, options);
    match fs::File::open(path).and_then(|opened| Ok((opened.metadata()?.is_file(), opened))) {
        Ok((true, opened)) => outermost(progress.follow(opened), Some(path), file, out),
        Ok((false, opened)) => outermost(progress.follow(opened), None, File { home: Err("a pipe"), ..file }, out),
        Err(error) => out(Contents::error(failure(&file.name, &error))),
    }
}

/// `path` is given if the bytes can be read again from there, in any order.
fn outermost<'a>(reader: Outermost, path: Option<&Path>, mut file: File<'a>, out: &mut dyn FnMut(Contents<'a>)) {
    let budget = archive::Budget::new(file.options.limits);
    let mut unpacked = match Unpacked::new(reader, &budget) {
        Ok(unpacked) => unpacked,
        Err(error) => return out(unopened(&file, &error)),
    };
    let is_compressed = unpacked.is_compressed();
    if let Some(format) = archive::Format::of(unpacked.head()) {
        let mut archive = archive::Archive { file, depth: 1, budget, out };
        return match path.filter(|_| !is_compressed) {
            Some(path) if format == archive::Format::Zip => archive.zip_on_disk(path),
            _ if is_compressed => archive.read(format, &mut read_ahead::spawn(unpacked)),
            _ => archive.read(format, &mut unpacked),
        };
    }
    if is_compressed {
        file.home = Err("a compressed file");
    }
    out(match text(unpacked, &file) {
        Text::Done(contents) => *contents,
        Text::Plain(cursor) => Contents::start(cursor, file),
        Text::Recording(cursor) => {
            let recording = Recording { file: file.name.to_string(), reader: Box::new(cursor.into_reader()) };
            Contents { recording: Some(recording), ..Contents::default() }
        }
    });
}

enum Text<'a, R: Read> {
    Plain(Cursor<Opened<R>>),
    Recording(Cursor<Opened<R>>),
    /// There is no more to read.
    Done(Box<Contents<'a>>),
}

fn text<'a, R: Read>(unpacked: Unpacked<R>, file: &File) -> Text<'a, R> {
    let encoding = Encoding::of(unpacked.head());
    if !encoding.is_wide() && unpacked.head().contains(&0) && file.layout != Layout::Log {
        let problem = Problem::input(Source::file(&*file.name), "it is neither text nor a tar or zip archive");
        let matters =
            file.named || matches!(file.layout, Layout::Gathered { .. }) || file.names_wanted_kind(unpacked.head());
        return Text::Done(if matters { Contents::error(problem) } else { Contents::skipped(&file.name) }.into());
    }
    let mut cursor = Cursor::new(encoding.decoder(unpacked));
    let head = cursor.peek(4096);
    if file.layout == Layout::Timestamp
        && let Some(time) = layout::gathered_at(&String::from_utf8_lossy(head))
    {
        return Text::Done(Contents { time: Some(time), ..Contents::default() }.into());
    }
    if head.starts_with(RECORDING) { Text::Recording(cursor) } else { Text::Plain(cursor) }
}

fn unopened<'a>(file: &File, error: &io::Error) -> Contents<'a> {
    let is_foreign = error.kind() == io::ErrorKind::Unsupported && !file.named;
    if is_foreign { Contents::skipped(&file.name) } else { Contents::error(failure(&file.name, error)) }
}

/// A file that cannot be opened or read on.
pub(super) fn failure(file: &str, error: &io::Error) -> Problem {
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default();
    let message = match error.kind() {
        io::ErrorKind::UnexpectedEof => "it is cut short, and only what came before the cut was read".into(),
        io::ErrorKind::FileTooLarge => cause.into(),
        _ => format!("it cannot be read: {}", lower_first(cause)),
    };
    Problem::input(Source::file(file), message)
}

fn lower_first(text: &str) -> String {
    text.chars().enumerate().map(|(at, c)| if at == 0 { c.to_ascii_lowercase() } else { c }).collect()
}
