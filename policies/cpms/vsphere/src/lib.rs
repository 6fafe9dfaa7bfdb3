//! What a ControlPlaneMachineSet will do on vSphere.

mod checks;
mod fields;
mod inventory;
mod topology;

use cpms_model::{
    DesiredConfig, FieldError, GeneratedDomains, Json, Origin, Platform, Provider, ProviderContext, ProviderError,
    release::{self, OperatorRelease},
    require, schema,
};
use openshift::words;
use plimsoll_sdk::Policy;
use serde_json::{Value, json};

use inventory::{clean, is_short_for, is_under};
use topology::{Topology, keeps_template_devices};

const DEVICES: &str = "/network/devices";

#[derive(Default)]
struct VSphere;

impl Provider for VSphere {
    fn platform(&self) -> &'static Platform {
        &Platform {
            name: "VSphere",
            kind: "VSphereMachineProviderSpec",
            fields: fields::CONFIG,
            domain_fields: schema::NAME,
            checks: checks::CHECKS,
            decoded_since: release::VSPHERE,
            domains_since: release::VSPHERE,
            generated_since: release::VSPHERE,
            reads_infrastructure: true,
            reads_machine_sets: false,
        }
    }

    fn extract_domain(&self, config: &Value, context: &ProviderContext) -> Result<Value, ProviderError> {
        let topologies = Topology::all(context)?;
        if topologies.is_empty() || context.infrastructure()?.text("/spec/platformSpec/type") != "VSphere" {
            return Ok(json!({}));
        }
        if !config.has("/workspace") {
            let error = FieldError::in_config("/workspace", "a config with no `workspace` crashes it");
            return Err(error.help("add `workspace`; in the template, `workspace: {}` will do").into());
        }
        Ok(json!({"name": topologies.iter().find(|topology| topology.contains(config)).map(Topology::name)}))
    }

    fn inject_domain(
        &self,
        desired: &mut DesiredConfig,
        domain: &Value,
        context: &ProviderContext,
    ) -> Result<(), ProviderError> {
        Topology::named(domain.text("/name"), context)?.inject(desired)
    }

    fn domain_sort_key(&self, domain: &Value) -> String {
        format!("Name:{}", domain.text("/name"))
    }

    fn generate(
        &self,
        template: &mut Value,
        mut domains: Vec<Value>,
        _: &[Value],
        _: &ProviderContext,
    ) -> Option<GeneratedDomains> {
        let pools = template.items(DEVICES).iter().map(|device| device.items("/addressesFromPools"));
        let devices: Vec<_> =
            pools.filter(|pools| !pools.is_empty()).map(|pools| json!({"addressesFromPools": pools})).collect();
        template.put(DEVICES, if devices.is_empty() { Value::Null } else { devices.into() });
        template.put("/workspace", json!({}));
        template.unset("/template");
        domains.retain(|domain| domain.has("/name"));
        if domains.is_empty() { None } else { Some(GeneratedDomains::Listed(domains)) }
    }

    fn strip_on_parse(&self, config: &mut Value, release: &OperatorRelease) {
        if !release.has(release::VSPHERE_ADDRESSES_IGNORED) {
            return;
        }
        for device in config.pointer_mut(DEVICES).and_then(Value::as_array_mut).into_iter().flatten() {
            device.unset("/gateway");
            device.unset("/ipAddrs");
            if !device.has("/addressesFromPools") {
                device.unset("/nameservers");
            }
        }
    }

    fn strip_on_compare(
        &self,
        left: &mut Value,
        right: &mut Value,
        release: &OperatorRelease,
    ) -> Result<(), FieldError> {
        let has_same_name = words::last_segment(left.text("/template")) == words::last_segment(right.text("/template"));
        if has_same_name && release.has(release::VSPHERE_PATHS_FIXED) {
            left.unset("/template");
            right.unset("/template");
        }
        Ok(())
    }

    fn apply_defaults(&self, desired: &mut DesiredConfig, _: &Value, _: &ProviderContext) -> Result<(), ProviderError> {
        desired.default_secrets("vsphere-cloud-credentials", false);
        Ok(())
    }

    fn validate_template(
        &self,
        template: &Value,
        domains: &[Value],
        context: &ProviderContext,
    ) -> Result<Vec<FieldError>, ProviderError> {
        let name = template.text("/template");
        let mut results =
            vec![require(!name.contains('/') || is_under(name, "vm"), "/template", "must be a name or a full path")];
        if context.release.has(release::VSPHERE_OVERRIDES_REFUSED)
            && !domains.is_empty()
            && !Topology::all(context)?.is_empty()
        {
            let workspace = ["server", "datacenter", "datastore"].map(|field| format!("/workspace/{field}"));
            for path in network_name_paths(template).into_iter().chain(workspace) {
                results.push(require(!template.has(&path), &path, "must be left to the failure domain"));
            }
        }
        Ok(results.into_iter().filter_map(Result::err).collect())
    }

    /// Injection keeps the template's own devices when the first has address pools, and names their networks in place.
    fn shared_fields(&self, template: &Value, release: &OperatorRelease) -> Vec<String> {
        if keeps_template_devices(template, release) { network_name_paths(template) } else { Vec::new() }
    }

    fn is_equivalent(&self, path: &str, left: &str, right: &str) -> bool {
        match words::last_segment(path) {
            // Early operators spelled a cluster's root pool in lower case.
            "resourcePool" => {
                let canonical = |pool| clean(pool).replace("/resources", "/Resources");
                canonical(left) == canonical(right)
            }
            "folder" => clean(left) == clean(right),
            "template" | "datastore" | "datacenter" | "networkName" => {
                clean(left) == clean(right) || is_short_for(left, right)
            }
            _ => false,
        }
    }

    /// Infrastructure's schema demands full paths, so a Machine's short name cannot always be copied there.
    fn infrastructure_value(&self, infrastructure_path: &str, actual: &Value) -> Option<Value> {
        let workspace = |field| actual.at("/workspace").text(field);
        let (value, kind) = match words::last_segment(infrastructure_path) {
            "networks" => {
                return actual.items(DEVICES).iter().map(|device| device.get("networkName").cloned()).collect();
            }
            "template" => match (actual.text("/template"), workspace("/folder")) {
                (path, _) if path.contains('/') => (path.into(), "vm"),
                (name, "") => (format!("/{}/vm/{name}", workspace("/datacenter")), "vm"),
                (name, folder) => (format!("{}/{name}", clean(folder)), "vm"),
            },
            "folder" => (workspace("/folder").into(), "vm"),
            "datastore" => (workspace("/datastore").into(), "datastore"),
            "resourcePool" if workspace("/resourcePool").contains("/Resources") => {
                (workspace("/resourcePool").into(), "host")
            }
            _ => return None,
        };
        if is_under(&value, kind) { Some(value.into()) } else { None }
    }

    fn difference_note(&self, path: &str, origin: &Origin, release: &OperatorRelease) -> Option<String> {
        let fixed = release::VSPHERE_PATHS_FIXED;
        if path == "/template" && !release.has(fixed) {
            Some(format!("{release} compares the template's whole path; from {fixed} on, only its name counts"))
        } else if matches!(origin, Origin::Infrastructure(_)) {
            Some("the set's blank template, workspace and network are intended: Infrastructure supplies them".into())
        } else {
            None
        }
    }
}

fn network_name_paths(config: &Value) -> Vec<String> {
    (0..config.items(DEVICES).len()).map(|index| format!("{DEVICES}/{index}/networkName")).collect()
}

/// The policy.
pub fn policy() -> Policy {
    cpms_model::policy::<VSphere>("cpms-vsphere", env!("CARGO_PKG_DESCRIPTION"))
}

plimsoll_sdk::export!(policy);
