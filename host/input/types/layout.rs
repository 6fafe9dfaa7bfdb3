//! What a file's path says about it in a must-gather, an `oc adm inspect` folder or an Insights archive.
//!
//! People name their own folders like these too, so a path only adds to what a file says, and never keeps it unread.

use std::sync::Arc;

use jiff::{Timestamp, civil::DateTime, fmt::strtime, tz::TimeZone};

use super::resource::resolve_among;
use crate::{
    model::ApiResource,
    policy::{Interest, Requirements},
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Layout {
    /// The path says nothing.
    Other,
    /// It holds objects of a wanted kind, from this namespace.
    MustGather {
        api: ApiResource,
        namespace: Option<Arc<str>>,
    },
    /// It is where an Insights archive would keep this kind. There values are masked, and objects may lack their kind.
    Insights(Option<ApiResource>),
    Log,
    /// When the collection started and ended.
    Timestamp,
}

impl Layout {
    pub fn of(path: &str, requirements: &Requirements) -> Self {
        let steps: Vec<_> = path.split(['/', '\\']).collect();
        let from =
            |marker: fn(&str) -> bool| steps.iter().rposition(|step| marker(step)).and_then(|at| steps.get(at..));
        let gathered = from(|step| matches!(step, "namespaces" | "cluster-scoped-resources" | "host_service_logs"));
        match gathered.unwrap_or_default() {
            ["namespaces", _, "pods", _, _, _, "logs", .., file] | ["host_service_logs", .., file]
                if file.contains(".log") =>
            {
                return Self::Log;
            }
            ["namespaces", _, "pods", pod, file] if file.strip_suffix(".yaml") == Some(pod) => {
                return Self::resource("core", "pods", None, requirements);
            }
            ["namespaces", namespace, group, resource] | ["namespaces", namespace, group, resource, _] => {
                return Self::resource(group, resource, Some(namespace), requirements);
            }
            ["cluster-scoped-resources", group, resource] | ["cluster-scoped-resources", group, resource, _] => {
                return Self::resource(group, resource, None, requirements);
            }
            _ => {}
        }
        match (from(|step| step == "config").unwrap_or_default(), steps.last()) {
            (_, Some(&"timestamp")) => Self::Timestamp,
            (["config", rest @ ..], Some(file)) if file.ends_with(".json") => Self::insights(rest, requirements),
            _ => Self::Other,
        }
    }

    fn resource(group: &str, file: &str, namespace: Option<&str>, requirements: &Requirements) -> Self {
        let (group, plural) = (if group == "core" { "" } else { group }, file.trim_end_matches(".yaml"));
        let mut apis = requirements.resources(Interest::Proposals);
        match apis.find(|api| *api.kind.group == *group && api.plural == plural) {
            Some(api) => Self::MustGather { api: api.clone(), namespace: namespace.map(Into::into) },
            None => Self::Other,
        }
    }

    fn insights(steps: &[&str], requirements: &Requirements) -> Self {
        let resource = match steps {
            ["version.json"] => "clusterversion",
            [file] => file.trim_end_matches(".json"),
            [resource, _] | [resource, _, _] => resource,
            _ => "",
        };
        Self::Insights(resolve_among(Interest::LookedUp, resource, requirements).cloned())
    }
}

/// The folder that holds `config`, for a file that has the layout of an Insights archive.
pub(crate) fn insights_root(path: &str) -> &str {
    path.rsplit_once("/config/").map_or("", |(parent, _)| parent)
}

/// The last time in a must-gather's `timestamp` file, whose lines are in Go's format.
pub(crate) fn gather_time(text: &str) -> Option<Timestamp> {
    let time = |line: &str| {
        let words: Vec<_> = line.split_whitespace().take(3).collect();
        strtime::parse("%Y-%m-%d %H:%M:%S%.f %z", words.join(" ")).ok()?.to_timestamp().ok()
    };
    text.lines().filter_map(time).max()
}

/// The time in a path such as `insights-2025-03-04-140524.tar.gz`.
pub(crate) fn insights_time(path: &str) -> Option<Timestamp> {
    let stamp = path.rsplit_once("insights-")?.1.get(.."2025-03-04-140524".len())?;
    TimeZone::UTC.to_timestamp(DateTime::strptime("%Y-%m-%d-%H%M%S", stamp).ok()?).ok()
}
