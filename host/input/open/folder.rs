//! Lists the files under a folder.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use super::failure;
use crate::input::contents::Contents;

/// The files in order of name, and what could not be listed. Links are followed, to each folder once.
pub(super) fn walk<'a>(root: &Path) -> (Vec<PathBuf>, Vec<Contents<'a>>) {
    let mut walk = Walk { folders: vec![root.into()], ..Walk::default() };
    // Links come last, so that a file which has a path of its own is known by that.
    while let Some(folder) = walk.folders.pop().or_else(|| walk.links.pop()) {
        if let Err(error) = walk.list(&folder) {
            walk.faults.push(Contents::error(failure(&folder.to_string_lossy(), &error)));
        }
    }
    walk.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    (walk.files, walk.faults)
}

#[derive(Default)]
struct Walk<'a> {
    folders: Vec<PathBuf>,
    links: Vec<PathBuf>,
    seen: HashSet<Identity>,
    files: Vec<PathBuf>,
    faults: Vec<Contents<'a>>,
}

impl Walk<'_> {
    fn list(&mut self, folder: &Path) -> io::Result<()> {
        if !self.seen.insert(identity(folder)?) {
            return Ok(());
        }
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries.into_iter().rev().filter(|entry| entry.file_name() != ".git") {
            let (path, own) = (entry.path(), entry.file_type()?);
            match if own.is_symlink() { fs::metadata(&path).map(|target| target.file_type()) } else { Ok(own) } {
                Ok(target) if target.is_file() => self.files.push(path),
                Ok(target) if target.is_dir() && own.is_symlink() => self.links.push(path),
                Ok(target) if target.is_dir() => self.folders.push(path),
                // A pipe or a device might never end, and a broken link holds nothing.
                _ => self.faults.push(Contents::skipped(&path.to_string_lossy())),
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = PathBuf;

#[cfg(unix)]
fn identity(folder: &Path) -> io::Result<Identity> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(folder).map(|found| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
fn identity(folder: &Path) -> io::Result<Identity> {
    folder.canonicalize()
}
