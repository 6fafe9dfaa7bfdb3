//! Lists the files under a folder.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

#[derive(Default)]
pub(crate) struct FolderListing {
    /// The regular files, in order of name.
    pub files: Vec<PathBuf>,
    /// Pipes and devices, which might never end.
    pub special_files: Vec<PathBuf>,
    pub broken_links: Vec<PathBuf>,
    pub unreadable_folders: Vec<(PathBuf, io::Error)>,
}

/// Links are followed, to each folder once.
pub(crate) fn walk(root: &Path) -> FolderListing {
    let mut walk = Walk { folders: vec![root.into()], ..Walk::default() };
    // Links come last, so that a file which has a path of its own is known by that.
    while let Some(folder) = walk.folders.pop().or_else(|| walk.linked_folders.pop()) {
        if let Err(error) = walk.list(&folder) {
            walk.listing.unreadable_folders.push((folder, error));
        }
    }
    walk.listing.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    walk.listing
}

#[derive(Default)]
struct Walk {
    folders: Vec<PathBuf>,
    linked_folders: Vec<PathBuf>,
    seen: HashSet<Identity>,
    listing: FolderListing,
}

impl Walk {
    fn list(&mut self, folder: &Path) -> io::Result<()> {
        if !self.seen.insert(identity(folder)?) {
            return Ok(());
        }
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries.into_iter().rev().filter(|entry| entry.file_name() != ".git") {
            let path = entry.path();
            let own_type = entry.file_type()?;
            let is_link = own_type.is_symlink();
            let target_type = if is_link { fs::metadata(&path).map(|target| target.file_type()) } else { Ok(own_type) };
            match target_type {
                Ok(target) if target.is_file() => self.listing.files.push(path),
                Ok(target) if target.is_dir() && is_link => self.linked_folders.push(path),
                Ok(target) if target.is_dir() => self.folders.push(path),
                Ok(_) => self.listing.special_files.push(path),
                Err(_) => self.listing.broken_links.push(path),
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
