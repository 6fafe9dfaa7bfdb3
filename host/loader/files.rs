//! Components, and policies in YAML, in a file or a folder.

use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::{
    programs::mentions_policies,
    source::{Fetched, LoadContext, PolicySource, Polled},
};
use crate::model::{Problem, ProblemKind, Source};

/// A file that changed more recently could change again within the resolution of its timestamp.
const MIN_STABLE_AGE: Duration = Duration::from_secs(3);

const TEXT_EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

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
            files_in(&self.path).unwrap_or_else(|error| {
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
            let is_drained = is_pipe(&file) && earlier.contains_key(&file);
            let fetched = if is_drained || fingerprint.is_some() && fingerprint == earlier.remove(&file).flatten() {
                Fetched::Unchanged
            } else {
                match context.sandbox.read(&file) {
                    Ok(bytes) if is_component(&file, &bytes) => Fetched::Bytes(bytes),
                    Ok(bytes) => Fetched::Text { bytes, is_named: file == self.path },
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

/// The components directly in a folder, and then its YAML and JSON files.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok([components_in(folder)?, text_files(folder)?].concat())
}

pub(crate) fn components_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(entries_of(folder)?.into_iter().filter(|path| has_extension(path, &["wasm"])).collect())
}

/// The YAML and JSON files at any depth, in order.
pub(crate) fn text_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut pending = vec![folder.to_owned()];
    // A link may lead back to a folder that has been read.
    let mut visited = HashSet::new();
    while let Some(folder) = pending.pop() {
        // Cargo marks its target folder with this file.
        if visited.insert(folder.canonicalize()?) && !folder.join("CACHEDIR.TAG").exists() {
            let (folders, others): (Vec<_>, Vec<_>) = entries_of(&folder)?.into_iter().partition(|path| path.is_dir());
            pending.extend(folders);
            files.extend(others.into_iter().filter(|path| has_extension(path, &TEXT_EXTENSIONS)));
        }
    }
    files.sort();
    Ok(files)
}

/// Hidden names are skipped: a mounted ConfigMap holds each file again under `..data`, and editors leave drafts.
fn entries_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// A file with no telling name, such as the shell's `<(oc get constraints -o yaml)`, goes by its contents.
fn is_component(path: &Path, bytes: &[u8]) -> bool {
    has_extension(path, &["wasm"]) || !has_extension(path, &TEXT_EXTENSIONS) && !mentions_policies(bytes)
}

/// A pipe can be read only once.
fn is_pipe(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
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
