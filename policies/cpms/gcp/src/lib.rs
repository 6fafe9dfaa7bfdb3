//! What a ControlPlaneMachineSet will do on GCP.

mod fields;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Origin, Platform, Provider, ProviderContext, ProviderError,
    release::{self, Release},
    require, require_secrets,
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

#[derive(Default)]
struct Gcp;

impl Provider for Gcp {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "GCP",
            kind: "GCPMachineProviderSpec",
            fields: fields::CONFIG,
            domain_fields: fields::DOMAIN,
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

    fn strip_on_compare(&self, left: &mut Value, right: &mut Value, release: &Release) {
        if release.has(release::IMAGES_IGNORED) {
            for config in [left, right] {
                for disk in disk_paths(config) {
                    config.unset(&format!("{disk}/image"));
                }
            }
        }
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
        for path in disk_paths(desired.config()) {
            desired.default_to(&format!("{path}/type"), "pd-standard");
            let disk = desired.config().at(&path);
            if disk.has("/boot") && !disk.has("/image") && !context.release.has(release::IMAGES_IGNORED) {
                return Err(ProviderError::default_image());
            }
        }
        Ok(())
    }

    fn validate(&self, config: &Value) -> Result<(), FieldError> {
        require_secrets(config)?;
        require(config.has("/region"), "/region", "is required")?;
        require(config.text("/zone").starts_with(config.text("/region")), "/zone", "must be in the config's region")?;
        for size in disk_paths(config).map(|disk| format!("{disk}/sizeGb")) {
            require(
                !config.has(&size) || (16..=65536).contains(&config.number(&size)),
                &size,
                "must be from 16 to 65536",
            )?;
        }
        for (path, allowed) in
            [("/onHostMaintenance", ["Migrate", "Terminate"]), ("/restartPolicy", ["Always", "Never"])]
        {
            let holds = !config.has(path) || allowed.contains(&config.text(path));
            require(holds, path, &format!("must be {}", allowed.join(" or ")))?;
        }
        require(config.items("/serviceAccounts").len() <= 1, "/serviceAccounts", "may hold only one account")
    }

    fn validate_domain(&self, domain: &Value) -> Result<(), &'static str> {
        if domain.has("/zone") { Ok(()) } else { Err("a failure domain needs a `zone`") }
    }

    fn difference_note(&self, path: &str, _: &Origin, _: &Release) -> Option<String> {
        let is_image = path.starts_with("/disks/") && path.ends_with("/image");
        is_image.then(|| format!("from {} the operator ignores the disks' images", release::IMAGES_IGNORED))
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
