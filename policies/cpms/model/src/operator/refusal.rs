//! What the API server or the operator's webhook refuses in a set.

use serde_json::Value;

use super::configs::Domain;
use crate::{
    Fault, Halt, Json, Set,
    cluster::Cluster,
    json::entries,
    kinds::{CLUSTER_LABEL, CONFIG, DOMAINS, PLATFORM, ROLE_LABEL, TEMPLATE_LABELS, TYPE_LABEL},
    selector::selects,
    words,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gate {
    Crd,
    Webhook,
    /// The webhook, when a set is created. An edit, activation included, passes.
    Creation,
}

/// Checks that need something that the input lacks are left out: the verdict on a rollout says what is missing.
pub(crate) fn refusals(cluster: &Cluster, is_creation: bool) -> Vec<(Gate, Fault)> {
    let run = |gate, check: fn(&Cluster, &mut Vec<Fault>) -> Result<(), Halt>| {
        let mut faults = Vec::new();
        if let Err(Halt::Abort(fault)) = check(cluster, &mut faults)
            && !faults.contains(&fault)
        {
            faults.push(*fault);
        }
        faults.into_iter().map(move |fault| (gate, fault))
    };
    let mut found: Vec<_> =
        run(Gate::Crd, schema).chain(run(Gate::Crd, transition)).chain(run(Gate::Webhook, webhook)).collect();
    if is_creation {
        let new = run(Gate::Creation, creation).filter(|(_, fault)| !found.iter().any(|(_, other)| other == fault));
        found.extend(new.collect::<Vec<_>>());
    }
    found
}

fn schema(cluster: &Cluster, faults: &mut Vec<Fault>) -> Result<(), Halt> {
    let set = &cluster.set;
    let mut demand = |holds: bool, path: &str, cause: &str| faults.extend((!holds).then(|| Fault::new(path, cause)));
    let is_one_of = |path, allowed: [&str; 2]| !set.has(path) || allowed.contains(&set.text(path));
    let label = |key| set.at(TEMPLATE_LABELS).get(key).and_then(Value::as_str);
    demand([3, 5].contains(&set.replicas()), "/spec/replicas", "`replicas` must be 3 or 5");
    demand(is_one_of("/spec/state", ["Active", "Inactive"]), "/spec/state", "`state` must be `Active` or `Inactive`");
    let strategy = "/spec/strategy/type";
    demand(
        is_one_of(strategy, ["RollingUpdate", "OnDelete"]),
        strategy,
        "the strategy must be `RollingUpdate` or `OnDelete`",
    );
    let prefix = "/spec/machineNamePrefix";
    let cause = "`machineNamePrefix` must be a DNS subdomain of at most 245 characters";
    demand(!set.has(prefix) || is_subdomain(set.text(prefix)), prefix, cause);
    demand(
        label(CLUSTER_LABEL).is_some() && label(ROLE_LABEL) == Some("master") && label(TYPE_LABEL) == Some("master"),
        TEMPLATE_LABELS,
        "the template's labels must name the cluster, and give `master` as the role and the type",
    );
    let is_own = |key: &str| key == "platform" || key.eq_ignore_ascii_case(set.platform());
    let agrees = entries(set.at(DOMAINS)).into_iter().all(|(key, value)| value.is_null() || is_own(key));
    demand(agrees, PLATFORM, "`failureDomains` may hold only the list that its `platform` names");

    let Some(provider) = cluster.provider else { return Ok(()) };
    let listed = cluster.listed_domains().unwrap_or_default();
    for (index, domain) in listed.iter().enumerate() {
        let is_repeated = provider.platform().reads_infrastructure && listed.iter().take(index).any(|d| d == domain);
        if let Some(flaw) = provider.flaw(&domain.entry).or(is_repeated.then_some("a failure domain is listed twice")) {
            demand(false, &format!("{}/{index}", cluster.domains_path()), flaw);
        }
    }
    Ok(())
}

/// What may not change once it is stored. A field that a manifest leaves out may be kept when it is applied.
fn transition(cluster: &Cluster, faults: &mut Vec<Fault>) -> Result<(), Halt> {
    let (set, Some(stored)) = (&cluster.set, &cluster.stored) else { return Ok(()) };
    if stored.is_active() && set.text("/spec/state") == "Inactive" {
        let help = "delete the set instead: its Machines stay, and the generator creates an Inactive one";
        faults.push(Fault::new("/spec/state", "an Active set cannot become Inactive").help(help));
    }
    let help = "keep the stored value, or delete the set, which keeps its Machines, and create it anew";
    if set.has("/spec/replicas") && set.replicas() != stored.replicas() {
        let cause = format!("`replicas` cannot change from {}", stored.replicas());
        faults.push(Fault::new("/spec/replicas", cause).help(help));
    }
    if set.at("/spec/selector") != stored.at("/spec/selector") {
        faults.push(Fault::new("/spec/selector", "`selector` cannot change").help(help));
    }
    Ok(())
}

fn is_subdomain(name: &str) -> bool {
    let is_label = |label: &str| {
        label.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-')
            && !label.is_empty()
            && label.trim_matches('-') == label
    };
    name.len() <= 245 && name.split('.').all(is_label)
}

fn webhook(cluster: &Cluster, faults: &mut Vec<Fault>) -> Result<(), Halt> {
    let set = &cluster.set;
    if set.reference.name != Set::NAME {
        faults.push(Fault::new("/metadata/name", "the set must be named `cluster`").help("rename it"));
    }
    if !selects(set.at("/spec/selector"), set.at(TEMPLATE_LABELS)) {
        faults.push(Fault::new(TEMPLATE_LABELS, "the selector does not match the template's labels"));
    }
    let (template, listed) = (cluster.template()?.value, cluster.listed_domains()?);
    if let Some(provider) = cluster.provider {
        let entries: Vec<_> = listed.iter().map(|domain| domain.entry.clone()).collect();
        faults.extend(provider.objections(&template, &entries, &cluster.site)?);
    }
    cluster.desired(&template, listed.first(), &Value::Null).map(drop)
}

fn creation(cluster: &Cluster, faults: &mut Vec<Fault>) -> Result<(), Halt> {
    let is_master = |key| move |machine: &&crate::kinds::Stored<crate::kinds::Machine>| machine.label(key) == "master";
    let machines: Vec<_> =
        cluster.machines.iter().filter(is_master(ROLE_LABEL)).filter(is_master(TYPE_LABEL)).collect();
    if cluster.set.is_active() && cluster.set.replicas() != machines.len() {
        let (replicas, found) = (cluster.set.replicas(), words::count(machines.len(), "control-plane Machine"));
        let cause = format!("an Active set needs as many replicas as Machines, and there are {replicas} and {found}");
        faults.push(Fault::new("/spec/replicas", cause).help("create it Inactive, or match the number of Machines"));
    }
    let occupied = machines.iter().map(|machine| cluster.domain_of(machine)).collect::<Result<Vec<_>, _>>()?;
    let base = match cluster.extract(&cluster.template()?.value) {
        // The webhook lets such a template through; it is the operator's own pass that fails on it.
        Err(Halt::Abort(_)) => Domain::empty(),
        base => base?,
    };
    let is_listing = !cluster.set.platform().is_empty();
    let listed = cluster.listed_domains()?;
    let listed = listed.iter().map(|domain| cluster.complete(domain, &base)).collect::<Result<Vec<_>, _>>()?;
    let (allowed, path) = if is_listing { (listed, DOMAINS) } else { (vec![base], CONFIG) };

    let strays = machines.iter().zip(&occupied).filter(|(_, domain)| !allowed.contains(domain));
    let strays: Vec<_> = strays.map(|(machine, _)| machine.short_name()).collect();
    if !strays.is_empty() {
        let cause = format!("the set names no failure domain that holds {}", words::list(&strays));
        faults.push(Fault::new(path, cause).help("list the failure domain of every control-plane Machine"));
    }
    let is_crowded = Domain::distinct(occupied.clone()).len() < occupied.len();
    if let Some(unused) = allowed.iter().find(|domain| !occupied.contains(domain)).filter(|_| is_listing && is_crowded)
    {
        let cause = format!("the failure domain `{}` is unused while another holds two Machines", unused.label());
        faults.push(Fault::new(cluster.domains_path(), cause).help("create the set without it, and add it afterwards"));
    }
    Ok(())
}
