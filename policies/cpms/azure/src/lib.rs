//! What a ControlPlaneMachineSet will do on Azure.

mod checks;
mod fields;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Origin, Platform, Provider, ProviderContext, ProviderError,
    release::{self, OperatorRelease},
    require,
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

/// A failure domain's fields: the path, which is the same in a config, and the name that the operator prints.
const PLACEMENT: [(&str, &str); 2] = [("/zone", "Zone"), ("/subnet", "Subnet")];

#[derive(Default)]
struct Azure;

impl Provider for Azure {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "Azure",
            kind: "AzureMachineProviderSpec",
            fields: fields::CONFIG,
            domain_fields: fields::DOMAIN,
            checks: checks::CHECKS,
            decoded_since: release::FIRST,
            domains_since: release::FIRST,
            generated_since: release::AZURE_AND_GCP_GENERATOR,
            reads_infrastructure: false,
            reads_machine_sets: false,
        }
    }

    fn extract_domain(&self, config: &Value, _: &ProviderContext) -> Result<Value, ProviderError> {
        Ok(json!({"zone": config.at("/zone"), "subnet": config.at("/subnet")}))
    }

    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        _: &ProviderContext,
    ) -> Result<(), ProviderError> {
        for (path, _) in &PLACEMENT {
            desired.inject(path, domain.at(path));
        }
        Ok(())
    }

    fn domain_sort_key(&self, domain: &Value) -> String {
        let parts = PLACEMENT.iter().filter(|(path, _)| domain.has(path));
        parts.map(|(path, name)| format!("{name}:{}", domain.text(path))).collect::<Vec<_>>().join(", ")
    }

    fn generate(
        &self,
        template: &mut Value,
        mut domains: Vec<Value>,
        _: &[Value],
        context: &ProviderContext,
    ) -> Option<GeneratedDomains> {
        if !context.release.has(release::PARTIAL_DOMAINS) {
            template.unset("/zone");
            return Some(GeneratedDomains::Listed(domains));
        }
        // What all Machines share stays in the template, and what varies goes to the failure domains.
        for (path, _) in PLACEMENT {
            if domains.iter().all(|domain| domain.at(path) == template.at(path)) {
                for domain in &mut domains {
                    domain.unset(path);
                }
            } else {
                template.unset(path);
            }
        }
        Some(if domains.len() > 1 { GeneratedDomains::Listed(domains) } else { GeneratedDomains::Blank })
    }

    fn strip_on_compare(
        &self,
        left: &mut Value,
        right: &mut Value,
        release: &OperatorRelease,
    ) -> Result<(), FieldError> {
        if release.has(release::IMAGES_IGNORED) {
            left.unset("/image");
            right.unset("/image");
        }
        Ok(())
    }

    fn apply_defaults(
        &self,
        desired: &mut DesiredConfig,
        actual: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        desired.default_secrets("azure-cloud-credentials", true);
        desired.default_to("/credentialsSecret/namespace", "openshift-machine-api");
        desired.default_by_architecture("/vmSize", ["Standard_D4s_V3", "Standard_D4ps_V5"], actual);
        if !desired.config().has("/vnet") && !desired.config().has("/subnet") {
            desired.default_to("/vnet", format!("{}-vnet", context.cluster_id()?));
            desired.default_to("/subnet", format!("{}-worker-subnet", context.cluster_id()?));
        }
        if !desired.config().has("/image") && !context.release.has(release::IMAGES_IGNORED) {
            let amd64 = default_image("", context)?;
            let arm64 = default_image("-gen2", context)?;
            desired.default_by_architecture("/image/resourceID", [&amd64, &arm64], actual);
        }
        Ok(())
    }

    fn validate_template(
        &self,
        template: &Value,
        _: &[Value],
        _: &ProviderContext,
    ) -> Result<Vec<FieldError>, ProviderError> {
        let path = "/internalLoadBalancer";
        Ok(Vec::from_iter(require(template.has(path), path, "is required for the control plane").err()))
    }

    fn validate_domain(&self, domain: &Value) -> Result<(), &'static str> {
        if domain.has("/zone") { Ok(()) } else { Err("a failure domain needs a `zone`") }
    }

    fn is_equivalent(&self, path: &str, left: &str, right: &str) -> bool {
        ["/vmSize", "/location"].contains(&path) && left.eq_ignore_ascii_case(right)
    }

    fn difference_note(&self, path: &str, _: &Origin, _: &OperatorRelease) -> Option<String> {
        path.starts_with("/image").then(|| format!("from {} the operator ignores `image`", release::IMAGES_IGNORED))
    }
}

/// The image in the gallery that the installer creates.
fn default_image(name_suffix: &str, context: &ProviderContext) -> Result<String, ProviderError> {
    let id = context.cluster_id()?;
    let group = match context.infrastructure()?.text("/status/platformStatus/azure/resourceGroupName") {
        name if !name.is_empty() && context.release.has(release::AZURE_IMAGE_IN_CLUSTER_GROUP) => name.into(),
        _ => format!("{id}-rg"),
    };
    let gallery =
        format!("/resourceGroups/{group}/providers/Microsoft.Compute/galleries/gallery_{}", id.replace('-', "_"));
    Ok(format!("{gallery}/images/{id}{name_suffix}/versions/latest"))
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Azure>("cpms-azure", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
