//! Components in a file or a folder.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::source::{Fetched, LoadContext, PolicySource, Polled};
use crate::model::{Problem, ProblemKind, Source};

/// A file that changed more recently could change again within the resolution of its timestamp.
const MIN_STABLE_AGE: Duration = Duration::from_secs(3);

pub(super) struct FileSource {
    path: PathBuf,
    /// The files of the last poll, each with its fingerprint if it was read and stable.
    known: BTreeMap<PathBuf, Option<Fingerprint>>,
}

impl FileSource {
    pub fn new(path: PathBuf) -> Self {
        Self { path, known: BTreeMap::new() }
    }
}

impl PolicySource for FileSource {
    fn poll(&mut self, context: &LoadContext) -> Polled {
        let mut polled = Polled::default();
        let files = if self.path.is_dir() {
            components_in(&self.path).unwrap_or_else(|error| {
                let problem = Problem::new(ProblemKind::Load, format!("cannot list it: {error}"));
                polled.error = Some(problem.at(Source::file(self.path.to_string_lossy())));
                self.known.keys().cloned().collect()
            })
        } else {
            vec![self.path.clone()]
        };

        let mut earlier = std::mem::take(&mut self.known);
        for file in files {
            let mut fingerprint = Fingerprint::of(&file);
            let fetched = if fingerprint.is_some() && fingerprint == earlier.remove(&file).flatten() {
                Fetched::Unchanged
            } else {
                match context.sandbox.read(&file) {
                    Ok(bytes) => Fetched::Bytes(bytes),
                    Err(problem) => {
                        fingerprint = None;
                        if file.symlink_metadata().is_ok() {
                            Fetched::Unreadable(problem)
                        } else {
                            Fetched::Missing(problem)
                        }
                    }
                }
            };
            polled.components.push((file.to_string_lossy().into_owned(), fetched));
            self.known.insert(file, fingerprint);
        }
        polled
    }
}

/// Hidden names are skipped: a mounted ConfigMap holds each file again under `..data`, and editors leave drafts.
fn components_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut components = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && path.extension().is_some_and(|extension| extension == "wasm") {
            components.push(path);
        }
    }
    components.sort();
    Ok(components)
}

/// A file's metadata, which spares hashing every component several times a second.
#[derive(PartialEq)]
struct Fingerprint {
    target: PathBuf,
    length: u64,
    changed: SystemTime,
}

impl Fingerprint {
    /// `None` for a file that changed a moment ago.
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        // A copy can keep its source's mtime, but not its ctime.
        #[cfg(unix)]
        let changed = SystemTime::UNIX_EPOCH
            + Duration::from_secs(std::os::unix::fs::MetadataExt::ctime(&metadata).try_into().ok()?);
        #[cfg(not(unix))]
        let changed = metadata.modified().ok()?;
        if changed.elapsed().ok()? <= MIN_STABLE_AGE {
            return None;
        }
        Some(Self { target: path.canonicalize().ok()?, length: metadata.len(), changed })
    }
}
