//! What a ControlPlaneMachineSet will do on OpenStack.

mod fields;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Platform, Provider, ProviderContext, ProviderError,
    release::{self, OperatorRelease},
    require,
};
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

// A failure domain's fields, which have the same paths in a config.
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
            checks: &[],
            decoded_since: release::NUTANIX_AND_OPENSTACK,
            domains_since: release::NUTANIX_AND_OPENSTACK,
            generated_since: release::NUTANIX_AND_OPENSTACK,
            reads_infrastructure: false,
            reads_machine_sets: true,
        }
    }

    fn extract_domain(&self, config: &Value, _: &ProviderContext) -> Result<Value, ProviderError> {
        let mut domain = json!({});
        for path in [ZONE, VOLUME_ZONE, VOLUME_TYPE] {
            domain.put(path, config.at(path).clone());
        }
        Ok(domain)
    }

    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        _: &ProviderContext,
    ) -> Result<(), ProviderError> {
        desired.inject(ZONE, domain.at(ZONE));
        if desired.config().has("/rootVolume") {
            desired.inject(VOLUME_ZONE, domain.at(VOLUME_ZONE));
            desired.inject(VOLUME_TYPE, domain.at(VOLUME_TYPE));
        }
        Ok(())
    }

    fn domain_sort_key(&self, domain: &Value) -> String {
        let format_fields = |fields: &[(&str, &str)]| -> Vec<String> {
            let present = fields.iter().filter(|(_, path)| domain.has(path));
            present.map(|(name, path)| format!("{name}:{}", domain.text(path))).collect()
        };
        let mut parts = format_fields(&[("AvailabilityZone", ZONE)]);
        if domain.has("/rootVolume") {
            let volume = format_fields(&[("AvailabilityZone", VOLUME_ZONE), ("VolumeType", VOLUME_TYPE)]);
            parts.push(format!("RootVolume:{{{}}}", volume.join(", ")));
        }
        parts.join(", ")
    }

    fn generate(
        &self,
        template: &mut Value,
        domains: Vec<Value>,
        configs: &[Value],
        _: &ProviderContext,
    ) -> Option<GeneratedDomains> {
        if configs.iter().any(|config| config.at("/serverGroupName") != template.at("/serverGroupName")) {
            return None;
        }
        if domains.contains(&json!({})) {
            // The generator fails on a mix of placed and unplaced Machines.
            return if domains.len() == 1 { Some(GeneratedDomains::Absent) } else { None };
        }
        for path in [ZONE, VOLUME_ZONE, VOLUME_TYPE] {
            template.unset(path);
        }
        Some(GeneratedDomains::Listed(domains))
    }

    fn validate_template(
        &self,
        template: &Value,
        _: &[Value],
        _: &ProviderContext,
    ) -> Result<Vec<FieldError>, ProviderError> {
        let mut errors = Vec::new();
        for (index, device) in template.items("/additionalBlockDevices").iter().enumerate() {
            let is_large_enough = device.text("/name") != "etcd" || device.number("/sizeGiB") >= 10;
            let path = format!("/additionalBlockDevices/{index}/sizeGiB");
            errors.extend(require(is_large_enough, &path, "must be at least 10 for etcd").err());
        }
        Ok(errors)
    }

    fn validate_domain(&self, domain: &Value) -> Result<(), &'static str> {
        if !domain.has("/rootVolume") {
            return if domain.has(ZONE) { Ok(()) } else { Err("a failure domain needs a zone or a root volume") };
        }
        if !domain.has(VOLUME_TYPE) {
            return Err("a failure domain's `rootVolume` needs a `volumeType`");
        }
        if domain.has(ZONE) && !domain.has(VOLUME_ZONE) {
            return Err("a failure domain with a zone needs one for its `rootVolume` too");
        }
        Ok(())
    }

    fn shared_fields(&self, template: &Value, _: &OperatorRelease) -> Vec<String> {
        if template.has("/rootVolume") { vec![VOLUME_ZONE.into(), VOLUME_TYPE.into()] } else { Vec::new() }
    }
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<OpenStack>("cpms-openstack", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
