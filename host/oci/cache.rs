//! The last copy of each reference. A moved tag overwrites its own, so the cache does not grow as tags move.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Address, Artifact, artifact::sha256};
use crate::model::Size;

/// Its name holds the version of the layout.
const FOLDER: &str = "oci-1";

/// One file: the image manifest, a zero byte, and the component.
pub(super) struct Slot {
    folder: PathBuf,
    name: String,
}

impl Slot {
    pub fn new(cache: &Path, address: &Address) -> Self {
        Self { folder: cache.join(FOLDER), name: sha256(address.to_string().as_bytes()).replace(':', "-") }
    }

    /// A damaged entry is a miss.
    pub fn load(&self, max_size: Size) -> Option<Artifact> {
        let mut manifest = fs::read(self.folder.join(&self.name)).ok()?;
        let component = manifest.split_off(memchr::memchr(0, &manifest)? + 1);
        manifest.pop();
        Artifact::verify(manifest, component, max_size).ok()
    }

    /// A cache that cannot be written costs only a download.
    pub fn store(&self, artifact: &Artifact) {
        if let Err(error) = self.replace(artifact) {
            tracing::debug!("cannot cache a component in {}: {error}", self.folder.display());
        }
    }

    fn replace(&self, artifact: &Artifact) -> io::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        [artifact.manifest(), &[0], artifact.component()].into_iter().try_for_each(|part| file.write_all(part))?;
        file.persist(self.folder.join(&self.name))?;
        Ok(())
    }
}
