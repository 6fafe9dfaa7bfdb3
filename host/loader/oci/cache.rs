//! Two copies of each reference at most. A moved tag overwrites its own, so the cache does not grow as tags move.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{address::Address, artifact::Artifact, digest::sha256, options::Options};

/// Its name holds the version of the layout.
const FOLDER: &str = "oci-1";

/// One file: the image manifest, a zero byte, and the component.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// What the reference named when the registry was last asked.
    Latest,
    /// The last copy that loaded as a policy.
    Approved,
}

impl Slot {
    /// A damaged entry is a miss.
    pub fn load(self, address: &Address, options: &Options) -> Option<Artifact> {
        let mut manifest = fs::read(self.path(address, options)?).ok()?;
        let component = manifest.split_off(memchr::memchr(0, &manifest)? + 1);
        manifest.pop();
        let artifact = Artifact::verify(manifest, component, options.max_size).ok()?;
        address.digest().is_none_or(|pin| pin == artifact.digest()).then_some(artifact)
    }

    /// A cache that cannot be written costs only a download.
    pub fn store(self, address: &Address, options: &Options, artifact: &Artifact) {
        if let Some(path) = self.path(address, options)
            && let Err(error) = replace(&path, artifact)
        {
            tracing::debug!("cannot cache a component as {}: {error}", path.display());
        }
    }

    fn path(self, address: &Address, options: &Options) -> Option<PathBuf> {
        let name = sha256(address.to_string().as_bytes()).replace(':', "-");
        let extension = match self {
            Self::Latest => "latest",
            Self::Approved => "approved",
        };
        Some(options.cache.as_ref()?.join(FOLDER).join(name).with_extension(extension))
    }
}

fn replace(path: &Path, artifact: &Artifact) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    for part in [artifact.manifest(), &[0], artifact.component()] {
        file.write_all(part)?;
    }
    file.persist(path)?;
    Ok(())
}
