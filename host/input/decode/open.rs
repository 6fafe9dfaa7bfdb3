//! Opens a file on disk, or standard input.

use std::{fs, io, path::Path};

use super::{
    archive::{Archive, ArchiveFormat},
    budget::Budget,
    compression::Unpacked,
    progress::Progress,
    read_ahead,
    text::{Decoded, OwnedReader, Sink, to_utf8},
};
use crate::input::types::{InputFile, Options};

pub(crate) fn open_stdin<'a>(options: &Options<'a>, progress: &Progress, sink: Sink<'a, '_>) {
    let file = InputFile::new("stdin".into(), Err("standard input"), true, options);
    unpack(progress.track(io::stdin()), None, file, sink);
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
