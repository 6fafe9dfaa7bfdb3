//! A vSphere failure domain, which Infrastructure defines and the set only names.

use cpms_model::{
    Draft, Fault, Halt, Json, Origin, Site,
    release::{self, Release},
    words::last_segment,
};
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
    site: &'s Site,
}

impl<'s> Topology<'s> {
    pub fn all(site: &'s Site) -> Result<Vec<Self>, Halt> {
        let entries = site.infrastructure()?.items(DOMAINS).iter().enumerate();
        Ok(entries.map(|(index, entry)| Self { entry, index, site }).collect())
    }

    pub fn named(name: &str, site: &'s Site) -> Result<Self, Halt> {
        let found = Self::all(site)?.into_iter().find(|topology| topology.name() == name);
        Ok(found.ok_or_else(|| Fault::undefined_domain(name))?)
    }

    pub fn name(&self) -> &str {
        self.entry.text("/name")
    }

    /// A config's workspace lies here. Its folder, network and template play no part.
    pub fn holds(&self, config: &Value) -> bool {
        let (own, theirs) = (self.text("/topology/resourcePool"), config.text("/workspace/resourcePool"));
        VERBATIM.iter().all(|(in_config, in_entry)| config.text(in_config) == self.text(in_entry))
            && if self.is_fixed() { clean(own) == clean(theirs) } else { own == theirs }
    }

    pub fn inject(&self, draft: &mut Draft) -> Result<(), Halt> {
        let (datacenter, compute) = (self.text("/topology/datacenter"), self.text("/topology/computeCluster"));
        let pool = match self.text("/topology/resourcePool") {
            "" if compute.is_empty() => String::new(),
            "" if self.is_fixed() => clean(&format!("/{compute}/Resources")),
            "" => format!("/{compute}/resources"),
            pool => pool.into(),
        };
        let folder = match self.text("/topology/folder") {
            "" => format!("/{datacenter}/vm/{}", self.site.cluster_id()?),
            folder => folder.into(),
        };
        draft.set("/workspace", json!({}), self.origin("/topology"));
        for (in_config, in_entry) in VERBATIM {
            draft.set(in_config, self.text(in_entry), self.origin(in_entry));
        }
        draft.set("/workspace/resourcePool", pool, self.origin("/topology/resourcePool"));
        draft.set("/workspace/folder", folder, self.origin("/topology/folder"));
        draft.set("/template", self.template()?, self.origin("/topology/template"));
        self.inject_networks(draft);
        Ok(())
    }

    fn template(&self) -> Result<String, Halt> {
        let written = self.text("/topology/template");
        if !written.is_empty() {
            return Ok(last_segment(written).into());
        }
        let id = self.site.cluster_id()?;
        let name = format!("{id}-rhcos-{}-{}", self.text("/region"), self.text("/zone"));
        Ok(if self.is_fixed() { name } else { format!("/{}/vm/{id}/{name}", self.text("/topology/datacenter")) })
    }

    fn inject_networks(&self, draft: &mut Draft) {
        let (networks, origin) = (self.entry.items("/topology/networks"), self.origin("/topology/networks"));
        let has_pools = !draft.config().items("/network/devices/0/addressesFromPools").is_empty();
        let keeps_devices = has_pools && self.is_fixed();
        if !networks.is_empty() && !keeps_devices {
            draft.set("/network/devices", json!([]), origin.clone());
        }
        for (index, network) in networks.iter().enumerate().take(if self.is_fixed() { usize::MAX } else { 1 }) {
            draft.set(&format!("/network/devices/{index}/networkName"), network.clone(), origin.clone());
        }
    }

    fn text(&self, path: &str) -> &str {
        let is_known = path != VM_GROUP || self.release().has(release::VSPHERE_HOST_GROUPS);
        if is_known { self.entry.text(path) } else { "" }
    }

    fn origin(&self, path: &str) -> Origin {
        Origin::Infrastructure(format!("{DOMAINS}/{}{path}", self.index))
    }

    fn is_fixed(&self) -> bool {
        self.release().has(release::VSPHERE_PATHS_FIXED)
    }

    fn release(&self) -> &Release {
        &self.site.release
    }
}
