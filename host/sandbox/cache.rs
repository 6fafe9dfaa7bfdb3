//! Compiled code and manifests on disk. wasmtime's own cache holds no manifests, and does not check who owns its files.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use wasmtime::{Engine, component::Component};

use crate::{model::Digest, policy::manifest::Manifest};

/// Past this many files the oldest go, so that a server which swaps policies for months does not fill its volume.
const MAX_ENTRIES: usize = 256;
/// A temporary file of this age was left by a process that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Compiled code and manifests, by digest. Whatever goes wrong here costs a compilation and nothing else.
pub(super) struct CompileCache {
    folder: Option<PathBuf>,
    /// Differs between hosts that could not share entries.
    host: u64,
}

impl CompileCache {
    pub fn open(parent: Option<&Path>, engine: &Engine) -> Self {
        let mut host = DefaultHasher::new();
        (engine.precompile_compatibility_hash(), env!("CARGO_PKG_VERSION")).hash(&mut host);
        let folder = parent.map(|parent| parent.join("compiled"));
        Self { folder: folder.filter(|folder| is_private(folder).unwrap_or(false)), host: host.finish() }
    }

    pub fn manifest(&self, digest: Digest) -> Option<Manifest> {
        let bytes = fs::read(self.verified_entry(digest, "manifest")?).ok()?;
        serde_json::from_slice(bytes.split_last_chunk::<4>()?.0).ok()
    }

    pub fn store_manifest(&self, digest: Digest, manifest: &Manifest) {
        self.write(digest, "manifest", || serde_json::to_vec(manifest).ok());
    }

    pub fn component(&self, engine: &Engine, digest: Digest) -> Option<Component> {
        let path = self.verified_entry(digest, "code")?;
        // SAFETY: only this user can write to the folder, and the checksum shows that these are the bytes that
        // `store_component` wrote. An entry is replaced, never changed, so the mapping stays as it is. wasmtime itself
        // refuses code from another version or configuration.
        #[allow(unsafe_code, reason = "machine code cannot be validated")]
        let component = unsafe {
            // Mapping the file is quicker, and is refused on a volume mounted `noexec`.
            Component::deserialize_file(engine, &path).or_else(|_| Component::deserialize(engine, fs::read(&path)?))
        };
        component.ok()
    }

    pub fn store_component(&self, digest: Digest, component: &Component) {
        self.write(digest, "code", || component.serialize().ok());
    }

    fn name(&self, digest: Digest, extension: &str) -> String {
        format!("{digest:x}-{:016x}.{extension}", self.host)
    }

    /// The path of an entry whose last four bytes are the checksum of the rest.
    fn verified_entry(&self, digest: Digest, extension: &str) -> Option<PathBuf> {
        let name = self.name(digest, extension);
        let path = self.folder.as_ref()?.join(&name);
        let file = fs::File::open(&path).ok()?;
        let mut stored = [0; 4];
        let computed = checksum(&name, (&file).take(file.metadata().ok()?.len().checked_sub(4)?)).ok()?;
        (&file).read_exact(&mut stored).ok()?;
        (stored == computed).then_some(path)
    }

    fn write(&self, digest: Digest, extension: &str, contents: impl FnOnce() -> Option<Vec<u8>>) {
        let Some(folder) = &self.folder else { return };
        let Some(bytes) = contents() else { return };
        let name = self.name(digest, extension);
        // A rename is atomic, so another process sees the whole entry or none.
        let written = tempfile::NamedTempFile::new_in(folder).and_then(|mut file| {
            file.write_all(&bytes)?;
            file.write_all(&checksum(&name, bytes.as_slice())?)?;
            file.persist(folder.join(&name))?;
            prune(folder)
        });
        if let Err(error) = written {
            tracing::debug!(%error, "cannot write to the compile cache");
        }
    }
}

/// The checksum covers the name too, so that one entry cannot stand in for another.
fn checksum(name: &str, mut contents: impl Read) -> io::Result<[u8; 4]> {
    let mut checksum = crc32fast::Hasher::new();
    let mut block = [0; 32 << 10];
    checksum.update(name.as_bytes());
    while let length @ 1.. = contents.read(&mut block)? {
        checksum.update(block.get(..length).unwrap_or_default());
    }
    Ok(checksum.finalize().to_le_bytes())
}

fn prune(folder: &Path) -> io::Result<()> {
    let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
    let mut entries: Vec<_> =
        fs::read_dir(folder)?.flatten().map(|entry| (age(&entry).unwrap_or_default(), entry)).collect();
    entries.sort_by_key(|(age, _)| *age);
    for (index, (age, entry)) in entries.iter().enumerate() {
        let abandoned = entry.file_name().as_encoded_bytes().starts_with(b".") && *age > ABANDONED_AFTER;
        if index >= MAX_ENTRIES || abandoned {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Makes the folder if need be. Write access to it means running code as this user, so only this user may have it.
#[cfg(unix)]
fn is_private(folder: &Path) -> io::Result<bool> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let found = fs::symlink_metadata(folder)?;
    Ok(found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && found.mode() & 0o022 == 0)
}

#[cfg(not(unix))]
fn is_private(folder: &Path) -> io::Result<bool> {
    fs::create_dir_all(folder).map(|()| true)
}
