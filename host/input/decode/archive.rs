//! Streams the members of archives, which may be nested. Nothing is written to disk, so their paths can do no harm.

use std::{
    fs,
    io::{self, BufReader, Read},
    path::Path,
};

use super::{
    budget::Budget,
    compression::Unpacked,
    text::{Decoded, Sink, to_utf8},
};
use crate::{input::types::InputFile, model::Limit};

/// Whatever the limit says, because each level takes stack.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArchiveFormat {
    Tar,
    Zip,
}

impl ArchiveFormat {
    pub fn detect(head: &[u8]) -> Option<Self> {
        if super::zip::has_signature(head) {
            Some(Self::Zip)
        } else if super::tar::has_header(head) {
            Some(Self::Tar)
        } else {
            None
        }
    }
}

pub(super) struct Archive<'a, 's> {
    pub file: InputFile<'a>,
    /// 1 for the outermost.
    pub depth: usize,
    pub budget: Budget,
    pub sink: Sink<'a, 's>,
}

impl Archive<'_, '_> {
    pub fn read(mut self, format: ArchiveFormat, reader: &mut dyn Read) {
        let budget = self.budget.clone();
        let result = self.check_depth().and_then(|()| match format {
            ArchiveFormat::Tar => super::tar::read(reader, &budget, &mut |path, member| self.member(path, member)),
            ArchiveFormat::Zip => super::zip::read_stream(reader, &budget, &mut |member| self.zip_member(member)),
        });
        self.finish(result);
    }

    pub fn read_zip_file(mut self, path: &Path) {
        let budget = self.budget.clone();
        let result = self.check_depth().and_then(|()| {
            let reader = BufReader::new(fs::File::open(path)?);
            super::zip::read_seekable(reader, &budget, &mut |member| self.zip_member(member))
        });
        self.finish(result);
    }

    fn check_depth(&self) -> io::Result<()> {
        let limits = self.file.options.limits;
        let max_depth = limits.archive_depth.min(MAX_DEPTH);
        if self.depth <= max_depth {
            return Ok(());
        }
        let name = limits.name(Limit::ArchiveDepth);
        let message = format!("archives are nested more than {max_depth} deep, the limit that {name} sets");
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
    }

    fn finish(self, result: io::Result<()>) {
        match result {
            Ok(()) => (self.sink)(Decoded::EndOfArchive(self.file)),
            Err(error) => (self.sink)(Decoded::Failed(self.file, error)),
        }
    }

    fn zip_member(&mut self, member: super::zip::Member) {
        match member {
            Ok((path, reader)) => self.member(&path, reader),
            Err(error) => (self.sink)(Decoded::Failed(self.file.clone(), error)),
        }
    }

    /// A symbolic link has no reader.
    fn member(&mut self, path: &str, reader: Option<&mut dyn Read>) {
        let path = path.trim_start_matches("./").trim_start_matches('/');
        let name = format!("{}/{path}", self.file.name);
        let file = InputFile::new(name.into(), Err("an archive"), false, &self.file.options);
        if path.split('/').any(|segment| segment == ".git") {
            return;
        }
        let Some(reader) = reader else { return (self.sink)(Decoded::Link(file)) };
        let mut unpacked = match Unpacked::new(reader, &self.budget) {
            Ok(unpacked) => unpacked,
            Err(error) => return (self.sink)(Decoded::Failed(file, error)),
        };
        match ArchiveFormat::detect(unpacked.head()) {
            Some(format) => {
                let inner = Archive { file, depth: self.depth + 1, budget: self.budget.clone(), sink: self.sink };
                inner.read(format, &mut unpacked);
            }
            None => (self.sink)(Decoded::Member(file, &mut to_utf8(unpacked))),
        }
    }
}
