//! Reads the paths from the command line, each into a layer.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    contents::{Contents, Recording},
    kustomize,
    layer::Layer,
    triage,
};
use crate::{
    input::{
        decode::{self, Decoded, InputPath, Progress},
        recording,
        split::Cursor,
        types::{InputFile, Options, io_problem, layout},
    },
    model::{Problem, Source},
};

/// How many files of a folder are read before their duplicates are dropped.
const FILES_AT_ONCE: usize = 256;
/// No kustomization is longer.
const MAX_KUSTOMIZATION_LEN: usize = 1 << 20;
/// A recording is replayed after the snapshots, so one inside an archive must be held until then.
const MAX_HELD_RECORDING: u64 = 64 << 20;

pub(crate) fn load<'a>(paths: &[InputPath], options: &Options<'a>, progress: &Progress) -> Vec<Layer<'a>> {
    let options_at = |index| Options { is_laid_over: options.over_cluster || index > 0, ..*options };
    paths.iter().enumerate().map(|(index, path)| load_path(path, &options_at(index), progress).close()).collect()
}

fn load_path<'a>(input: &InputPath, options: &Options<'a>, progress: &Progress) -> Layer<'a> {
    let mut layer = Layer::new(input.name());
    if !input.is_stdin() && input.path.is_dir() {
        load_folder(&input.path, options, progress, &mut layer);
    } else {
        decode::open_path(input, options, progress, &mut |decoded| layer.add(contents_of(decoded)));
        layer.add_patch_files(kustomize::patch_files_near(&input.path, options.limits));
    }
    layer
}

fn load_folder<'a>(path: &Path, options: &Options<'a>, progress: &Progress, layer: &mut Layer<'a>) {
    let listing = decode::walk(path);
    layer.is_blank = listing.files.is_empty().then_some(true);
    for (folder, error) in &listing.unreadable_folders {
        layer.add(Contents::error(io_problem(&folder.to_string_lossy(), error)));
    }
    let file_at = |path: &Path| InputFile::new(path.to_string_lossy().into(), Ok(path.into()), false, options);
    for path in &listing.special_files {
        layer.add(triage::unread(&file_at(path), "it is not a regular file"));
    }
    for path in &listing.broken_links {
        layer.add(triage::broken_link(&file_at(path)));
    }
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
            read_text(file, text, Contents::read_start, |cursor, file| recording_of(cursor.into_reader(), file))
        }
        Decoded::Member(file, text) => {
            read_text(file, text, Contents::read_whole, |cursor, file| hold_recording(cursor.into_reader(), file))
        }
        Decoded::Link(file) => triage::unread(&file, "it is a link, and those in an archive are not followed"),
        Decoded::EndOfArchive(file) => Contents { time: layout::insights_time(&file.name), ..Contents::default() },
        Decoded::Failed(file, error) if error.kind() == io::ErrorKind::Unsupported && !file.is_explicit => {
            Contents::undecided(&io_problem(&file.name, &error))
        }
        Decoded::Failed(file, error) => Contents::error(io_problem(&file.name, &error)),
    }
}

fn read_text<'a, R: Read>(
    mut file: InputFile<'a>,
    text: R,
    read_objects: impl FnOnce(Cursor<R>, InputFile<'a>) -> Contents<'a>,
    read_recording: impl FnOnce(Cursor<R>, &InputFile) -> Contents<'a>,
) -> Contents<'a> {
    let mut cursor = Cursor::new(text);
    if let Some(contents) = triage::by_head(cursor.peek(triage::HEAD_LEN), &mut file) {
        return contents;
    }
    if cursor.ahead().starts_with(recording::SIGNATURE.as_bytes()) {
        return read_recording(cursor, &file);
    }
    let mut patch_files = Vec::new();
    if file.is_kustomization() {
        let text = cursor.peek(MAX_KUSTOMIZATION_LEN);
        patch_files = kustomize::patch_files(Path::new(&*file.name), text, file.options.limits);
    }
    Contents { patch_files, ..read_objects(cursor, file) }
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
