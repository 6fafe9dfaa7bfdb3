//! Loads what the sources hold. A version that does not load never replaces one that did.

use std::{collections::HashMap, fmt, mem, path::PathBuf};

use super::{
    files::FileSource,
    programs::{Part, Programs, mentions_policies},
    source::{Fetched, LoadContext, PolicySource},
};
use crate::{
    checker::Checker,
    model::{Digest, InputSummary, Problem, ProblemKind, Source},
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
    programs: Programs,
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
    /// The objects of the YAML files, until they are built into policies.
    parts: Vec<Part>,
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
    by_origin: HashMap<String, TrackedFile>,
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
struct TrackedFile {
    last_good: Option<Policy>,
    /// What a YAML file held when it last parsed.
    parts: Vec<Part>,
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
        Self { context, bundled: Vec::new(), sources: Vec::new(), programs: Programs::default(), precompiles: false }
    }

    /// Adds the policies that come with Plimsoll. Any other policy of the same name replaces one.
    pub fn bundled(self) -> Result<Self, Problem> {
        Ok(Self { bundled: self.context.sandbox.bundled()?, ..self })
    }

    /// Adds a component's file, a YAML file of ConstraintTemplates, Constraints, ValidatingAdmissionPolicies and
    /// bindings, or a folder: the `.wasm` files directly in it, and the YAML files at any depth.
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

    /// Runs the Rego of a ConstraintTemplate that also has CEL. Otherwise the CEL runs, as it does in Gatekeeper.
    pub fn prefer_rego(mut self) -> Self {
        self.programs.prefers_rego = true;
        self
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
        self.load_programs(&mut loaded);
        loaded
    }

    /// The parts of a program may come from several sources, so it is built after all have been polled.
    fn load_programs(&mut self, loaded: &mut Loaded) {
        self.programs.update(mem::take(&mut loaded.parts), &self.context.sandbox);
        loaded.notices.extend_from_slice(self.programs.notices());
        for (name, built) in self.programs.built() {
            loaded.policies.extend(built.last_good.clone());
            if let Some(problem) = built.error.clone() {
                loaded.add_error(name, problem, built.last_good.is_some());
            }
        }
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
                Fetched::Text { bytes, is_named } => self.try_text(&mut component, &origin, &bytes, is_named),
                Fetched::Unreadable(problem) => component.read_error = Some(problem),
                Fetched::Missing(problem) => {
                    component = TrackedFile { read_error: Some(problem), ..TrackedFile::default() };
                }
            }
            loaded.policies.extend(component.last_good.clone());
            loaded.parts.extend_from_slice(&component.parts);
            if let Some(problem) = component.read_error.clone().or(component.load_error.clone()) {
                loaded.add_error(&origin, problem, component.last_good.is_some() || !component.parts.is_empty());
            }
            by_origin.insert(origin, component);
        }
    }

    fn try_version(&self, component: &mut TrackedFile, origin: &str, bytes: Vec<u8>, source: &dyn PolicySource) {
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

    fn try_text(&self, file: &mut TrackedFile, origin: &str, bytes: &[u8], is_named: bool) {
        file.read_error = None;
        let digest = Digest::of(bytes);
        if file.last_tried.replace(digest) == Some(digest) {
            return;
        }
        let must_parse = is_named || file.parts.iter().any(Part::is_policy) || mentions_policies(bytes);
        let parts = self.context.sandbox.check_size(origin, bytes);
        file.load_error = match parts.and_then(|()| Part::read_all(origin, bytes, self.context.sandbox.limits())) {
            // A file that is being written is empty for a moment.
            Ok(parts) if parts.is_empty() && must_parse && (is_named || bytes.is_empty()) => {
                Some(Problem::new(ProblemKind::Load, "it holds no policy").at(Source::file(origin)))
            }
            Ok(parts) => {
                file.parts = parts;
                file.parts.iter_mut().for_each(|part| part.is_named = is_named);
                None
            }
            Err(problem) => must_parse.then_some(problem),
        };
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
