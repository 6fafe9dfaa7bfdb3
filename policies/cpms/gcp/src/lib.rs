//! What a ControlPlaneMachineSet will do on GCP.

mod fields;

use cpms_model::{
    Draft, Fault, Halt, Json, Listing, Origin, Platform, Provider, Site,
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

    fn extract(&self, config: &Value, _: &Site) -> Result<Value, Halt> {
        Ok(json!({"zone": config.at("/zone")}))
    }

    fn inject(&self, draft: &mut Draft, domain: &Value, site: &Site) -> Result<(), Halt> {
        if domain.has("/zone") || !site.release.has(release::PARTIAL_DOMAINS) {
            draft.set("/zone", domain.at("/zone").clone(), Origin::Domain);
        }
        Ok(())
    }

    fn spell(&self, domain: &Value) -> String {
        format!("Zone:{}", domain.text("/zone"))
    }

    fn generate(&self, template: &mut Value, domains: Vec<Value>, _: &[Value], _: &Site) -> Option<Listing> {
        template.unset("/zone");
        Some(Listing::Of(domains))
    }

    fn ignore(&self, left: &mut Value, right: &mut Value, release: &Release) {
        if release.has(release::IMAGES_IGNORED) {
            for config in [left, right] {
                disks(config).for_each(|disk| config.unset(&format!("{disk}/image")));
            }
        }
    }

    fn fill_defaults(&self, draft: &mut Draft, machine: &Value, site: &Site) -> Result<(), Halt> {
        draft.fill_secrets("gcp-cloud-credentials", false);
        draft.fill_size("/machineType", ["n1-standard-4", "t2a-standard-4"], machine);
        if !draft.config().has("/tags") {
            draft.fill("/tags", json!([format!("{}-worker", site.cluster_id()?)]));
        }
        if !draft.config().has("/networkInterfaces") {
            let id = site.cluster_id()?;
            let interface = json!({"network": format!("{id}-network"), "subnetwork": format!("{id}-worker-subnet")});
            draft.fill("/networkInterfaces", json!([interface]));
        }
        if draft.config().has("/gpus/0") {
            draft.fill("/gpus/0/count", 1);
        }
        draft.fill("/disks", json!([{"autoDelete": true, "boot": true, "sizeGb": 128}]));
        for path in disks(draft.config()) {
            draft.fill(&format!("{path}/type"), "pd-standard");
            let disk = draft.config().at(&path);
            if disk.has("/boot") && !disk.has("/image") && !site.release.has(release::IMAGES_IGNORED) {
                return Err(Halt::default_image());
            }
        }
        Ok(())
    }

    fn validate(&self, config: &Value) -> Result<(), Fault> {
        require_secrets(config)?;
        require(config.has("/region"), "/region", "is required")?;
        require(config.text("/zone").starts_with(config.text("/region")), "/zone", "must be in the config's region")?;
        for size in disks(config).map(|disk| format!("{disk}/sizeGb")) {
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

    fn flaw(&self, domain: &Value) -> Option<&'static str> {
        (!domain.has("/zone")).then_some("a failure domain needs a `zone`")
    }

    fn remark(&self, path: &str, _: &Origin, _: &Release) -> Option<String> {
        let is_image = path.starts_with("/disks/") && path.ends_with("/image");
        is_image.then(|| format!("from {} the operator ignores the disks' images", release::IMAGES_IGNORED))
    }
}

/// The path of each disk.
fn disks(config: &Value) -> impl Iterator<Item = String> + use<> {
    (0..config.items("/disks").len()).map(|index| format!("/disks/{index}"))
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Gcp>("cpms-gcp", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
