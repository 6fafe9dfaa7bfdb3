//! The generator, which keeps an Inactive set equal to one that it builds from the Machines.

use plimsoll_sdk::Stop;
use serde_json::{Value, json};

use super::configs::Domain;
use crate::{
    Fault, Halt, Json, Listing, Provider, Set,
    cluster::Cluster,
    config::{self, Mismatch},
    kinds::{CLUSTER_LABEL, CONFIG, DOMAINS, MACHINE_TYPE, Machine, ROLE_LABEL, Stored, TEMPLATE_LABELS, TYPE_LABEL},
    release::{self, Release},
    schema::{Fields, group, integer, list, map, raw, text, texts},
};

const HOOK: Fields = &[text("name"), text("owner")];

const MACHINE_SPEC: Fields = &[
    group(
        "metadata",
        &[
            text("name"),
            text("generateName"),
            text("namespace"),
            map("labels"),
            map("annotations"),
            raw("ownerReferences"),
        ],
    ),
    group("lifecycleHooks", &[list("preDrain", HOOK), list("preTerminate", HOOK)]),
    list("taints", &[text("key"), text("value"), text("effect"), text("timeAdded")]),
    text("providerID").optional(),
    text("authoritativeAPI").since(19),
];

const TEMPLATE: Fields =
    &[raw("failureDomains"), group("metadata", &[map("labels"), map("annotations")]), group("spec", MACHINE_SPEC)];

/// A set's fields, but for its config.
const SET: Fields = &[group(
    "spec",
    &[
        text("machineNamePrefix").since(19),
        text("state"),
        integer("replicas").optional(),
        group("strategy", &[text("type")]),
        group(
            "selector",
            &[map("matchLabels"), list("matchExpressions", &[text("key"), text("operator"), texts("values")])],
        ),
        group("template", &[text("machineType"), group(MACHINE_TYPE, TEMPLATE)]),
    ],
)];

/// The set that the generator builds.
pub(crate) struct Generated<'c> {
    /// An object with nothing but its `spec`.
    pub set: Value,
    /// The Machine whose config became the template.
    pub newest: &'c Stored<Machine>,
    /// The stored value is on the left, and paths start at the set.
    pub differences: Vec<Mismatch>,
}

impl Generated<'_> {
    /// The API server adds a field to every set that the generator creates, so it never stops.
    pub fn loops(&self) -> bool {
        self.differences.iter().any(|difference| difference.path == Set::AUTHORITATIVE_API)
    }
}

/// Says what is malformed in a set, outside its config.
pub(crate) fn check_spec(set: &Value, release: &Release) -> Result<(), String> {
    outline(set, release).map(drop).map_err(|fault| fault.cause)
}

/// The set that the generator is about to put in this one's place, if it is.
pub(crate) fn pending<'c>(cluster: &'c Cluster) -> Result<Option<Generated<'c>>, Stop> {
    let set = &cluster.set;
    if set.is_active() || set.is_deleting() || set.reference.name != Set::NAME {
        return Ok(None);
    }
    Ok(generate(cluster)?.filter(|generated| !generated.differences.is_empty()))
}

/// `None` if the generator builds nothing here, or fails, which changes nothing.
pub(crate) fn generate<'c>(cluster: &'c Cluster) -> Result<Option<Generated<'c>>, Stop> {
    let runs = |provider: &&dyn Provider| {
        cluster.site.release.has(provider.platform().generated_since) && cluster.site.runs_on(provider.platform())
    };
    match cluster.provider.filter(runs).map(|provider| build(cluster, provider)) {
        Some(Ok(generated)) => Ok(generated),
        Some(Err(Halt::Unknown(reason))) => Err(Stop::Undecided(reason)),
        Some(Err(Halt::Abort(_))) | None => Ok(None),
    }
}

