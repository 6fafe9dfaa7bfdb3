//! Replaces a file in one step, and keeps all that a rename would lose, or else refuses.

use std::{
    ffi::OsString,
    fs::{self, Metadata},
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempPath};

use crate::{
    input::STAGED_PREFIX,
    model::{Problem, Source},
};

/// A file's new contents, written beside it. Dropping this removes them.
pub(super) struct StagedFile<'a> {
    /// As the user knows it.
    path: &'a Path,
    /// With links resolved, so that they stay links.
    target: PathBuf,
    staged: TempPath,
    /// What the target must still hold.
    expected: &'a [u8],
}

impl<'a> StagedFile<'a> {
    /// Does everything that is likely to fail, and changes nothing yet.
    pub fn new(path: &'a Path, expected: &'a [u8], contents: &[u8]) -> Result<Self, Problem> {
        let unwritable = |error: io::Error| failed(path, "it cannot be written", &error);
        let target = path.canonicalize().map_err(unwritable)?;
        let metadata = target.metadata().map_err(unwritable)?;
        if metadata.permissions().readonly() {
            return Err(
                about(path, "it is read-only, so it was left alone").with_help("make it writable, or edit a copy")
            );
        }
        if has_other_names(&metadata) {
            let problem = about(path, "it has other hard links, which would keep the old text, so it was left alone");
            return Err(problem.with_help("edit a copy"));
        }
        if read(path)? != expected {
            return Err(changed(path));
        }

        let folder = target.parent().unwrap_or(&target);
        let mut staged =
            tempfile::Builder::new().prefix(STAGED_PREFIX).suffix(".tmp").tempfile_in(folder).map_err(unwritable)?;
        staged.write_all(contents).map_err(unwritable)?;
        copy_owner(&metadata, &staged).map_err(|error| failed(path, "its owner cannot be kept", &error))?;
        copy_attributes(&target, staged.path())
            .map_err(|error| failed(path, "its ACL or extended attributes cannot be kept", &error))?;
        staged.as_file().set_permissions(metadata.permissions()).map_err(unwritable)?;
        staged.as_file().sync_all().map_err(unwritable)?;
        Ok(Self { path, target, staged: staged.into_temp_path(), expected })
    }

    /// Moves the new contents into place. Readers see the old text or the new.
    pub fn commit(self) -> Result<(), Problem> {
        let unwritable = |error: io::Error| failed(self.path, "it cannot be written", &error);
        if read(self.path)? != self.expected {
            return Err(changed(self.path));
        }
        if exchange(&self.staged, &self.target).is_err() {
            // Not every file system can exchange two files.
            return self.staged.persist(&self.target).map_err(|error| unwritable(error.error));
        }
        // The old file is now out of reach of editors, so a save that came after the last look shows here.
        if fs::read(&self.staged).is_ok_and(|old| old == self.expected) {
            return Ok(());
        }
        self.staged.persist(&self.target).map_err(|error| unwritable(error.error))?;
        Err(changed(self.path))
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    fs::read(path).map_err(|error| failed(path, "it cannot be read", &error))
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn copy_owner(original: &Metadata, staged: &NamedTempFile) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let own = staged.as_file().metadata()?;
    if (own.uid(), own.gid()) == (original.uid(), original.gid()) {
        return Ok(());
    }
    fchown(staged, Some(original.uid()), Some(original.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &NamedTempFile) -> io::Result<()> {
    Ok(())
}

/// On Linux these include the ACL and the SELinux label.
fn copy_attributes(original: &Path, staged: &Path) -> io::Result<()> {
    let names = |path| match xattr::list(path) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
        names => names.map(Vec::<OsString>::from_iter),
    };
    // The staged file may have inherited an ACL from its folder.
    for name in names(original)?.into_iter().chain(names(staged)?) {
        match xattr::get(original, &name)? {
            value if value == xattr::get(staged, &name)? => {}
            Some(value) => xattr::set(staged, &name, &value)?,
            None => xattr::remove(staged, &name)?,
        }
    }
    Ok(())
}

pub(super) fn changed(path: &Path) -> Problem {
    about(path, "it has changed since it was checked, so it was left alone").with_help("run the command again")
}

fn failed(path: &Path, what: &str, error: &io::Error) -> Problem {
    about(path, &format!("{what}: {}", error.kind()))
}

pub(super) fn about(path: &Path, message: &str) -> Problem {
    Problem::input(Source::file(path.to_string_lossy()), message)
}
