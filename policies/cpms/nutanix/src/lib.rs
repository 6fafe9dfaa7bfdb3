//! What a ControlPlaneMachineSet will do on Nutanix.

mod fields;

use cpms_model::{
    Draft, Fault, Halt, Json, Listing, Origin, Platform, Provider, Site, release, require, require_secrets, schema,
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

const PLATFORM_SPEC: &str = "/spec/platformSpec/nutanix";

/// An identifier's `type`, as Infrastructure and as a config spell it.
const TYPES: [(&str, &str); 2] = [("UUID", "uuid"), ("Name", "name")];

#[derive(Default)]
struct Nutanix;

impl Provider for Nutanix {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "Nutanix",
            kind: "NutanixMachineProviderConfig",
            fields: fields::CONFIG,
            domain_fields: schema::NAME,
            decoded_since: release::NUTANIX_AND_OPENSTACK,
            domains_since: release::NUTANIX_DOMAINS,
            generated_since: release::NUTANIX_AND_OPENSTACK,
            reads_infrastructure: true,
            reads_machine_sets: false,
        }
    }

    fn extract(&self, config: &Value, site: &Site) -> Result<Value, Halt> {
        let name = config.text("/failureDomain/name");
        if !name.is_empty() && !site.infrastructure()?.has(PLATFORM_SPEC) {
            let cause = "naming a `failureDomain` crashes it while Infrastructure has no `platformSpec.nutanix`";
            return Err(Fault::in_config("/failureDomain", cause)
                .help("define the failure domain in Infrastructure")
                .into());
        }
        Ok(if !name.is_empty() && definition(name, site)?.is_some() { json!({"name": name}) } else { json!({}) })
    }

    fn inject(&self, draft: &mut Draft, domain: &Value, site: &Site) -> Result<(), Halt> {
        let name = domain.text("/name");
        if name.is_empty() {
            return Ok(());
        }
        let (path, defined) = definition(name, site)?.ok_or_else(|| Fault::undefined_domain(name))?;
        let subnets: Value = defined.items("/subnets").iter().map(|subnet| respell(subnet, TYPES)).collect();
        draft.set("/failureDomain", json!({"name": name}), Origin::Domain);
        draft.set(
            "/cluster",
            respell(defined.at("/cluster"), TYPES),
            Origin::Infrastructure(format!("{path}/cluster")),
        );
        draft.set("/subnets", subnets, Origin::Infrastructure(format!("{path}/subnets")));
        Ok(())
    }

    fn spell(&self, domain: &Value) -> String {
        format!("Name:{}", domain.text("/name"))
    }

    fn generate(&self, template: &mut Value, mut domains: Vec<Value>, _: &[Value], site: &Site) -> Option<Listing> {
        if site.release.has(release::NUTANIX_DOMAINS) && !site.infrastructure().ok()?.has(PLATFORM_SPEC) {
            return None;
        }
        domains.retain(|domain| domain.has("/name"));
        if domains.is_empty() {
            return Some(Listing::Blank);
        }
        template.unset("/cluster");
        template.unset("/failureDomain");
        template.put("/subnets", json!([]));
        Some(Listing::Of(domains))
    }

    fn fill_defaults(&self, draft: &mut Draft, _: &Value, _: &Site) -> Result<(), Halt> {
        draft.fill_secrets("nutanix-credentials", false);
        Ok(())
    }

    fn validate(&self, config: &Value) -> Result<(), Fault> {
        require_secrets(config)?;
        let subnets = config.items("/subnets");
        require(!subnets.is_empty(), "/subnets", "needs at least one subnet")?;
        let subnets = (0..subnets.len()).map(|index| format!("/subnets/{index}"));
        for path in ["/cluster".into(), "/image".into()].into_iter().chain(subnets) {
            let form = config.at(&path).text("/type");
            let holds = ["uuid", "name"].contains(&form) && !config.text(&format!("{path}/{form}")).is_empty();
            require(holds, &path, "needs the type `uuid` or `name`, and that field")?;
        }
        Ok(())
    }

    fn objections(&self, _: &Value, domains: &[Value], site: &Site) -> Result<Vec<Fault>, Halt> {
        let mut faults = Vec::new();
        for name in domains.iter().map(|domain| domain.text("/name")) {
            faults.extend(definition(name, site)?.is_none().then(|| Fault::undefined_domain(name)));
        }
        Ok(faults)
    }

    fn adopt(&self, infrastructure_path: &str, machine: &Value) -> Option<Value> {
        let back = TYPES.map(|(infrastructure, config)| (config, infrastructure));
        Some(if infrastructure_path.ends_with("/cluster") {
            respell(machine.at("/cluster"), back)
        } else {
            machine.items("/subnets").iter().map(|subnet| respell(subnet, back)).collect()
        })
    }
}

/// A failure domain's entry in Infrastructure, and its path.
fn definition<'s>(name: &str, site: &'s Site) -> Result<Option<(String, &'s Value)>, Halt> {
    let path = format!("{PLATFORM_SPEC}/failureDomains");
    let mut entries = site.infrastructure()?.items(&path).iter().enumerate();
    Ok(entries.find(|(_, entry)| entry.text("/name") == name).map(|(index, entry)| (format!("{path}/{index}"), entry)))
}

fn respell(identifier: &Value, types: [(&str, &str); 2]) -> Value {
    let (_, new) = types.into_iter().find(|(old, _)| identifier.text("/type") == *old).unwrap_or_default();
    let mut respelled = json!({"type": new});
    for path in ["/uuid", "/name"] {
        respelled.put(path, identifier.at(path).clone());
    }
    respelled
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<Nutanix>("cpms-nutanix", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
