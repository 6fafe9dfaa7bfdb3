//! The trait that each platform implements.

use serde_json::Value;

use super::{
    context::ProviderContext,
    error::{FieldError, ProviderError},
};
use crate::{
    config::{DesiredConfig, Origin, checks::Check, schema::Fields},
    release::{Change, OperatorRelease},
};

/// A platform's names and tables.
#[derive(Debug)]
pub struct Platform {
    /// As in `failureDomains.platform`.
    pub name: &'static str,
    /// The `kind` of its configs.
    pub kind: &'static str,
    /// The fields of its configs.
    pub fields: Fields,
    /// The fields of one entry in `failureDomains`.
    pub domain_fields: Fields,
    /// What the Machine API's webhook requires of a defaulted config.
    pub checks: &'static [Check],
    /// Earlier operators compare its configs byte by byte.
    pub decoded_since: Change,
    /// Earlier operators fail on a set that lists failure domains.
    pub domains_since: Change,
    /// Earlier generators do not run on the platform.
    pub generated_since: Change,
    /// Whether its failure domains are names of entries in Infrastructure.
    pub reads_infrastructure: bool,
    /// Whether older generators add the failure domains of MachineSets.
    pub reads_machine_sets: bool,
}

/// The operator's behaviour on one platform.
///
/// Configs and failure domains arrive decoded, so a blank value is absent. Whatever a provider returns is decoded
/// again, so it may write blanks.
pub trait Provider {
    /// The platform's names and tables.
    fn platform(&self) -> &'static Platform;

    /// The failure domain that a config lies in, as an entry of `failureDomains`.
    fn extract_domain(&self, config: &Value, context: &ProviderContext) -> Result<Value, ProviderError>;

    /// Places a config in a failure domain.
    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError>;

    /// How the operator prints a non-empty failure domain, without the platform's prefix. It sorts domains by this.
    fn domain_sort_key(&self, domain: &Value) -> String;

    /// Turns the newest Machine's config into the generator's template, and returns the failure domains to list.
    /// `domains` are those of `configs`, distinct and sorted. `None` if the generator fails.
    fn generate(
        &self,
        template: &mut Value,
        domains: Vec<Value>,
        configs: &[Value],
        context: &ProviderContext,
    ) -> Option<GeneratedDomains>;

    /// Removes the fields that the operator drops while it parses a config.
    fn strip_on_parse(&self, _config: &mut Value, _release: &OperatorRelease) {}

    /// Removes the fields that the operator leaves out when it compares two configs.
    fn strip_on_compare(
        &self,
        _left: &mut Value,
        _right: &mut Value,
        _release: &OperatorRelease,
    ) -> Result<(), FieldError> {
        Ok(())
    }

    /// Adds the defaults of the Machine API's webhook. `actual` is the config of the Machine to be compared.
    fn apply_defaults(
        &self,
        _desired: &mut DesiredConfig,
        _actual: &Value,
        _context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        Ok(())
    }

    /// The checks of the operator's webhook on a template.
    fn validate_template(
        &self,
        _template: &Value,
        _domains: &[Value],
        _context: &ProviderContext,
    ) -> Result<Vec<FieldError>, ProviderError> {
        Ok(Vec::new())
    }

    /// The checks of the CRD on one entry of `failureDomains`.
    fn validate_domain(&self, _domain: &Value) -> Result<(), &'static str> {
        Ok(())
    }

    /// The fields that the operator shares between the template and each copy of it, so that an injected value stays
    /// for the next Machine.
    fn shared_fields(&self, _template: &Value, _release: &OperatorRelease) -> Vec<String> {
        Vec::new()
    }

    /// Whether two different strings in this field name the same thing.
    fn is_equivalent(&self, _path: &str, _left: &str, _right: &str) -> bool {
        false
    }

    /// The value that this field of Infrastructure needs for injection to reproduce a Machine's config.
    fn infrastructure_value(&self, _infrastructure_path: &str, _actual: &Value) -> Option<Value> {
        None
    }

    /// A note for a finding about a difference in this field.
    fn difference_note(&self, _path: &str, _origin: &Origin, _release: &OperatorRelease) -> Option<String> {
        None
    }
}

/// The `failureDomains` that the generator writes.
#[derive(Debug)]
pub enum GeneratedDomains {
    /// No such field.
    Absent,
    /// `{platform: ""}`.
    Blank,
    /// These entries.
    Listed(Vec<Value>),
}
