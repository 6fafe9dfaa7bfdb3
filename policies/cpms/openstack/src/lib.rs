//! What a ControlPlaneMachineSet will do on OpenStack.

mod fields;

use cpms_model::{Draft, Fault, Halt, Json, Listing, Platform, Provider, Site, release, require, words};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

// A failure domain's fields, which a config calls the same.
const ZONE: &str = "/availabilityZone";
const VOLUME_ZONE: &str = "/rootVolume/availabilityZone";
const VOLUME_TYPE: &str = "/rootVolume/volumeType";

#[derive(Default)]
struct OpenStack;

impl Provider for OpenStack {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "OpenStack",
            kind: "OpenstackProviderSpec",
            fields: fields::CONFIG,
            domain_fields: fields::DOMAIN,
            decoded_since: release::NUTANIX_AND_OPENSTACK,
            domains_since: release::NUTANIX_AND_OPENSTACK,
            generated_since: release::NUTANIX_AND_OPENSTACK,
            reads_infrastructure: false,
            reads_machine_sets: true,
        }
    }

    fn extract(&self, config: &Value, _: &Site) -> Result<Value, Halt> {
        let mut domain = json!({});
        for path in [ZONE, VOLUME_ZONE, VOLUME_TYPE] {
            domain.put(path, config.at(path).clone());
        }
        Ok(domain)
    }

    fn inject(&self, draft: &mut Draft, domain: &Value, _: &Site) -> Result<(), Halt> {
        draft.inject(ZONE, domain.at(ZONE));
        if draft.config().has("/rootVolume") {
            draft.inject(VOLUME_ZONE, domain.at(VOLUME_ZONE));
            draft.inject(VOLUME_TYPE, domain.at(VOLUME_TYPE));
        }
        Ok(())
    }

    fn spell(&self, domain: &Value) -> String {
        let part = |name, path| domain.has(path).then(|| format!("{name}:{}", domain.text(path)));
        let join = |parts: [Option<String>; 2]| parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let volume = join([part("AvailabilityZone", VOLUME_ZONE), part("VolumeType", VOLUME_TYPE)]);
        join([part("AvailabilityZone", ZONE), domain.has("/rootVolume").then(|| format!("RootVolume:{{{volume}}}"))])
    }

    fn generate(&self, template: &mut Value, domains: Vec<Value>, configs: &[Value], _: &Site) -> Option<Listing> {
        if configs.iter().any(|config| config.at("/serverGroupName") != template.at("/serverGroupName")) {
            return None;
        }
        if domains.contains(&json!({})) {
            return (domains.len() == 1).then_some(Listing::Absent);
        }
        [ZONE, VOLUME_ZONE, VOLUME_TYPE].iter().for_each(|path| template.unset(path));
        Some(Listing::Of(domains))
    }

    fn objections(&self, template: &Value, _: &[Value], _: &Site) -> Result<Vec<Fault>, Halt> {
        let check = |(index, device): (usize, &Value)| {
            let holds = device.text("/name") != "etcd" || device.number("/sizeGiB") >= 10;
            require(holds, &format!("/additionalBlockDevices/{index}/sizeGiB"), "must be at least 10 for etcd").err()
        };
        Ok(template.items("/additionalBlockDevices").iter().enumerate().filter_map(check).collect())
    }

    fn flaw(&self, domain: &Value) -> Option<&'static str> {
        match [ZONE, "/rootVolume", VOLUME_ZONE, VOLUME_TYPE].map(|path| domain.has(path)) {
            [false, false, ..] => Some("a failure domain needs a zone or a root volume"),
            [_, true, _, false] => Some("a failure domain's `rootVolume` needs a `volumeType`"),
            [true, true, false, _] => Some("a failure domain with a zone needs one for its `rootVolume` too"),
            _ => None,
        }
    }

    /// The operator injects every domain into one shared root volume, where a value outlives its Machine's turn.
    fn doubt(&self, template: &Value, domains: &[&Value]) -> Option<String> {
        let leaks = |path: &&str| {
            let set_by = domains.iter().filter(|domain| domain.has(path)).count();
            template.has("/rootVolume") && (1..domains.len()).contains(&set_by)
        };
        let field = words::field([VOLUME_ZONE, VOLUME_TYPE].into_iter().find(leaks)?);
        Some(format!(
            "only some failure domains set `{field}`, and the operator carries it over to the others in whatever order \
             it lists the Machines: set it in every failure domain"
        ))
    }
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<OpenStack>("cpms-openstack", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
