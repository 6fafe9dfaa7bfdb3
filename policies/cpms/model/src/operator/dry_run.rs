//! The config that a new Machine would get. The operator finds it by creating a Machine in a dry run.

use serde_json::Value;

use super::domain::FailureDomain;
use crate::{
    cluster::Cluster,
    config::{DesiredConfig, Origin},
    kinds::paths::CONFIG,
    provider::{FieldError, ProviderError},
};

impl Cluster<'_> {
    /// The template's config, placed in a failure domain.
    pub fn inject(&self, template: &Value, domain: Option<&FailureDomain>) -> Result<DesiredConfig, ProviderError> {
        let mut desired = DesiredConfig::new(template.clone());
        if let (Some(provider), Some(domain)) = (self.provider, domain) {
            provider.inject_domain(&mut desired, &domain.entry, &self.context)?;
        }
        Ok(desired)
    }

    /// Sends a config through the Machine API's webhooks. `actual` is the config that it will be compared with.
    pub fn dry_run(&self, mut desired: DesiredConfig, actual: &Value) -> Result<DesiredConfig, ProviderError> {
        let Some(provider) = self.provider else { return Ok(desired) };
        desired.config = self.round_trip(&desired.config)?;
        if self.context.runs_on(provider.platform().name) {
            provider.apply_defaults(&mut desired, actual, &self.context)?;
            desired.config = self.round_trip(&desired.config)?;
            provider.validate(&desired.config).map_err(|error| refusal(error, &desired))?;
        }
        Ok(desired)
    }
}

/// Points the advice at the object that supplies the refused field.
fn refusal(error: FieldError, desired: &DesiredConfig) -> FieldError {
    let help = match desired.origin(error.path.strip_prefix(CONFIG).unwrap_or_default()) {
        Origin::Domain => "correct the failure domain, which supplies the field",
        Origin::Infrastructure(_) => "correct the failure domain in Infrastructure, which supplies the field",
        Origin::Template | Origin::Default => "correct the field in the template",
    };
    FieldError { cause: format!("the Machine API refuses the config: {}", error.cause), help, ..error }
}
