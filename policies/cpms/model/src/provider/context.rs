//! What a provider may ask about the cluster.

use openshift::words;
use serde_json::Value;

use super::error::ProviderError;
use crate::{
    json::Json,
    kinds::{Editable, Infrastructure},
    masked::is_mask,
    release::OperatorRelease,
};

/// The cluster's release and Infrastructure.
#[derive(Clone, Debug)]
pub struct ProviderContext {
    /// The release to predict.
    pub release: OperatorRelease,
    /// Infrastructure, or why it is unavailable.
    pub(crate) infrastructure: Result<Editable<Infrastructure>, String>,
}

impl ProviderContext {
    /// Infrastructure. Without it the verdict is undecided, so ask only when it matters.
    pub fn infrastructure(&self) -> Result<&Value, ProviderError> {
        match &self.infrastructure {
            Ok(infrastructure) => Ok(infrastructure),
            Err(reason) => Err(ProviderError::Undecided(reason.clone())),
        }
    }

    /// A string in Infrastructure's status, which a manifest may lack.
    pub fn infrastructure_status(&self, path: &str) -> Result<&str, ProviderError> {
        let problem = match self.infrastructure()?.at("/status").text(path) {
            "" => format!("Infrastructure has no `status.{}`", words::field(path)),
            text if is_mask(text) => format!("`status.{}` of Infrastructure is masked or elided", words::field(path)),
            text => return Ok(text),
        };
        let command = Infrastructure::GET_COMMAND;
        Err(ProviderError::Undecided(format!("{problem}: add the unedited output of `{command}`")))
    }

    /// The name from which the installer derives those of the cluster's resources.
    pub fn cluster_id(&self) -> Result<&str, ProviderError> {
        self.infrastructure_status("/infrastructureName")
    }

    /// Whether the cluster runs on this platform. It is assumed to if Infrastructure does not say.
    pub(crate) fn runs_on(&self, platform: &str) -> bool {
        self.infrastructure_status("/platformStatus/type").ok().is_none_or(|name| name == platform)
    }

    pub(crate) fn infrastructure_is_proposal(&self) -> bool {
        self.infrastructure.as_ref().is_ok_and(|infrastructure| infrastructure.is_proposal)
    }
}
