//! The generator, which keeps an Inactive set equal to one that it builds from the Machines.

use plimsoll_sdk::Stop;
use serde_json::{Value, json};

use super::{domain::FailureDomain, spec};
use crate::{
    cluster::Cluster,
    config::{self, Mismatch},
    json::Json,
    kinds::{
        Cpms, Editable, Machine,
        paths::{CLUSTER_LABEL, CONFIG, DOMAINS, MACHINE_TYPE, PLATFORM, ROLE_LABEL, TEMPLATE_LABELS, TYPE_LABEL},
    },
    provider::{FieldError, GeneratedDomains, Provider, ProviderError},
    release,
};

/// The set that the generator builds.
pub(crate) struct Generated<'c> {
    /// An object with nothing but its `spec`.
    pub set: Value,
    /// The Machine whose config became the template.
    pub newest: &'c Editable<Machine>,
    /// The existing set's value is on the left, and paths start at the set.
    pub differences: Vec<Mismatch>,
}

impl Generated<'_> {
    /// Whether the sets differ in a field that the API server adds to every new one, so that they never match.
    pub fn loops(&self) -> bool {
        self.differences.iter().any(|difference| difference.path == Cpms::AUTHORITATIVE_API)
    }
}

/// The set that the generator is about to put in place of the existing one, if any.
pub(crate) fn pending_replacement<'c>(cluster: &'c Cluster) -> Result<Option<Generated<'c>>, Stop> {
    let set = &cluster.set;
    if set.is_active() || set.is_deleting() || set.reference.name != Cpms::NAME {
        return Ok(None);
    }
    Ok(generate(cluster)?.filter(|generated| !generated.differences.is_empty()))
}

/// `None` if the generator does not run here or fails. Either way it changes nothing.
pub(crate) fn generate<'c>(cluster: &'c Cluster) -> Result<Option<Generated<'c>>, Stop> {
    let Some(provider) = cluster.provider else { return Ok(None) };
    let platform = provider.platform();
    if !cluster.release().has(platform.generated_since) || !cluster.context.runs_on(platform.name) {
        return Ok(None);
    }
    match build(cluster, provider) {
        Ok(generated) => Ok(generated),
        Err(ProviderError::Invalid(_)) => Ok(None),
        Err(ProviderError::Undecided(reason)) => Err(Stop::Undecided(reason)),
    }
}

fn build<'c>(cluster: &'c Cluster, provider: &dyn Provider) -> Result<Option<Generated<'c>>, ProviderError> {
    let machines: Vec<_> = cluster.machines.iter().filter(|machine| machine.is_control_plane()).collect();
    let newest = match machines.iter().max_by_key(|machine| (machine.created(), machine.name())) {
        Some(newest) if machines.len() > 1 => *newest,
        _ => return Ok(None),
    };
    let Some(mut template) = cluster.machine_config(newest)?.map(|config| config.value) else { return Ok(None) };

    let mut configs = Vec::new();
    let mut domains = Vec::new();
    for machine in machines {
        configs.push(cluster.machine_config(machine)?.unwrap_or_default().value);
        domains.push(cluster.machine_domain(machine)?);
    }
    // The generator takes the platform from the domain that sorts first, and idles on one that it does not know.
    if FailureDomain::sorted_distinct(domains.clone()).first() == Some(&FailureDomain::other_platform()) {
        return Ok(None);
    }
    for raw in cluster.machine_set_configs.iter().flatten().filter(|raw| cluster.is_same_platform(raw)) {
        let Ok(config) = cluster.parse(raw) else { return Ok(None) };
        domains.push(cluster.extract_domain(&config.value)?);
    }
    if provider.platform().reads_infrastructure {
        cluster.context.infrastructure()?;
    }
    let entries = FailureDomain::sorted_distinct(domains).into_iter().map(|domain| domain.entry).collect();
    let Some(domains) = provider.generate(&mut template, entries, &configs, &cluster.context) else { return Ok(None) };

    let mut set = skeleton(newest.label(CLUSTER_LABEL));
    set.put(CONFIG, cluster.round_trip(&template)?);
    match domains {
        GeneratedDomains::Absent => {}
        GeneratedDomains::Blank => set.put(PLATFORM, "".into()),
        GeneratedDomains::Listed(entries) => {
            set.put(PLATFORM, provider.platform().name.into());
            set.put(&cluster.domains_path(), entries.into());
        }
    }
    if !cluster.is_same_platform(cluster.set.at(CONFIG)) {
        return Ok(None);
    }
    Ok(Some(Generated { differences: differences(cluster, provider, &set)?, set, newest }))
}

/// The part of a generated set that is the same on every platform.
fn skeleton(cluster_id: &str) -> Value {
    let labels = json!({CLUSTER_LABEL: cluster_id, ROLE_LABEL: "master", TYPE_LABEL: "master"});
    let mut set = json!({"spec": {
        "replicas": 3,
        "state": "Inactive",
        "strategy": {"type": "RollingUpdate"},
        "selector": {"matchLabels": labels},
        "template": {"machineType": MACHINE_TYPE},
    }});
    set.put(TEMPLATE_LABELS, labels);
    set
}

fn differences(cluster: &Cluster, provider: &dyn Provider, generated: &Value) -> Result<Vec<Mismatch>, FieldError> {
    let existing_spec = comparable_spec(cluster, provider, &cluster.set)?;
    let generated_spec = comparable_spec(cluster, provider, generated)?;
    let mut differences = config::compare(&existing_spec, &generated_spec, Some(spec::FIELDS));
    for mismatch in cluster.compare(&cluster.template_config()?.value, generated.at(CONFIG))? {
        differences.push(Mismatch { path: format!("{CONFIG}{}", mismatch.path), ..mismatch });
    }
    Ok(differences)
}

/// A set without its config, in a form that is equal wherever the generator's Go structs are.
fn comparable_spec(cluster: &Cluster, provider: &dyn Provider, set: &Value) -> Result<Value, FieldError> {
    let release = cluster.release();
    let mut set = spec::decode(set, release)?;
    let domains_path = cluster.domains_path();
    for (position, entry) in set.items(&domains_path).to_vec().iter().enumerate() {
        let mut entry = cluster.parse_domain(provider, entry)?.entry;
        // Entries are compared as raw JSON, so a struct that cannot be absent must be there.
        for field in provider.platform().domain_fields.iter().filter(|field| field.is_plain_struct()) {
            let path = format!("/{}", field.name);
            if !entry.has(&path) {
                entry.put(&path, json!({}));
            }
        }
        set.put(&format!("{domains_path}/{position}"), entry);
    }
    if set.has(DOMAINS) || !release.has(release::OPTIONAL_DOMAINS) {
        let platform = set.text(PLATFORM).into();
        set.put(PLATFORM, platform);
    }
    if release.has(release::RECREATE_LOOP_FIXED) {
        set.unset(Cpms::AUTHORITATIVE_API);
    }
    Ok(set)
}
