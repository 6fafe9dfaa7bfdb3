//! Loads what the sources hold. A version that does not load never replaces one that did.

use std::{collections::HashMap, fmt, mem, path::PathBuf};

use super::{
    files::FileSource,
    source::{Fetched, LoadContext, PolicySource},
};
use crate::{
    checker::Checker,
    model::{Digest, InputSummary, Problem},
    policy::{Config, Policy},
    sandbox::Sandbox,
};

/// Loads policies from several places. Asked again, it loads only what has changed.
///
/// ```no_run
/// use plimsoll::{Config, Loader, Sandbox};
///
/// let mut loader = Loader::new(Sandbox::new()?).bundled()?.path("policies/");
/// let mut checker = loader.load().into_checker(Config::default());
/// // Later, to pick up changed files:
/// checker.swap(loader.load().policies, Config::default())?;
/// # Ok::<(), plimsoll::Problem>(())
/// ```
#[must_use]
pub struct Loader {
    context: LoadContext,
    bundled: Vec<Policy>,
    sources: Vec<TrackedSource>,
    precompiles: bool,
}

/// The policies at one moment, and what went wrong in loading them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// In the order of their places. Of those with one name, the last counts.
    pub policies: Vec<Policy>,
    /// What did not load. If an earlier version did, that is among the policies.
    pub errors: Vec<Problem>,
    /// Such as a cached copy that stands in for a registry that is down.
    pub notices: Vec<Problem>,
    /// Where each of the errors is from.
    pub(crate) failed: Vec<FailedOrigin>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "service"), expect(dead_code, reason = "only the service tells of each policy"))]
pub(crate) struct FailedOrigin {
    pub origin: String,
    pub has_earlier_version: bool,
}

impl Loaded {
    /// A checker whose reports include these errors and notices, so that a policy that did not load is never "clean".
    pub fn into_checker(self, config: Config) -> Checker {
        let mut checker = Checker::new(self.policies, config);
        checker.add_input_summary(InputSummary {
            errors: self.errors,
            notices: self.notices,
            ..InputSummary::default()
        });
        checker
    }

    fn add_error(&mut self, origin: &str, problem: Problem, has_earlier_version: bool) {
        self.failed.push(FailedOrigin { origin: origin.into(), has_earlier_version });
        self.errors.push(problem);
    }
}

pub(crate) struct TrackedSource {
    source: Box<dyn PolicySource>,
    by_origin: HashMap<String, TrackedComponent>,
}

#[cfg(feature = "service")]
impl TrackedSource {
    /// A component in a registry that is never waited for, so that a slow one holds up no other.
    pub fn in_background(reference: &str, options: super::RegistryOptions) -> Self {
        let source = super::registry::RegistrySource::new(reference.into(), options).without_waiting();
        Self { source: Box::new(source), by_origin: HashMap::new() }
    }
}

#[derive(Default)]
struct TrackedComponent {
    last_good: Option<Policy>,
    last_tried: Option<Digest>,
    /// Why the bytes last tried did not load.
    load_error: Option<Problem>,
    /// Why there were no bytes to try.
    read_error: Option<Problem>,
}

impl Loader {
    /// A loader with no places yet.
    pub fn new(sandbox: Sandbox) -> Self {
        let context = LoadContext {
            sandbox,
            #[cfg(feature = "oci")]
            keys: Vec::new(),
        };
        Self { context, bundled: Vec::new(), sources: Vec::new(), precompiles: false }
    }

    /// Adds the policies that come with Plimsoll. Any other policy of the same name replaces one.
    pub fn bundled(self) -> Result<Self, Problem> {
        Ok(Self { bundled: self.context.sandbox.bundled()?, ..self })
    }

    /// Adds a component's file, or the `.wasm` files directly in a folder.
    pub fn path(self, path: impl Into<PathBuf>) -> Self {
        self.with_source(FileSource::new(path.into()))
    }

