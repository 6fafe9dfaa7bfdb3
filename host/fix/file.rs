//! Replaces a file in one step.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::encoding::Encoding;
use crate::model::{Problem, Source};

/// A file's whole text, as it is and as it would be.
#[derive(Debug)]
pub(crate) struct FileEdit {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

impl FileEdit {
    /// Keeps the file's encoding, mode and owner, and writes through a link. Readers see the old text or the new.
    pub fn write(&self) -> Result<(), Problem> {
        let (current, encoding) = read(&self.path)?;
        if current != self.before {
            return Err(changed(&self.path));
        }
        replace(&self.path, &encoding.encode(&self.after)).map_err(|error| failed(&self.path, "written", &error))
    }
}

pub(super) fn read(path: &Path) -> Result<(String, Encoding), Problem> {
    let bytes = fs::read(path).map_err(|error| failed(path, "read", &error))?;
    let encoding = Encoding::of(&bytes);
    let text =
        encoding.decode(&bytes).ok_or_else(|| about(path, "it is neither UTF-8 nor UTF-16, so it cannot be edited"))?;
    Ok((text, encoding))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = path.canonicalize()?;
    let original = target.metadata()?;
    let mut file = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Others keep at least its group, if they are in it.
        fchown(&file, Some(original.uid()), Some(original.gid()))
            .or_else(|_| fchown(&file, None, Some(original.gid())))
            .ok();
    }
    file.as_file().set_permissions(original.permissions())?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}

pub(super) fn changed(path: &Path) -> Problem {
    about(path, "it has changed since it was checked, so it was left alone").with_help("run the command again")
}

fn failed(path: &Path, action: &str, error: &io::Error) -> Problem {
    about(path, &format!("it cannot be {action}: {}", error.kind()))
}

fn about(path: &Path, message: &str) -> Problem {
    Problem::input(Source::file(path.to_string_lossy()), message)
}
