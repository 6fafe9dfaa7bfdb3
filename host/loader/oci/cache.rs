//! Two copies of each reference at most, and the signatures that have verified. A moved tag overwrites its own copy, so
//! the cache grows only by a signature as tags move.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{address::Address, artifact::Artifact, digest::sha256, options::Options, signature::Signature};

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
            && let Err(error) = replace(&path, &[artifact.manifest(), &[0], artifact.component()])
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

/// The caller verifies it again, since the keys may have changed.
pub(super) fn load_signature(digest: &str, options: &Options) -> Option<Signature> {
    serde_json::from_slice(&fs::read(signature_path(digest, options)?).ok()?).ok()
}

pub(super) fn store_signature(digest: &str, options: &Options, signature: &Signature) {
    if let Some(path) = signature_path(digest, options)
        && let Err(error) = replace(&path, &[&serde_json::to_vec(signature).unwrap_or_default()])
    {
        tracing::debug!("cannot cache a signature as {}: {error}", path.display());
    }
}

fn signature_path(digest: &str, options: &Options) -> Option<PathBuf> {
    Some(options.cache.as_ref()?.join(FOLDER).join(digest.replace(':', "-")).with_extension("signature"))
}

fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    for part in parts {
        file.write_all(part)?;
    }
    file.persist(path)?;
    Ok(())
}
