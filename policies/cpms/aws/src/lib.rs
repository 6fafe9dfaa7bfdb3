//! What a ControlPlaneMachineSet will do on AWS.

mod checks;
mod fields;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Origin, Platform, Provider, ProviderContext, ProviderError,
    release::{self, OperatorRelease},
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

const ZONE: &str = "/placement/availabilityZone";

/// The ways to name a subnet, as a `type` and the field that goes with it, in the operator's order of preference.
const SUBNET_FORMS: [(&str, &str); 3] = [("ID", "/subnet/id"), ("Filters", "/subnet/filters"), ("ARN", "/subnet/arn")];

#[derive(Default)]
struct Aws;

impl Provider for Aws {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "AWS",
            kind: "AWSMachineProviderConfig",
            fields: fields::CONFIG,
            domain_fields: fields::DOMAIN,
            checks: checks::CHECKS,
            decoded_since: release::FIRST,
            domains_since: release::FIRST,
            generated_since: release::FIRST,
            reads_infrastructure: false,
            reads_machine_sets: true,
        }
    }

    fn extract_domain(&self, config: &Value, _: &ProviderContext) -> Result<Value, ProviderError> {
        let mut domain = json!({});
        domain.put(ZONE, config.at(ZONE).clone());
        if let Some((form, path)) = SUBNET_FORMS.into_iter().find(|(_, path)| config.has(path)) {
            domain.put("/subnet/type", form.into());
            domain.put(path, config.at(path).clone());
        }
        Ok(domain)
    }

    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        let mut placed = json!({});
        placed.put(ZONE, domain.at(ZONE).clone());
        if let Some((_, path)) = subnet_form(domain) {
            placed.put(path, domain.at(path).clone());
        }
        for path in [ZONE, "/subnet"] {
            if domain.has(path) || !context.release.has(release::PARTIAL_DOMAINS) {
                desired.set(path, placed.at(path).clone(), Origin::Domain);
            }
        }
        Ok(())
    }

    fn domain_sort_key(&self, domain: &Value) -> String {
        let mut parts = Vec::new();
        if domain.has(ZONE) {
            parts.push(format!("AvailabilityZone:{}", domain.text(ZONE)));
        }
        if let Some((form, path)) = subnet_form(domain) {
            let value = match domain.at(path) {
                Value::Array(filters) => {
                    format!("&[{}]", filters.iter().map(format_filter).collect::<Vec<_>>().join(" "))
                }
                _ => domain.text(path).into(),
            };
            parts.push(format!("Subnet:{{Type:{form}, Value:{value}}}"));
        }
        parts.join(", ")
    }

    fn generate(
        &self,
        template: &mut Value,
        domains: Vec<Value>,
        _: &[Value],
        _: &ProviderContext,
    ) -> Option<GeneratedDomains> {
        template.unset("/subnet");
        template.unset(ZONE);
        Some(GeneratedDomains::Listed(domains))
    }

    fn strip_on_compare(
        &self,
        left: &mut Value,
        right: &mut Value,
        release: &OperatorRelease,
    ) -> Result<(), FieldError> {
        if release.has(release::IMAGES_IGNORED) {
            left.unset("/ami");
            right.unset("/ami");
        }
        Ok(())
    }

    fn apply_defaults(
        &self,
        desired: &mut DesiredConfig,
        actual: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        desired.default_secrets("aws-cloud-credentials", false);
        if context.release.has(release::AWS_SECRET_NAME_DEFAULTED) {
            desired.default_to("/userDataSecret/name", "worker-user-data");
        }
        desired.default_by_architecture("/instanceType", ["m5.large", "m6g.large"], actual);
        if !desired.config().has("/placement/region") {
            desired.default_to("/placement/region", context.infrastructure_status("/platformStatus/aws/region")?);
        }
        Ok(())
    }

    fn validate_domain(&self, domain: &Value) -> Result<(), &'static str> {
        if !domain.has(ZONE) && !domain.has("/subnet") {
            return Err("a failure domain needs a zone or a subnet");
        }
        let agrees_with_type = |(form, path): &(&str, &str)| domain.has(path) == (domain.text("/subnet/type") == *form);
        if domain.has("/subnet") && (subnet_form(domain).is_none() || !SUBNET_FORMS.iter().all(agrees_with_type)) {
            return Err("a subnet must have exactly the field that its `type` names");
        }
        Ok(())
    }

    fn difference_note(&self, path: &str, _: &Origin, _: &OperatorRelease) -> Option<String> {
        path.starts_with("/ami").then(|| format!("from {} the operator ignores `ami`", release::IMAGES_IGNORED))
    }
}

fn subnet_form(domain: &Value) -> Option<(&'static str, &'static str)> {
    SUBNET_FORMS.into_iter().find(|(form, _)| domain.text("/subnet/type") == *form)
}

/// A subnet filter as Go prints it.
fn format_filter(filter: &Value) -> String {
    let values: Vec<_> = filter.items("/values").iter().filter_map(Value::as_str).collect();
    format!("{{Name:{} Values:[{}]}}", filter.text("/name"), values.join(" "))
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Aws>("cpms-aws", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
