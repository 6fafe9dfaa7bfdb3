//! What the CRD or the operator's webhook refuses in a set.

use openshift::words;
use plimsoll_sdk::meta::selects;
use serde_json::Value;

use super::domain::FailureDomain;
use crate::{
    cluster::Cluster,
    json::{Json, sorted_entries},
    kinds::{
        Cpms,
        paths::{CLUSTER_LABEL, CONFIG, DOMAINS, PLATFORM, ROLE_LABEL, TEMPLATE_LABELS, TYPE_LABEL},
    },
    provider::{FieldError, ProviderError},
};

const MAX_NAME_PREFIX_LENGTH: usize = 245;

/// Who refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Validator {
    Crd,
    Webhook,
    /// The webhook's further checks when a set is created. An update, activation included, skips them.
    WebhookOnCreate,
}

pub(crate) struct Refusal {
    pub validator: Validator,
    pub error: FieldError,
}

/// Appends the errors that it finds, and returns one that keeps it from going on.
type Validation = fn(&Cluster, &mut Vec<FieldError>) -> Result<(), ProviderError>;

const VALIDATIONS: [(Validator, Validation); 4] = [
    (Validator::Crd, validate_schema),
    (Validator::Crd, validate_transition),
    (Validator::Webhook, validate_in_webhook),
    (Validator::WebhookOnCreate, validate_creation),
];

/// A check that needs something that the input lacks is skipped: `cpms/rollout` says what is missing.
pub(crate) fn refusals(cluster: &Cluster, is_creation: bool) -> Vec<Refusal> {
    let mut refusals: Vec<Refusal> = Vec::new();
    for (validator, validate) in VALIDATIONS {
        if validator == Validator::WebhookOnCreate && !is_creation {
            continue;
        }
        let mut errors = Vec::new();
        if let Err(ProviderError::Invalid(error)) = validate(cluster, &mut errors) {
            errors.push(*error);
        }
        for error in errors {
            if !refusals.iter().any(|refusal| refusal.error == error) {
                refusals.push(Refusal { validator, error });
            }
        }
    }
    refusals
}

fn validate_schema(cluster: &Cluster, errors: &mut Vec<FieldError>) -> Result<(), ProviderError> {
    let set = &cluster.set;
    let mut refuse = |path: &str, cause: &str| errors.push(FieldError::in_set(path, cause));
    let is_other_than = |path, allowed: [&str; 2]| set.has(path) && !allowed.contains(&set.text(path));
    if ![3, 5].contains(&set.replicas()) {
        refuse("/spec/replicas", "`replicas` must be 3 or 5");
    }
    if is_other_than("/spec/state", ["Active", "Inactive"]) {
        refuse("/spec/state", "`state` must be `Active` or `Inactive`");
    }
    if is_other_than("/spec/strategy/type", ["RollingUpdate", "OnDelete"]) {
        refuse("/spec/strategy/type", "the strategy must be `RollingUpdate` or `OnDelete`");
    }
    let prefix = "/spec/machineNamePrefix";
    if set.has(prefix) && !is_valid_name_prefix(set.text(prefix)) {
        refuse(prefix, "`machineNamePrefix` must be a DNS subdomain of at most 245 characters");
    }
    let label = |key| set.at(TEMPLATE_LABELS).get(key).and_then(Value::as_str);
    if label(CLUSTER_LABEL).is_none() || label(ROLE_LABEL) != Some("master") || label(TYPE_LABEL) != Some("master") {
        refuse(
            TEMPLATE_LABELS,
            "the template's labels must name the cluster, and give `master` as the role and the type",
        );
    }
    let is_allowed_key = |key: &str| key == "platform" || key.eq_ignore_ascii_case(set.platform());
    if sorted_entries(set.at(DOMAINS)).into_iter().any(|(key, value)| !value.is_null() && !is_allowed_key(key)) {
        refuse(PLATFORM, "`failureDomains` may hold only the list that its `platform` names");
    }

    let Some(provider) = cluster.provider else { return Ok(()) };
    let listed = cluster.listed_domains().unwrap_or_default();
    for (position, domain) in listed.iter().enumerate() {
        let path = format!("{}/{position}", cluster.domains_path());
        let is_repeated = listed.iter().take(position).any(|earlier| earlier == domain);
        if let Err(cause) = provider.validate_domain(&domain.entry) {
            refuse(&path, cause);
        } else if is_repeated && provider.platform().reads_infrastructure {
            refuse(&path, "a failure domain is listed twice");
        }
    }
    Ok(())
}

fn is_valid_name_prefix(prefix: &str) -> bool {
    let is_dns_label = |label: &str| {
        label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && !label.is_empty()
            && label.trim_matches('-') == label
    };
    prefix.len() <= MAX_NAME_PREFIX_LENGTH && prefix.split('.').all(is_dns_label)
}

