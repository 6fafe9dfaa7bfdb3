//! Loads, limits and calls policy components.

mod budget;
mod cache;
mod call;
mod engine;
mod imports;
mod policy;
mod wasi;

use std::{
    borrow::Cow,
    collections::HashMap,
    fmt,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use cache::Cache;
pub(crate) use cache::user_cache_folder;
pub(crate) use call::{Answer, Call, Caller, Cluster, Draft, Halt, Lookup, Occasion, Outcome, Proposal, Seen};
pub use policy::Policy;
use rayon::prelude::*;
use sha2::{Digest as _, Sha256};
use wasmtime::{Engine, component::Linker};

use crate::{
    manifest::Manifest,
    model::{Limits, Problem, Source},
};

static BUNDLED: &[(Digest, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));
/// What the bundled components answer to `describe`, by digest, so that a first run compiles only those it needs.
static BUNDLED_MANIFESTS: &str = include_str!("../bundled/manifests.json");

/// Loads policies. Each call to one runs in a fresh instance with no files, network, clock or randomness.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

struct Shared {
    engine: Engine,
    linker: Linker<imports::Guest>,
    cache: Cache,
    limits: Limits,
}

impl Sandbox {
    /// A sandbox with the default limits. It keeps compiled code in the user's cache folder when it can.
    pub fn new() -> Result<Self, Problem> {
        Self::with(Limits::default(), user_cache_folder())
    }

    pub(crate) fn with(limits: Limits, cache_folder: Option<PathBuf>) -> Result<Self, Problem> {
        let cannot_start = |error| Problem::new(None, format!("cannot start the WebAssembly engine: {error:#}"));
        let engine = engine::start(&limits).map_err(cannot_start)?;
        let linker = imports::linker(&engine).map_err(cannot_start)?;
        let cache = Cache::open(cache_folder, &engine);
        Ok(Self(Arc::new(Shared { engine, linker, cache, limits })))
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The policies that come with Plimsoll.
    pub fn bundled(&self) -> Result<Vec<Policy>, Problem> {
        let mut known: HashMap<&str, Manifest> = serde_json::from_str(BUNDLED_MANIFESTS).unwrap_or_default();
        let components: Vec<_> = BUNDLED.iter().map(|it| (it, known.remove(it.0.to_string().as_str()))).collect();
        let load = |(&(digest, bytes), manifest)| Policy::new(self, "bundled", digest, Cow::Borrowed(bytes), manifest);
        if components.iter().all(|(_, manifest)| manifest.is_some()) {
            components.into_iter().map(load).collect()
        } else {
            components.into_par_iter().map(load).collect()
        }
    }

    /// The policy in a `.wasm` file.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Policy, Problem> {
        let path = path.as_ref();
        self.load_bytes(&path.to_string_lossy(), self.read(path)?)
    }

    /// The policy in a component. `origin` says in messages where it came from.
    pub fn load_bytes(&self, origin: &str, component: Vec<u8>) -> Result<Policy, Problem> {
        let limit = self.0.limits.component_size;
        if component.len() > limit.bytes() {
            let problem = Problem::new(Source::file(origin), format!("the component is larger than {limit}"));
            return Err(problem.help("raise the limit with `--max-component-size`"));
        }
        Policy::new(self, origin, Digest::of(&component), component.into(), None)
    }

    /// Reads no more than it takes to see that a file is too large.
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        let most = self.0.limits.component_size.0.saturating_add(1);
        match File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)) {
            Ok(_) => Ok(bytes),
            Err(error) => Err(Problem::new(Source::file(path.to_string_lossy()), format!("cannot read it: {error}"))),
        }
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", &self.0.limits).finish_non_exhaustive()
    }
}

/// A SHA-256 digest. It prints as `sha256:` and hex, or with `{:x}` as the hex alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

impl fmt::LowerHex for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{self:x}")
    }
}