fn build<'c>(cluster: &'c Cluster, provider: &dyn Provider) -> Result<Option<Generated<'c>>, Halt> {
    let machines: Vec<_> = cluster.machines.iter().filter(|machine| machine.is_control_plane()).collect();
    let newest = machines.iter().copied().max_by_key(|machine| (machine.created(), machine.name()));
    let Some(newest) = newest.filter(|_| machines.len() > 1) else { return Ok(None) };
    let Some(mut template) = cluster.config_of(newest)?.map(|config| config.value) else { return Ok(None) };

    let (mut configs, mut domains) = (Vec::new(), Vec::new());
    for machine in machines {
        configs.push(cluster.config_of(machine)?.unwrap_or_default().value);
        domains.push(cluster.domain_of(machine)?);
    }
    for raw in cluster.machine_sets.iter().flatten().filter(|raw| cluster.is_native(raw)) {
        let Ok(config) = cluster.parse(raw) else { return Ok(None) };
        domains.push(cluster.extract(&config.value)?);
    }
    if provider.platform().reads_infrastructure {
        cluster.site.infrastructure()?;
    }
    let domains = Domain::distinct(domains).into_iter().map(|domain| domain.entry).collect();
    let Some(listing) = provider.generate(&mut template, domains, &configs, &cluster.site) else { return Ok(None) };

    let labels = json!({CLUSTER_LABEL: newest.label(CLUSTER_LABEL), ROLE_LABEL: "master", TYPE_LABEL: "master"});
    let mut set = json!({"spec": {
        "replicas": 3,
        "state": "Inactive",
        "strategy": {"type": "RollingUpdate"},
        "selector": {"matchLabels": labels},
        "template": {"machineType": MACHINE_TYPE},
    }});
    set.put(TEMPLATE_LABELS, labels);
    set.put(CONFIG, cluster.rewritten(&template)?);
    match listing {
        Listing::Absent => {}
        Listing::Blank => set.put(DOMAINS, json!({"platform": ""})),
        Listing::Of(domains) => {
            set.put(DOMAINS, json!({"platform": provider.platform().name}));
            set.put(&cluster.domains_path(), domains.into());
        }
    }
    if !cluster.is_native(cluster.set.at(CONFIG)) {
        return Ok(None);
    }
    Ok(Some(Generated { differences: differences(cluster, provider, &set)?, set, newest }))
}

fn differences(cluster: &Cluster, provider: &dyn Provider, generated: &Value) -> Result<Vec<Mismatch>, Fault> {
    let release = &cluster.site.release;
    let comparable = |set: &Value| -> Result<Value, Fault> {
        let mut set = outline(set, release)?;
        let path = cluster.domains_path();
        for (index, entry) in set.items(&path).to_vec().iter().enumerate() {
            let mut entry = cluster.domain(provider, entry)?.entry;
            // Entries are compared as raw JSON, so a struct that cannot be absent must be there.
            for field in provider.platform().domain_fields.iter().filter(|field| field.is_plain_struct()) {
                let path = format!("/{}", field.name);
                if !entry.has(&path) {
                    entry.put(&path, json!({}));
                }
            }
            set.put(&format!("{path}/{index}"), entry);
        }
        if set.has(DOMAINS) || !release.has(release::OPTIONAL_DOMAINS) {
            let platform = set.at(DOMAINS).text("/platform").into();
            set.put(&format!("{DOMAINS}/platform"), platform);
        }
        if release.has(release::RECREATE_LOOP_FIXED) {
            set.unset(Set::AUTHORITATIVE_API);
        }
        Ok(set)
    };
    let mut found = config::compare(&comparable(&cluster.set)?, &comparable(generated)?, Some(SET));
    for mismatch in cluster.compare(&cluster.template()?.value, generated.at(CONFIG)) {
        found.push(Mismatch { path: format!("{CONFIG}{}", mismatch.path), ..mismatch });
    }
    Ok(found)
}

/// A set as the API server stores it, without its config.
fn outline(set: &Value, release: &Release) -> Result<Value, Fault> {
    let mut set = json!({"spec": set.at("/spec")});
    set.unset(CONFIG.trim_end_matches("/value"));
    let decoded = config::decode(&set, SET, release).map_err(|mistake| Fault::new(mistake.path, mistake.cause))?;
    let mut set = decoded.value;
    let defaults = [
        ("/spec/replicas", json!(3)),
        ("/spec/state", json!("Inactive")),
        ("/spec/strategy/type", json!("RollingUpdate")),
    ];
    for (path, default) in defaults {
        if !set.has(path) {
            set.put(path, default);
        }
    }
    Ok(set)
}