/// The immutable fields. One that a manifest omits is no change, as applying it may keep the stored value.
fn validate_transition(cluster: &Cluster, errors: &mut Vec<FieldError>) -> Result<(), ProviderError> {
    let set = &cluster.set;
    let Some(stored) = &cluster.stored_set else { return Ok(()) };
    if stored.is_active() && set.text("/spec/state") == "Inactive" {
        let help = "delete the set instead, and the generator creates an Inactive one; its Machines stay, unless you \
                    delete with `--cascade=foreground`";
        errors.push(FieldError::in_set("/spec/state", "an Active set cannot become Inactive").help(help));
    }
    let help = "keep the stored value, or delete the set and create it anew; its Machines stay, unless you delete with \
                `--cascade=foreground`";
    if set.has("/spec/replicas") && set.replicas() != stored.replicas() {
        let cause = format!("`replicas` cannot change from {}", stored.replicas());
        errors.push(FieldError::in_set("/spec/replicas", cause).help(help));
    }
    if set.at("/spec/selector") != stored.at("/spec/selector") {
        errors.push(FieldError::in_set("/spec/selector", "`selector` cannot change").help(help));
    }
    Ok(())
}

fn validate_in_webhook(cluster: &Cluster, errors: &mut Vec<FieldError>) -> Result<(), ProviderError> {
    let set = &cluster.set;
    if set.reference.name != Cpms::NAME {
        errors.push(FieldError::in_set("/metadata/name", "the set must be named `cluster`").help("rename it"));
    }
    if !selects(set.at("/spec/selector"), set.at(TEMPLATE_LABELS)) {
        errors.push(FieldError::in_set(TEMPLATE_LABELS, "the selector does not match the template's labels"));
    }
    let template = cluster.template_config()?.value;
    let listed = cluster.listed_domains()?;
    if let Some(provider) = cluster.provider {
        let entries: Vec<_> = listed.iter().map(|domain| domain.entry.clone()).collect();
        errors.extend(provider.validate_template(&template, &entries, &cluster.context)?);
    }
    cluster.dry_run(cluster.inject(&template, listed.first())?, &Value::Null, set.at(TEMPLATE_LABELS))?;
    Ok(())
}

fn validate_creation(cluster: &Cluster, errors: &mut Vec<FieldError>) -> Result<(), ProviderError> {
    let set = &cluster.set;
    let machines: Vec<_> = cluster
        .machines
        .iter()
        .filter(|machine| machine.label(ROLE_LABEL) == "master" && machine.label(TYPE_LABEL) == "master")
        .collect();
    if set.is_active() && set.replicas() != machines.len() {
        let cause = format!(
            "an Active set needs as many replicas as Machines, and there are {} and {}",
            set.replicas(),
            words::count(machines.len(), "control-plane Machine")
        );
        let help = "create it Inactive, or match the number of Machines";
        errors.push(FieldError::in_set("/spec/replicas", cause).help(help));
    }
    let occupied = machines.iter().map(|machine| cluster.machine_domain(machine)).collect::<Result<Vec<_>, _>>()?;
    let template_domain = match cluster.extract_domain(&cluster.template_config()?.value) {
        // The webhook lets such a template through; only the operator's own pass fails on it.
        Err(ProviderError::Invalid(_)) => FailureDomain::empty(),
        result => result?,
    };
    let listed = cluster.complete_domains(&cluster.listed_domains()?, &template_domain)?;
    let lists_domains = !set.platform().is_empty();
    let is_allowed = |domain| if lists_domains { listed.contains(domain) } else { *domain == template_domain };

    let outside = machines.iter().zip(&occupied).filter(|(_, domain)| !is_allowed(*domain));
    let outside: Vec<_> = outside.map(|(machine, _)| machine.short_name()).collect();
    if !outside.is_empty() {
        let path = if lists_domains { DOMAINS } else { CONFIG };
        let cause = format!("the set names no failure domain that holds {}", words::list(&outside));
        errors.push(FieldError::in_set(path, cause).help("list the failure domain of every control-plane Machine"));
    }
    let has_shared_domain = FailureDomain::sorted_distinct(occupied.clone()).len() < occupied.len();
    if has_shared_domain && let Some(unused) = listed.iter().find(|domain| !occupied.contains(domain)) {
        let cause = format!("the failure domain `{}` is unused while another holds two Machines", unused.label());
        let help = "create the set without it; adding it afterwards replaces a Machine";
        errors.push(FieldError::in_set(cluster.domains_path(), cause).help(help));
    }
    Ok(())
}