    /// Adds `oci://HOST/REPOSITORY:TAG` or `oci://HOST/REPOSITORY@sha256:DIGEST`.
    #[cfg(feature = "oci")]
    pub fn registry(self, reference: impl Into<String>, options: super::RegistryOptions) -> Self {
        self.with_source(super::registry::RegistrySource::new(reference.into(), options))
    }

    /// Reads a configuration's [keys](Config::verify_key). From now on, if there are any, a pulled component loads only
    /// with a cosign signature by one of them. After an error the earlier keys remain.
    #[cfg(feature = "oci")]
    pub fn verify_with(&mut self, config: &Config) -> Result<(), Problem> {
        self.context.keys = super::oci::PublicKey::read_all(&config.verify_keys)?;
        Ok(())
    }

    /// Counts a policy as loaded only once it has compiled. Otherwise compiling waits until the policy is first needed,
    /// which suits a one-off check and not a server.
    pub fn precompile(self) -> Self {
        Self { precompiles: true, ..self }
    }

    /// The policies as they are now. It blocks while it reads and compiles, and for a registry's first answer.
    pub fn load(&mut self) -> Loaded {
        let mut loaded = Loaded::default();
        for policy in &self.bundled {
            match self.prepare(policy.clone()) {
                Ok(policy) => loaded.policies.push(policy),
                Err(problem) => loaded.add_error(policy.name(), problem, false),
            }
        }
        let mut sources = mem::take(&mut self.sources);
        for source in &mut sources {
            self.load_source(source, &mut loaded);
        }
        self.sources = sources;
        loaded
    }

    #[cfg(feature = "service")]
    pub(crate) fn limits(&self) -> crate::model::Limits {
        *self.context.sandbox.limits()
    }

    fn with_source(mut self, source: impl PolicySource + 'static) -> Self {
        self.sources.push(TrackedSource { source: Box::new(source), by_origin: HashMap::new() });
        self
    }

    /// Polls a source, which may be one that the caller keeps.
    pub(crate) fn load_source(&self, TrackedSource { source, by_origin }: &mut TrackedSource, loaded: &mut Loaded) {
        let polled = source.poll(&self.context);
        if let Some(problem) = polled.error {
            let place = problem.source.as_ref().map(|source| source.file.clone()).unwrap_or_default();
            loaded.add_error(&place, problem, !by_origin.is_empty());
        }
        loaded.notices.extend(polled.notice);
        let mut earlier = mem::take(by_origin);
        for (origin, fetched) in polled.components {
            let mut component = earlier.remove(&origin).unwrap_or_default();
            match fetched {
                Fetched::Unchanged => {}
                Fetched::Bytes(bytes) => self.try_version(&mut component, &origin, bytes, source.as_ref()),
                Fetched::Unreadable(problem) => component.read_error = Some(problem),
                Fetched::Missing(problem) => {
                    component = TrackedComponent { read_error: Some(problem), ..TrackedComponent::default() };
                }
            }
            loaded.policies.extend(component.last_good.clone());
            if let Some(problem) = component.read_error.clone().or(component.load_error.clone()) {
                loaded.add_error(&origin, problem, component.last_good.is_some());
            }
            by_origin.insert(origin, component);
        }
    }

    fn try_version(&self, component: &mut TrackedComponent, origin: &str, bytes: Vec<u8>, source: &dyn PolicySource) {
        component.read_error = None;
        let digest = Digest::of(&bytes);
        if component.last_tried.replace(digest) == Some(digest) {
            return;
        }
        match self.context.sandbox.load_bytes(origin, bytes).and_then(|policy| self.prepare(policy)) {
            Ok(policy) => {
                source.accept(&policy, &self.context.sandbox);
                component.last_good = Some(policy);
                component.load_error = None;
            }
            Err(problem) => component.load_error = Some(problem),
        }
    }

    fn prepare(&self, policy: Policy) -> Result<Policy, Problem> {
        if self.precompiles {
            policy.compile()?;
        }
        Ok(policy)
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("sandbox", &self.context.sandbox).finish_non_exhaustive()
    }
}
