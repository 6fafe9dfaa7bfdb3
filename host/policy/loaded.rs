//! A loaded policy, and the trait behind which its code runs.

use std::{fmt, sync::Arc};

use super::{
    call::{Call, CallResult, Parameters, Refusal},
    manifest::Manifest,
};
use crate::model::{Digest, Problem};

/// The origin of the policies that come with Plimsoll.
pub(crate) const BUNDLED_ORIGIN: &str = "bundled";

/// Runs one policy's code. The sandbox implements it for components, and the checker's unit tests for closures.
pub(crate) trait Evaluator: Send + Sync {
    /// Does now the work that the first call would otherwise wait for.
    fn compile(&self) -> Result<(), Problem>;

    /// The manifest for these values, or why the policy refuses them.
    fn describe(&self, parameters: &Arc<Parameters>) -> Result<Manifest, Refusal>;

    /// Evaluates one event. No state may pass from one call to the next.
    fn call(&self, manifest: &Arc<Manifest>, call: Call) -> CallResult;

    /// The component's bytes.
    #[cfg(feature = "cli")]
    fn bytes(&self) -> &[u8];
}

/// A loaded policy component. It is compiled when it is first needed, and is cheap to clone.
#[derive(Clone)]
pub struct Policy {
    manifest: Arc<Manifest>,
    origin: Arc<str>,
    digest: Digest,
    evaluator: Arc<dyn Evaluator>,
}

impl Policy {
    pub(crate) fn new(manifest: Manifest, origin: &str, digest: Digest, evaluator: impl Evaluator + 'static) -> Self {
        Self { manifest: manifest.into(), origin: origin.into(), digest, evaluator: Arc::new(evaluator) }
    }

    /// The name that it gives itself.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The version that it gives itself.
    pub fn version(&self) -> &str {
        &self.manifest.version
    }

    /// Where it was loaded from: `bundled`, a path or a registry reference.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    #[cfg(any(feature = "oci", feature = "server"))]
    pub(crate) fn digest(&self) -> Digest {
        self.digest
    }

    #[cfg(feature = "cli")]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.evaluator.bytes()
    }

    pub(crate) fn compile(&self) -> Result<(), Problem> {
        self.evaluator.compile()
    }

    pub(crate) fn is_bundled(&self) -> bool {
        self.origin() == BUNDLED_ORIGIN
    }

    /// The policy as it describes itself for these values, or why it refuses them.
    pub(super) fn with_parameters(&self, parameters: &Arc<Parameters>) -> Result<Self, Refusal> {
        Ok(Self { manifest: self.evaluator.describe(parameters)?.into(), ..self.clone() })
    }

    /// An interpreter with a program as the value of its one parameter, which makes a policy that has none.
    pub(crate) fn with_program(&self, program: String, name: &str, origin: &str) -> Result<Self, Refusal> {
        let digest = Digest::of(format!("{}{program}", self.digest).as_bytes());
        let parameters = self.manifest.parameter_names().take(1).map(String::from).zip([program]).collect();
        let manifest = Manifest {
            name: name.into(),
            parameters: Vec::new(),
            validated: Vec::new(),
            spares_system_namespaces: true,
            reviews_kube_system: true,
            ..self.evaluator.describe(&Arc::new(parameters))?
        };
        Ok(Self { manifest: manifest.into(), origin: origin.into(), digest, evaluator: self.evaluator.clone() })
    }

    /// The policy under an instance's name, which its findings then carry.
    pub(super) fn renamed(self, name: &str) -> Self {
        Self { manifest: Manifest { name: name.into(), ..Arc::unwrap_or_clone(self.manifest) }.into(), ..self }
    }

    pub(crate) fn call(&self, call: Call) -> CallResult {
        self.evaluator.call(&self.manifest, call)
    }
}

/// Two policies are equal if they are the same component, wherever each was loaded from.
impl PartialEq for Policy {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Policy {}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.name(), self.version(), self.digest)
    }
}
