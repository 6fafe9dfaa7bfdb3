//! A node that holds its pool back, and why.

use std::collections::BTreeSet;

use openshift::words::{condition_path, one_line};
use plimsoll_sdk::{Line, Reference, Severity, Time, meta::Condition};
use serde::Serialize;

use crate::{errors, nodes::PoolNode};

/// A finding's `data.cause`. The rule's page describes each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Drain,
    Validation,
    Drift,
    MissingConfig,
    ImagePull,
    PinnedImages,
    /// Any other error of the daemon.
    Failure,
    Reboot,
    /// The update reports no error, and does not finish.
    Stalled,
    /// The node is out of service for reasons of its own, and the pool waits for it.
    Unavailable,
}

impl Cause {
    /// The cause that an error of the daemon points to.
    pub fn of_error(error: &str) -> Self {
        const PHRASES: [(&str, Cause); 9] = [
            ("failed to drain", Cause::Drain),
            ("can't reconcile", Cause::Validation),
            ("compatibility validation", Cause::Validation),
            ("are not compatible", Cause::Validation),
            ("unexpected on-disk state", Cause::Drift),
            ("content mismatch", Cause::Drift),
            ("to pull", Cause::ImagePull),
            ("pulling", Cause::ImagePull),
            ("podman pull", Cause::ImagePull),
        ];
        // rpm-ostree fails for many other reasons, such as a full disk or a layered package.
        const OF_REGISTRY: [&str; 9] = [
            "unauthorized",
            "authentication required",
            "manifest unknown",
            "reading manifest",
            "container registry",
            "dial tcp",
            "no such host",
            "x509",
            "blob",
        ];
        let lower = error.to_ascii_lowercase();
        match PHRASES.iter().find(|(phrase, _)| lower.contains(phrase)) {
            Some((_, cause)) => *cause,
            None if errors::missing_config(error).is_some() => Self::MissingConfig,
            None if lower.contains("failed to update os") && OF_REGISTRY.iter().any(|it| lower.contains(it)) => {
                Self::ImagePull
            }
            None => Self::Failure,
        }
    }
}

pub struct Blocker<'a> {
    pub node: &'a PoolNode<'a>,
    pub cause: Cause,
    /// The error, with `<node>` for the node's name so that those of several nodes compare equal.
    pub error: String,
    pub since: Option<Time>,
    /// The object and field that show the cause. `None` if only the pool's summary or a log does.
    pub location: Option<(&'a Reference, String)>,
    /// The line that shows it, or says more.
    pub line: Option<&'a Line>,
    pub severity: Severity,
    /// The Pods, as `namespace/name`, that its drain last failed to remove.
    pub pods: BTreeSet<String>,
}

impl<'a> Blocker<'a> {
    pub fn new(node: &'a PoolNode<'a>, cause: Cause, error: &str) -> Self {
        let error = error.split_once(" upgrade failure. ").map_or(error, |(_, error)| error);
        let mut pods = BTreeSet::new();
        let mut line = None;
        if cause == Cause::Drain {
            let drained = node.condition_with("Drained", "Unknown").map_or(error, |(_, condition)| &condition.message);
            pods.extend(errors::blocking_pods(drained));
            if let Some(drain) = node.logged_drain().filter(|_| pods.is_empty()) {
                (pods, line) = (drain.pods.clone(), drain.line);
            }
        }
        let error = one_line(&mask_node_name(error, &node.name));
        Self { node, cause, error, since: None, location: None, line, severity: Severity::Error, pods }
    }

    /// Locates the cause in a condition of the MachineConfigNode.
    pub fn at_mcn_condition(self, (index, condition): (usize, &Condition)) -> Self {
        let location = self.node.mcn.map(|mcn| (mcn.reference(), condition_path(index)));
        Self { location, since: condition.last_transition_time, ..self }
    }

    /// Locates the cause in a condition of the Node.
    pub fn at_node_condition(self, (index, condition): (usize, &Condition)) -> Self {
        self.at_node_field(condition_path(index), condition.last_transition_time)
    }

    /// Locates the cause in a field of the Node.
    pub fn at_node_field(self, path: impl Into<String>, since: Option<Time>) -> Self {
        Self { location: self.node.node.map(|node| (node.reference(), path.into())), since, ..self }
    }

    /// The step of the update that the node is in.
    pub fn phase(&self) -> &'static str {
        match self.cause {
            Cause::Drain => "Draining",
            Cause::Validation | Cause::Drift | Cause::MissingConfig => "Validating",
            Cause::ImagePull => "Pulling",
            Cause::PinnedImages => "Prefetching",
            Cause::Reboot => "Rebooting",
            Cause::Unavailable => "Waiting",
            Cause::Failure | Cause::Stalled if self.node.is_draining() => "Draining",
            Cause::Failure | Cause::Stalled => {
                let has_not_begun = self.node.node.is_some_and(|node| node.annotations().state == "Done");
                if has_not_begun { "Starting" } else { "Applying" }
            }
        }
    }

    /// What nodes with one cause must also share to form one finding. Numbers, as in temporary files, may differ.
    pub fn group_key(&self) -> String {
        match self.cause {
            Cause::Drain | Cause::Reboot | Cause::Unavailable => String::new(),
            Cause::Stalled => self.phase().into(),
            _ => self.error.chars().filter(|c| !c.is_ascii_digit()).collect(),
        }
    }
}

/// Replaces the name only where it is a whole word, since `rendered-worker-1d7f` contains `worker-1`.
fn mask_node_name(text: &str, name: &str) -> String {
    let mask = |word: &str| {
        let is_name = !name.is_empty() && word.trim_matches(|c: char| !c.is_alphanumeric()) == name;
        if is_name { word.replace(name, "<node>") } else { word.to_owned() }
    };
    text.split_whitespace().map(mask).collect::<Vec<_>>().join(" ")
}
