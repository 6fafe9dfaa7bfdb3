//! Reads the paths from the command line, each into a layer.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    contents::{Contents, Recording},
    layer::Layer,
};
use crate::{
    input::{
        decode::{self, Decoded, Progress},
        recording,
        split::Cursor,
        types::{InputFile, Layout, Options, io_problem, layout},
    },
    model::{Problem, Source},
};

/// How many files of a folder are read before their duplicates are dropped.
const FILES_AT_ONCE: usize = 256;
/// How much of a file tells text from binary data.
const HEAD_LEN: usize = 1024;
/// A recording is replayed after the snapshots, so one inside an archive must be held until then.
const MAX_HELD_RECORDING: u64 = 64 << 20;

pub(crate) fn load<'a>(paths: &[PathBuf], options: &Options<'a>, progress: &Progress) -> Vec<Layer<'a>> {
    paths.iter().map(|path| load_path(path, options, progress).close()).collect()
}

fn load_path<'a>(path: &Path, options: &Options<'a>, progress: &Progress) -> Layer<'a> {
    if path == Path::new("-") {
        let mut layer = Layer::new("stdin");
        decode::open_stdin(options, progress, &mut |decoded| layer.add(contents_of(decoded)));
        return layer;
    }
    let mut layer = Layer::new(path.to_string_lossy());
    if path.is_dir() {
        load_folder(path, options, progress, &mut layer);
    } else {
        progress.add_files(&[path.into()]);
        decode::open_file(path, true, options, progress, &mut |decoded| layer.add(contents_of(decoded)));
    }
    layer
}

fn load_folder<'a>(path: &Path, options: &Options<'a>, progress: &Progress, layer: &mut Layer<'a>) {
    let mut listing = decode::walk(path);
    layer.is_blank = listing.files.is_empty().then_some(true);
    for (folder, error) in &listing.unreadable_folders {
        layer.add(Contents::error(io_problem(&folder.to_string_lossy(), error)));
    }
    for (path, _) in &listing.special_files {
        layer.add(Contents::skipped(&path.to_string_lossy()));
    }
    listing.files.retain(|path| Layout::of(&path.to_string_lossy(), options.requirements) != Layout::Unwanted);
    progress.add_files(&listing.files);
    let read_file = |path: &PathBuf| {
        let mut found = Vec::new();
        decode::open_file(path, false, options, progress, &mut |decoded| found.push(contents_of(decoded)));
        found
    };
    for files in listing.files.chunks(FILES_AT_ONCE) {
        let found: Vec<_> = files.par_iter().map(read_file).collect();
        for contents in found.into_iter().flatten() {
            layer.add(contents);
        }
    }
}

fn contents_of<'a>(decoded: Decoded<'a, '_>) -> Contents<'a> {
    match decoded {
        Decoded::File(file, text) => {
            let mut cursor = Cursor::new(text);
            match settle_by_head(cursor.peek(HEAD_LEN), &file) {
                Some(contents) => contents,
                None if is_recording(&mut cursor) => recording_of(cursor.into_reader(), &file),
                None => Contents::read_start(cursor, file),
            }
        }
        Decoded::Member(file, text) => {
            let mut cursor = Cursor::new(text);
            match settle_by_head(cursor.peek(HEAD_LEN), &file) {
                Some(contents) => contents,
                None if is_recording(&mut cursor) => hold_recording(cursor.into_reader(), &file),
                None => Contents::read_whole(cursor, file),
            }
        }
        Decoded::EndOfArchive(file) => Contents { time: layout::insights_time(&file.name), ..Contents::default() },
        Decoded::Failed(file, error) if error.kind() == io::ErrorKind::Unsupported && !file.is_explicit => {
            Contents::skipped(&file.name)
        }
        Decoded::Failed(file, error) => Contents::error(io_problem(&file.name, &error)),
    }
}

/// The contents of a file that need not be read further: binary data, or a must-gather's `timestamp`.
fn settle_by_head<'a>(head: &[u8], file: &InputFile) -> Option<Contents<'a>> {
    if head.contains(&0) && file.layout != Layout::Log {
        let problem = Problem::input(Source::file(&*file.name), "it is neither text nor a tar or zip archive");
        let matters =
            file.is_explicit || matches!(file.layout, Layout::MustGather { .. }) || file.names_wanted_kind(head);
        return Some(if matters { Contents::error(problem) } else { Contents::skipped(&file.name) });
    }
    if file.layout == Layout::Timestamp {
        let time = layout::gather_time(&String::from_utf8_lossy(head))?;
        return Some(Contents { time: Some(time), ..Contents::default() });
    }
    None
}

fn is_recording(cursor: &mut Cursor<impl Read>) -> bool {
    cursor.peek(HEAD_LEN).starts_with(recording::SIGNATURE.as_bytes())
}

fn recording_of<'a>(reader: impl Read + Send + 'static, file: &InputFile) -> Contents<'a> {
    let recording = Recording { file: file.name.to_string(), reader: Box::new(reader) };
    Contents { recording: Some(recording), ..Contents::default() }
}

fn hold_recording<'a>(reader: impl Read, file: &InputFile) -> Contents<'a> {
    let mut held = Vec::new();
    match reader.take(MAX_HELD_RECORDING).read_to_end(&mut held) {
        Err(error) => Contents::error(io_problem(&file.name, &error)),
        Ok(len) if len as u64 == MAX_HELD_RECORDING => {
            let message = "this recording is too long to be replayed from inside an archive";
            Contents::error(Problem::input(Source::file(&*file.name), message).with_help("unpack it first"))
        }
        Ok(_) => recording_of(io::Cursor::new(held), file),
    }
}
