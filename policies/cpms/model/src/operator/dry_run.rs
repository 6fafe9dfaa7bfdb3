//! The config that a new Machine would get. The operator finds it by creating a Machine in a dry run.

use serde_json::Value;

use super::domain::FailureDomain;
use crate::{
    cluster::Cluster,
    config::{
        DesiredConfig, Origin,
        checks::{Violation, first_violation},
    },
    kinds::paths::{ROLE_LABEL, TYPE_LABEL},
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

    /// Sends a config through the Machine API's webhooks, in a Machine with these `labels`. `actual` is the config that
    /// it will be compared with.
    pub fn dry_run(
        &self,
        mut desired: DesiredConfig,
        actual: &Value,
        labels: &Value,
    ) -> Result<DesiredConfig, ProviderError> {
        let Some(provider) = self.provider else { return Ok(desired) };
        desired.config = self.round_trip(&desired.config)?;
        let platform = provider.platform();
        if !self.context.runs_on(platform.name) {
            return Ok(desired);
        }
        provider.apply_defaults(&mut desired, actual, &self.context)?;
        desired.config = self.round_trip(&desired.config)?;
        let is_control_plane =
            [ROLE_LABEL, TYPE_LABEL].iter().any(|key| labels.get(key).is_some_and(|value| value == "master"));
        match first_violation(platform.checks, &desired.config, self.release(), is_control_plane) {
            Some(violation) => Err(refusal(&violation, &desired).into()),
            None => Ok(desired),
        }
    }
}

/// Points the advice at the object that supplies the refused field.
fn refusal(violation: &Violation, desired: &DesiredConfig) -> FieldError {
    let help = match desired.origin(&violation.path) {
        Origin::Domain => "correct the failure domain, which supplies the field",
        Origin::Infrastructure(_) => "correct the failure domain in Infrastructure, which supplies the field",
        Origin::Template | Origin::Default => "correct the field in the template",
    };
    let cause = format!("the Machine API refuses the config: {}", violation.message);
    FieldError::in_config(&violation.path, cause).help(help)
}
