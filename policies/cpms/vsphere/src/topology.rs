//! A vSphere failure domain, which Infrastructure defines and the set only names.

use cpms_model::{
    DesiredConfig, FieldError, Json, Origin, ProviderContext, ProviderError,
    release::{self, OperatorRelease},
};
use openshift::words;
use serde_json::{Value, json};

use crate::inventory::clean;

const DOMAINS: &str = "/spec/platformSpec/vsphere/failureDomains";
const VM_GROUP: &str = "/zoneAffinity/hostGroup/vmGroup";

/// The workspace fields that an entry supplies as they are, and that identify it.
const VERBATIM: [(&str, &str); 4] = [
    ("/workspace/server", "/server"),
    ("/workspace/datacenter", "/topology/datacenter"),
    ("/workspace/datastore", "/topology/datastore"),
    ("/workspace/vmGroup", VM_GROUP),
];

/// One entry of Infrastructure's list.
pub struct Topology<'s> {
    entry: &'s Value,
    index: usize,
    context: &'s ProviderContext,
}

impl<'s> Topology<'s> {
    pub fn all(context: &'s ProviderContext) -> Result<Vec<Self>, ProviderError> {
        let entries = context.infrastructure()?.items(DOMAINS).iter().enumerate();
        Ok(entries.map(|(index, entry)| Self { entry, index, context }).collect())
    }

    pub fn named(name: &str, context: &'s ProviderContext) -> Result<Self, ProviderError> {
        let found = Self::all(context)?.into_iter().find(|topology| topology.name() == name);
        Ok(found.ok_or_else(|| FieldError::undefined_domain(name))?)
    }

    pub fn name(&self) -> &str {
        self.entry.text("/name")
    }

    /// Whether a config's workspace lies in this failure domain. Its folder, network and template play no part.
    pub fn contains(&self, config: &Value) -> bool {
        let pool = self.text("/topology/resourcePool");
        let config_pool = config.text("/workspace/resourcePool");
        let has_same_pool = if self.has_path_fix() { clean(pool) == clean(config_pool) } else { pool == config_pool };
        has_same_pool && VERBATIM.iter().all(|(in_config, in_entry)| config.text(in_config) == self.text(in_entry))
    }

    pub fn inject(&self, desired: &mut DesiredConfig) -> Result<(), ProviderError> {
        let datacenter = self.text("/topology/datacenter");
        let compute = self.text("/topology/computeCluster");
        let pool = match self.text("/topology/resourcePool") {
            "" if compute.is_empty() => String::new(),
            "" if self.has_path_fix() => clean(&format!("/{compute}/Resources")),
            "" => format!("/{compute}/resources"),
            pool => pool.into(),
        };
        let folder = match self.text("/topology/folder") {
            "" => format!("/{datacenter}/vm/{}", self.context.cluster_id()?),
            folder => folder.into(),
        };
        desired.set("/workspace", json!({}), self.origin("/topology"));
        for (in_config, in_entry) in VERBATIM {
            desired.set(in_config, self.text(in_entry), self.origin(in_entry));
        }
        desired.set("/workspace/resourcePool", pool, self.origin("/topology/resourcePool"));
        desired.set("/workspace/folder", folder, self.origin("/topology/folder"));
        desired.set("/template", self.template()?, self.origin("/topology/template"));
        self.inject_networks(desired);
        Ok(())
    }

    fn template(&self) -> Result<String, ProviderError> {
        let written = self.text("/topology/template");
        if !written.is_empty() {
            return Ok(words::last_segment(written).into());
        }
        let id = self.context.cluster_id()?;
        let name = format!("{id}-rhcos-{}-{}", self.text("/region"), self.text("/zone"));
        Ok(if self.has_path_fix() { name } else { format!("/{}/vm/{id}/{name}", self.text("/topology/datacenter")) })
    }

    fn inject_networks(&self, desired: &mut DesiredConfig) {
        let networks = self.entry.items("/topology/networks");
        let origin = self.origin("/topology/networks");
        if !networks.is_empty() && !keeps_template_devices(desired.config(), self.release()) {
            desired.set("/network/devices", json!([]), origin.clone());
        }
        let max_networks = if self.has_path_fix() { usize::MAX } else { 1 };
        for (index, network) in networks.iter().enumerate().take(max_networks) {
            desired.set(&format!("/network/devices/{index}/networkName"), network.clone(), origin.clone());
        }
    }

    fn text(&self, path: &str) -> &str {
        let is_known = path != VM_GROUP || self.release().has(release::VSPHERE_HOST_GROUPS);
        if is_known { self.entry.text(path) } else { "" }
    }

    fn origin(&self, path: &str) -> Origin {
        Origin::Infrastructure(format!("{DOMAINS}/{}{path}", self.index))
    }

    fn has_path_fix(&self) -> bool {
        self.release().has(release::VSPHERE_PATHS_FIXED)
    }

    fn release(&self) -> &OperatorRelease {
        &self.context.release
    }
}

/// Whether injection names the networks of the template's devices, rather than replacing the devices.
pub fn keeps_template_devices(template: &Value, release: &OperatorRelease) -> bool {
    !template.items("/network/devices/0/addressesFromPools").is_empty() && release.has(release::VSPHERE_PATHS_FIXED)
}
