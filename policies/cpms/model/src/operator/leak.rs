//! Values that leak from one Machine's desired config into the next.
//!
//! The operator injects a failure domain into a shallow copy of the template, so some writes reach the template itself.
//! A later Machine whose failure domain does not set such a field inherits it, and the Machines come in no fixed order.

use openshift::words;
use serde_json::Value;

use super::domain::FailureDomain;
use crate::{cluster::Cluster, config::DesiredConfig, json::Json};

/// Bounds the search. Two shared fields and five failure domains give fewer states than this.
const MAX_STATES: usize = 64;

/// The states in which earlier Machines can leave the template.
pub(super) struct Leaks {
    shared_paths: Vec<String>,
    /// The first is the template as written.
    templates: Vec<Value>,
}

/// What the operator concludes about a Machine.
#[derive(PartialEq)]
enum Conclusion {
    Error,
    Outdated,
    UpToDate,
}

impl Leaks {
    pub fn new(cluster: &Cluster, template: &Value, domains: &[&FailureDomain]) -> Self {
        let shared_paths = match cluster.provider {
            Some(provider) if domains.len() > 1 => provider.shared_fields(template, cluster.release()),
            _ => Vec::new(),
        };
        if shared_paths.is_empty() {
            return Self { shared_paths, templates: Vec::new() };
        }
        let mut templates = vec![template.clone()];
        let mut next = 0;
        while next < MAX_STATES
            && let Some(before) = templates.get(next).cloned()
        {
            for injected in domains.iter().filter_map(|domain| cluster.inject(&before, Some(domain)).ok()) {
                let mut after = before.clone();
                for path in &shared_paths {
                    after.put(path, injected.config().at(path).clone());
                }
                if !templates.contains(&after) {
                    templates.push(after);
                }
            }
            next += 1;
        }
        Self { shared_paths, templates }
    }

    /// The reason to be undecided, if a leak can change the conclusion about a Machine with this domain and config.
    pub fn why_undecided(&self, cluster: &Cluster, domain: Option<&FailureDomain>, actual: &Value) -> Option<String> {
        let mut configs = self.templates.iter().filter_map(|template| cluster.inject(template, domain).ok());
        let without_leak = configs.next()?;
        for with_leak in configs {
            let differs = |path: &&String| with_leak.config().at(path) != without_leak.config().at(path);
            if let Some(path) = self.shared_paths.iter().find(differs)
                && conclude(cluster, with_leak, actual) != conclude(cluster, without_leak.clone(), actual)
            {
                return Some(format!(
                    "only some failure domains set `{}`, and the operator carries it over to the others in whatever \
                     order it lists the Machines: give every failure domain the value that its Machines have",
                    words::field(path)
                ));
            }
        }
        None
    }
}

fn conclude(cluster: &Cluster, injected: DesiredConfig, actual: &Value) -> Conclusion {
    let Ok(desired) = cluster.dry_run(injected, actual, cluster.set.at("/metadata/labels")) else {
        return Conclusion::Error;
    };
    match cluster.compare(desired.config(), actual) {
        Ok(mismatches) if mismatches.is_empty() => Conclusion::UpToDate,
        Ok(_) => Conclusion::Outdated,
        Err(_) => Conclusion::Error,
    }
}
