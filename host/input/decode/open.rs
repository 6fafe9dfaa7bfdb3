//! Opens a file on disk, or standard input.

use std::{
    fs,
    io::{self, Seek},
    path::Path,
};

use super::{
    archive::{Archive, ArchiveFormat},
    budget::Budget,
    compression::Unpacked,
    path::InputPath,
    progress::Progress,
    read_ahead,
    text::{Decoded, OwnedReader, Sink, to_utf8},
};
use crate::input::types::{InputFile, Options};

/// Opens a path from the command line that is not a folder.
pub(crate) fn open_path<'a>(path: &InputPath, options: &Options<'a>, progress: &Progress, sink: Sink<'a, '_>) {
    let pipe = if path.is_stdin() { "standard input" } else { "a pipe" };
    let file = InputFile::new(path.name().into(), Err(pipe), true, options);
    match path.spool.clone() {
        Some(mut spool) => match spool.rewind() {
            Ok(()) => unpack(progress.track(spool), None, file, sink),
            Err(error) => sink(Decoded::Failed(file, error)),
        },
        None if path.is_stdin() => unpack(progress.track(io::stdin()), None, file, sink),
        None => {
            progress.add_files(std::slice::from_ref(&path.path));
            open_file(&path.path, true, options, progress, sink);
        }
    }
}

pub(crate) fn open_file<'a>(
    path: &Path,
    is_explicit: bool,
    options: &Options<'a>,
    progress: &Progress,
    sink: Sink<'a, '_>,
) {
    let file = InputFile::new(path.to_string_lossy().into(), Ok(path.into()), is_explicit, options);
    match fs::File::open(path).and_then(|opened| Ok((opened.metadata()?, opened))) {
        Ok((metadata, opened)) if metadata.is_file() => unpack(progress.track(opened), Some(path), file, sink),
        Ok((_, pipe)) => unpack(progress.track(pipe), None, InputFile { edit_target: Err("a pipe"), ..file }, sink),
        Err(error) => sink(Decoded::Failed(file, error)),
    }
}

/// `seekable` is the path from which the same bytes can be read again, in any order.
fn unpack<'a>(reader: OwnedReader, seekable: Option<&Path>, mut file: InputFile<'a>, sink: Sink<'a, '_>) {
    let budget = Budget::new(file.options.limits);
    let mut unpacked = match Unpacked::new(reader, &budget) {
        Ok(unpacked) => unpacked,
        Err(error) => return sink(Decoded::Failed(file, error)),
    };
    let Some(format) = ArchiveFormat::detect(unpacked.head()) else {
        if unpacked.is_compressed() {
            file.edit_target = Err("a compressed file");
        }
        return sink(Decoded::File(file, Box::new(to_utf8(unpacked))));
    };
    let archive = Archive { file, depth: 1, budget, sink };
    match seekable {
        _ if unpacked.is_compressed() => archive.read(format, &mut read_ahead::spawn(unpacked)),
        Some(path) if format == ArchiveFormat::Zip => archive.read_zip_file(path),
        _ => archive.read(format, &mut unpacked),
    }
}
