//! What a ControlPlaneMachineSet will do on Nutanix.

mod checks;
mod fields;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Origin, Platform, Provider, ProviderContext, ProviderError,
    release, schema,
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

const PLATFORM_SPEC: &str = "/spec/platformSpec/nutanix";

/// Infrastructure and a config spell an identifier's `type` differently.
const TO_CONFIG_TYPES: [(&str, &str); 2] = [("UUID", "uuid"), ("Name", "name")];
const TO_INFRASTRUCTURE_TYPES: [(&str, &str); 2] = [("uuid", "UUID"), ("name", "Name")];

#[derive(Default)]
struct Nutanix;

impl Provider for Nutanix {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "Nutanix",
            kind: "NutanixMachineProviderConfig",
            fields: fields::CONFIG,
            domain_fields: schema::NAME,
            checks: checks::CHECKS,
            decoded_since: release::NUTANIX_AND_OPENSTACK,
            domains_since: release::NUTANIX_DOMAINS,
            generated_since: release::NUTANIX_AND_OPENSTACK,
            reads_infrastructure: true,
            reads_machine_sets: false,
        }
    }

    fn extract_domain(&self, config: &Value, context: &ProviderContext) -> Result<Value, ProviderError> {
        let name = config.text("/failureDomain/name");
        if name.is_empty() {
            return Ok(json!({}));
        }
        if !context.infrastructure()?.has(PLATFORM_SPEC) {
            let cause = "naming a `failureDomain` crashes it while Infrastructure has no `platformSpec.nutanix`";
            let error = FieldError::in_config("/failureDomain", cause);
            return Err(error.help("define the failure domain in Infrastructure").into());
        }
        Ok(if definition(name, context)?.is_some() { json!({"name": name}) } else { json!({}) })
    }

    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        let name = domain.text("/name");
        if name.is_empty() {
            return Ok(());
        }
        let (path, defined) = definition(name, context)?.ok_or_else(|| FieldError::undefined_domain(name))?;
        let subnets: Value =
            defined.items("/subnets").iter().map(|subnet| convert_identifier(subnet, TO_CONFIG_TYPES)).collect();
        desired.set("/failureDomain", json!({"name": name}), Origin::Domain);
        desired.set(
            "/cluster",
            convert_identifier(defined.at("/cluster"), TO_CONFIG_TYPES),
            Origin::Infrastructure(format!("{path}/cluster")),
        );
        desired.set("/subnets", subnets, Origin::Infrastructure(format!("{path}/subnets")));
        Ok(())
    }

    fn domain_sort_key(&self, domain: &Value) -> String {
        format!("Name:{}", domain.text("/name"))
    }

    fn generate(
        &self,
        template: &mut Value,
        mut domains: Vec<Value>,
        _: &[Value],
        context: &ProviderContext,
    ) -> Option<GeneratedDomains> {
        if context.release.has(release::NUTANIX_DOMAINS) && !context.infrastructure().ok()?.has(PLATFORM_SPEC) {
            return None;
        }
        domains.retain(|domain| domain.has("/name"));
        if domains.is_empty() {
            return Some(GeneratedDomains::Blank);
        }
        template.unset("/cluster");
        template.unset("/failureDomain");
        template.put("/subnets", json!([]));
        Some(GeneratedDomains::Listed(domains))
    }

    fn apply_defaults(&self, desired: &mut DesiredConfig, _: &Value, _: &ProviderContext) -> Result<(), ProviderError> {
        desired.default_secrets("nutanix-credentials", false);
        Ok(())
    }

    fn validate_template(
        &self,
        _: &Value,
        domains: &[Value],
        context: &ProviderContext,
    ) -> Result<Vec<FieldError>, ProviderError> {
        let mut errors = Vec::new();
        for name in domains.iter().map(|domain| domain.text("/name")) {
            if definition(name, context)?.is_none() {
                errors.push(FieldError::undefined_domain(name));
            }
        }
        Ok(errors)
    }

    fn infrastructure_value(&self, infrastructure_path: &str, actual: &Value) -> Option<Value> {
        Some(if infrastructure_path.ends_with("/cluster") {
            convert_identifier(actual.at("/cluster"), TO_INFRASTRUCTURE_TYPES)
        } else {
            actual.items("/subnets").iter().map(|subnet| convert_identifier(subnet, TO_INFRASTRUCTURE_TYPES)).collect()
        })
    }
}

/// The path and the value of a failure domain's entry in Infrastructure.
fn definition<'s>(name: &str, context: &'s ProviderContext) -> Result<Option<(String, &'s Value)>, ProviderError> {
    let path = format!("{PLATFORM_SPEC}/failureDomains");
    let mut entries = context.infrastructure()?.items(&path).iter().enumerate();
    Ok(entries.find(|(_, entry)| entry.text("/name") == name).map(|(index, entry)| (format!("{path}/{index}"), entry)))
}

fn convert_identifier(identifier: &Value, types: [(&str, &str); 2]) -> Value {
    let (_, new) = types.into_iter().find(|(old, _)| identifier.text("/type") == *old).unwrap_or_default();
    let mut converted = json!({"type": new});
    for path in ["/uuid", "/name"] {
        converted.put(path, identifier.at(path).clone());
    }
    converted
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Nutanix>("cpms-nutanix", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
