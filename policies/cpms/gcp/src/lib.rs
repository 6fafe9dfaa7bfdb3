//! What a ControlPlaneMachineSet will do on GCP.

mod checks;
mod fields;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Origin, Platform, Provider, ProviderContext, ProviderError,
    release::{self, OperatorRelease},
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

/// The image that the Machine API gives a disk with none, on amd64 and on arm64.
const DEFAULT_IMAGES: [&str; 2] = [
    "projects/rhcos-cloud/global/images/rhcos-414-92-202307070025-0-gcp-x86-64",
    "projects/rhcos-cloud/global/images/rhcos-414-92-202307070025-0-gcp-aarch64",
];
const EARLY_DEFAULT_IMAGE: &str = "projects/rhcos-cloud/global/images/rhcos-48-83-202103221318-0-gcp-x86-64";

#[derive(Default)]
struct Gcp;

impl Provider for Gcp {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "GCP",
            kind: "GCPMachineProviderSpec",
            fields: fields::CONFIG,
            domain_fields: fields::DOMAIN,
            checks: checks::CHECKS,
            decoded_since: release::FIRST,
            domains_since: release::FIRST,
            generated_since: release::AZURE_AND_GCP_GENERATOR,
            reads_infrastructure: false,
            reads_machine_sets: true,
        }
    }

    fn extract_domain(&self, config: &Value, _: &ProviderContext) -> Result<Value, ProviderError> {
        Ok(json!({"zone": config.at("/zone")}))
    }

    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        if domain.has("/zone") || !context.release.has(release::PARTIAL_DOMAINS) {
            desired.set("/zone", domain.at("/zone").clone(), Origin::Domain);
        }
        Ok(())
    }

    fn domain_sort_key(&self, domain: &Value) -> String {
        format!("Zone:{}", domain.text("/zone"))
    }

    fn generate(
        &self,
        template: &mut Value,
        domains: Vec<Value>,
        _: &[Value],
        _: &ProviderContext,
    ) -> Option<GeneratedDomains> {
        template.unset("/zone");
        Some(GeneratedDomains::Listed(domains))
    }

    fn strip_on_compare(
        &self,
        left: &mut Value,
        right: &mut Value,
        release: &OperatorRelease,
    ) -> Result<(), FieldError> {
        if release.has(release::IMAGES_IGNORED) {
            for config in [left, right] {
                for disk in disk_paths(config) {
                    if !config.has(&disk) {
                        return Err(FieldError::in_config(&disk, "a null disk crashes it"));
                    }
                    config.unset(&format!("{disk}/image"));
                }
            }
        }
        Ok(())
    }

    fn apply_defaults(
        &self,
        desired: &mut DesiredConfig,
        actual: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        desired.default_secrets("gcp-cloud-credentials", false);
        desired.default_by_architecture("/machineType", ["n1-standard-4", "t2a-standard-4"], actual);
        if !desired.config().has("/tags") {
            desired.default_to("/tags", json!([format!("{}-worker", context.cluster_id()?)]));
        }
        if !desired.config().has("/networkInterfaces") {
            let id = context.cluster_id()?;
            let interface = json!({"network": format!("{id}-network"), "subnetwork": format!("{id}-worker-subnet")});
            desired.default_to("/networkInterfaces", json!([interface]));
        }
        if desired.config().has("/gpus/0") {
            desired.default_to("/gpus/0/count", 1);
        }
        desired.default_to("/disks", json!([{"autoDelete": true, "boot": true, "sizeGb": 128}]));
        for disk in disk_paths(desired.config()) {
            if desired.config().has(&disk) {
                desired.default_to(&format!("{disk}/type"), "pd-standard");
                default_image(desired, &format!("{disk}/image"), actual, &context.release);
            }
        }
        Ok(())
    }

    fn validate_domain(&self, domain: &Value) -> Result<(), &'static str> {
        if domain.has("/zone") { Ok(()) } else { Err("a failure domain needs a `zone`") }
    }

    fn difference_note(&self, path: &str, origin: &Origin, _: &OperatorRelease) -> Option<String> {
        if !path.starts_with("/disks/") || !path.ends_with("/image") {
            return None;
        }
        let note = format!("from {} the operator ignores the disks' images", release::IMAGES_IGNORED);
        if *origin == Origin::Default {
            return Some(format!("the Machine API gives a boot image to every disk with none, data disks too; {note}"));
        }
        Some(note)
    }
}

/// Boot disks and data disks alike get the image. Once images are not compared, it makes no difference.
fn default_image(desired: &mut DesiredConfig, path: &str, actual: &Value, release: &OperatorRelease) {
    if !release.has(release::GCP_IMAGE_BY_ARCHITECTURE) {
        desired.default_to(path, EARLY_DEFAULT_IMAGE);
    } else if !release.has(release::IMAGES_IGNORED) {
        desired.default_by_architecture(path, DEFAULT_IMAGES, actual);
    }
}

fn disk_paths(config: &Value) -> impl Iterator<Item = String> + use<> {
    (0..config.items("/disks").len()).map(|index| format!("/disks/{index}"))
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Gcp>("cpms-gcp", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
