//! Gathers policies from the bundle, files, folders and registries. Asked again, it finds what has changed.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
    time::{Duration, Instant, SystemTime},
};

use crate::{
    model::{Problem, Source},
    oci,
    sandbox::{Digest, Policy, Sandbox, user_cache_folder},
};

pub(super) struct Catalog {
    sandbox: Sandbox,
    bundled: Vec<Policy>,
    places: Vec<String>,
    registry: oci::Options,
    /// How long a registry's answer is taken to hold.
    registry_interval: Duration,
    /// A policy counts as loaded only once it has compiled.
    compiles: bool,
    /// By path or reference, in the order in which they override one another.
    entries: Vec<(String, Entry)>,
}

/// What was last found in one file or under one reference.
#[derive(Default)]
struct Entry {
    /// The last version that loaded. A bad one never replaces it.
    good: Option<Policy>,
    tried: Option<Digest>,
    /// Why the bytes last tried did not load.
    refusal: Option<Problem>,
    /// Why there were no bytes to try.
    unreadable: Option<Problem>,
    stale: Option<Problem>,
    fetched: Option<Instant>,
    pulling: Option<JoinHandle<Result<oci::Pulled, Problem>>>,
    /// The file as it was when last read, if it had been still for a while by then.
    stamp: Option<Stamp>,
}

/// Spares hashing every component several times a second.
#[derive(PartialEq)]
struct Stamp {
    target: PathBuf,
    length: u64,
    changed: SystemTime,
}

impl Stamp {
    /// A file that changed a moment ago has none, since it could change again within the clock's resolution.
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        // A copy can keep its source's time of modification, but not of change.
        #[cfg(unix)]
        let changed = SystemTime::UNIX_EPOCH
            + Duration::from_secs(std::os::unix::fs::MetadataExt::ctime(&metadata).try_into().ok()?);
        #[cfg(not(unix))]
        let changed = metadata.modified().ok()?;
        (changed.elapsed().ok()? > Duration::from_secs(3)).then_some(Self {
            target: path.canonicalize().ok()?,
            length: metadata.len(),
            changed,
        })
    }
}

/// The policies at one moment. Of those with one name, the last counts.
#[derive(Clone, Debug, Default)]
pub(super) struct Gathered {
    pub policies: Vec<Policy>,
    pub errors: Vec<Problem>,
    pub notices: Vec<Problem>,
}

impl Catalog {
    pub fn new(sandbox: Sandbox, bundled: bool, places: Vec<String>, plain_http: bool) -> Result<Self, Problem> {
        let registry =
            oci::Options { plain_http, max_size: sandbox.limits().component_size, cache: user_cache_folder() };
        let bundled = if bundled { sandbox.bundled()? } else { Vec::new() };
        Ok(Self {
            sandbox,
            bundled,
            places,
            registry,
            registry_interval: Duration::ZERO,
            compiles: false,
            entries: Vec::new(),
        })
    }

    /// Nothing is left to compile when a request needs it.
    pub fn for_serving(self, registry_interval: Duration) -> Result<Self, Problem> {
        self.bundled.iter().try_for_each(Policy::compile)?;
        Ok(Self { registry_interval, compiles: true, ..self })
    }

    pub fn gather(&mut self) -> Gathered {
        let mut earlier: BTreeMap<_, _> = self.entries.drain(..).collect();
        let mut gathered = Gathered { policies: self.bundled.clone(), ..Gathered::default() };
        for place in &self.places {
            let origins = if !Path::new(place).is_dir() {
                vec![place.clone()]
            } else {
                components_in(Path::new(place)).unwrap_or_else(|problem| {
                    gathered.errors.push(problem);
                    earlier.keys().filter(|origin| Path::new(origin).starts_with(place)).cloned().collect()
                })
            };
            for origin in origins {
                let mut entry = earlier.remove(&origin).unwrap_or_default();
                self.refresh(&origin, &mut entry);
                gathered.policies.extend(entry.good.clone());
                gathered.errors.extend(entry.unreadable.clone().or(entry.refusal.clone()));
                gathered.notices.extend(entry.stale.clone());
                self.entries.push((origin, entry));
            }
        }
        gathered
    }

    /// The first pull is waited for. Later ones run aside, so that a slow registry holds up no other change.
    fn pull(&self, reference: &str, entry: &mut Entry) -> Option<Result<oci::Pulled, Problem>> {
        let Some(fetched) = entry.fetched else { return Some(oci::fetch(reference, &self.registry)) };
        if entry.pulling.is_none() && fetched.elapsed() >= self.registry_interval {
            let (reference, options) = (reference.to_owned(), self.registry.clone());
            entry.pulling = thread::Builder::new().spawn(move || oci::fetch(&reference, &options)).ok();
        }
        entry.pulling.take_if(|pulling| pulling.is_finished())?.join().ok()
    }

    fn refresh(&self, origin: &str, entry: &mut Entry) {
        let bytes = if origin.starts_with(oci::SCHEME) {
            let Some(pulled) = self.pull(origin, entry) else { return };
            entry.fetched = Some(Instant::now());
            entry.stale = pulled.as_ref().ok().and_then(|pulled| pulled.stale.clone());
            pulled.map(|pulled| pulled.bytes)
        } else {
            let stamp = Stamp::of(Path::new(origin));
            if stamp.is_some() && stamp == entry.stamp && entry.unreadable.is_none() {
                return;
            }
            entry.stamp = stamp;
            self.sandbox.read(Path::new(origin)).inspect_err(|_| {
                if fs::symlink_metadata(origin).is_err() {
                    *entry = Entry::default();
                }
            })
        };
        entry.unreadable = bytes.as_ref().err().cloned();
        let Ok(bytes) = bytes else { return };
        let digest = Digest::of(&bytes);
        if entry.tried.replace(digest) != Some(digest) {
            let compile = |policy: Policy| if self.compiles { policy.compile().map(|()| policy) } else { Ok(policy) };
            match self.sandbox.load_bytes(origin, bytes).and_then(compile) {
                Ok(policy) => {
                    if origin.starts_with(oci::SCHEME) {
                        oci::approve(origin, policy.bytes(), &self.registry);
                    }
                    (entry.good, entry.refusal) = (Some(policy), None);
                }
                Err(problem) => entry.refusal = Some(problem),
            }
        }
    }
}

/// Hidden names are skipped: a mounted ConfigMap holds each file again under `..data`, and editors leave drafts.
fn components_in(folder: &Path) -> Result<Vec<String>, Problem> {
    let paths =
        fs::read_dir(folder).and_then(|entries| entries.map(|it| Ok(it?.path())).collect::<Result<Vec<PathBuf>, _>>());
    let mut paths = paths
        .map_err(|error| Problem::new(Source::file(folder.to_string_lossy()), format!("cannot list it: {error}")))?;
    let hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| !hidden(path) && path.extension().is_some_and(|extension| extension == "wasm"));
    paths.sort();
    Ok(paths.iter().map(|path| path.to_string_lossy().into_owned()).collect())
}
