//! Turns components into policies.

use std::{
    borrow::Cow,
    collections::HashMap,
    env, fmt,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{component::PolicyComponent, runtime::Runtime};
use crate::{
    model::{Digest, Limit, Limits, Problem, ProblemKind, Source},
    policy::{BUNDLED_ORIGIN, Policy, manifest::Manifest},
};

static BUNDLED: &[(Digest, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));
/// What the bundled components answer to `describe`, by digest, so that a first run compiles only those it needs.
static BUNDLED_MANIFESTS: &str = include_str!("../bundled/manifests.json");

static CEL: (Digest, &[u8]) = include!(concat!(env!("OUT_DIR"), "/cel.rs"));
static REGO: (Digest, &[u8]) = include!(concat!(env!("OUT_DIR"), "/rego.rs"));

/// A policy language for which Plimsoll comes with an interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Language {
    Cel,
    Rego,
}

/// Loads policies. Each call to one runs in a fresh instance with no files, network, clock or randomness.
#[derive(Clone)]
pub struct Sandbox(Arc<Runtime>);

/// The settings of a [`Sandbox`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SandboxBuilder {
    limits: Limits,
    cache_folder: Option<PathBuf>,
}

impl SandboxBuilder {
    /// What components and their evaluations may cost.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Where to keep compiled code and pulled components, or `None` for nowhere. The default is `$PLIMSOLL_CACHE`, or
    /// `plimsoll` in the user's cache folder.
    pub fn cache_folder(self, cache_folder: Option<PathBuf>) -> Self {
        Self { cache_folder, ..self }
    }

    /// Starts the WebAssembly engine.
    pub fn build(self) -> Result<Sandbox, Problem> {
        match Runtime::start(self.limits, self.cache_folder) {
            Ok(runtime) => Ok(Sandbox(runtime.into())),
            Err(error) => {
                Err(Problem::new(ProblemKind::System, format!("cannot start the WebAssembly engine: {error:#}")))
            }
        }
    }
}

impl Sandbox {
    /// A sandbox with the default limits. It keeps compiled code in the user's cache folder when it can.
    pub fn new() -> Result<Self, Problem> {
        Self::builder().build()
    }

    /// Starts from the settings of [`Sandbox::new`].
    pub fn builder() -> SandboxBuilder {
        SandboxBuilder { limits: Limits::default(), cache_folder: user_cache_folder() }
    }

    /// The policies that come with Plimsoll.
    pub fn bundled(&self) -> Result<Vec<Policy>, Problem> {
        let mut manifests: HashMap<&str, Manifest> = serde_json::from_str(BUNDLED_MANIFESTS).unwrap_or_default();
        let components: Vec<_> =
            BUNDLED.iter().map(|&(digest, bytes)| (digest, bytes, manifests.remove(&*digest.to_string()))).collect();
        let load = |(digest, bytes, manifest)| self.policy(BUNDLED_ORIGIN, digest, Cow::Borrowed(bytes), manifest);
        // Only a component with no stored manifest is compiled here, and only that is worth starting threads for.
        if components.iter().all(|(_, _, manifest)| manifest.is_some()) {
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
        self.check_size(origin, &component)?;
        self.policy(origin, Digest::of(&component), component.into(), None)
    }

    /// The component that interprets a language. It judges nothing until it is given a program.
    pub(crate) fn interpreter(&self, language: Language) -> Result<Policy, Problem> {
        let (digest, bytes) = match language {
            Language::Cel => CEL,
            Language::Rego => REGO,
        };
        self.policy(BUNDLED_ORIGIN, digest, Cow::Borrowed(bytes), None)
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    #[cfg(feature = "oci")]
    pub(crate) fn cache_folder(&self) -> Option<&Path> {
        self.0.cache_folder.as_deref()
    }

    /// Refuses a component, or a file of policies, that is over the limit.
    pub(crate) fn check_size(&self, origin: &str, bytes: &[u8]) -> Result<(), Problem> {
        let limits = self.limits();
        if bytes.len() > limits.component_size.bytes() {
            let what = if bytes.starts_with(b"\0asm") { "component" } else { "file" };
            let message = format!("the {what} is larger than {}", limits.component_size);
            let help = format!("raise the limit with {}", limits.name(Limit::ComponentSize));
            return Err(Problem::new(ProblemKind::Limit, message).at(Source::file(origin)).with_help(help));
        }
        Ok(())
    }

    /// Reads a component's file, but no more of it than it takes to see that it is too large.
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let max_bytes = self.limits().component_size.0.saturating_add(1);
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(max_bytes).read_to_end(&mut bytes)) {
            Ok(_) => Ok(bytes),
            Err(error) => Err(Problem::new(ProblemKind::Load, format!("cannot read it: {error}"))
                .at(Source::file(path.to_string_lossy()))),
        }
    }

    fn policy(
        &self,
        origin: &str,
        digest: Digest,
        bytes: Cow<'static, [u8]>,
        manifest: Option<Manifest>,
    ) -> Result<Policy, Problem> {
        let component = PolicyComponent::new(self.0.clone(), origin, digest, bytes);
        let manifest = match manifest {
            Some(manifest) => manifest,
            None => component.manifest()?,
        };
        Ok(Policy::new(manifest, origin, digest, component))
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("limits", self.limits()).field("cache", &self.0.cache_folder).finish()
    }
}

fn user_cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let general = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    variable("PLIMSOLL_CACHE").or_else(|| Some(general()?.join("plimsoll")))
}
