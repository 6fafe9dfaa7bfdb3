//! The node disruption policy that would spare a reboot. Only the user can tell whether it is enough.

use mco_render::{Diff, Subject};
use serde_json::Value;

use super::difference::Difference;

const MAX_ENTRIES: usize = 5;

/// Files and directories, with the service that reads them and whether Pods should leave before it restarts.
const READERS: [(&str, &str, bool); 10] = [
    ("/etc/chrony.conf", "chronyd", false),
    ("/etc/chrony.d/", "chronyd", false),
    ("/etc/sysconfig/chronyd", "chronyd", false),
    ("/etc/ssh/sshd_config", "sshd", false),
    ("/etc/sysctl.d/", "systemd-sysctl", false),
    ("/etc/systemd/journald.conf", "systemd-journald", false),
    ("/etc/multipath.conf", "multipathd", true),
    ("/etc/kubernetes/kubelet.conf", "kubelet", true),
    ("/etc/crio/", "crio", true),
    ("/etc/containers/registries.conf.d/", "crio", false),
];

/// The lines of help, for differences that reboot because no policy covers them.
pub fn policy_for(differences: &[&Difference], diff: &Diff) -> Vec<String> {
    if differences.len() > MAX_ENTRIES {
        return Vec::new();
    }
    let entry = |difference: &&Difference| match &difference.cause.subject {
        Subject::File(path) => Some(file_entry(path)),
        Subject::Unit(name) => Some(unit_entry(name, diff)),
        _ => None,
    };
    let entries = differences.iter().filter_map(entry);
    // A merge patch would replace the lists, and so drop the policies that the cluster has.
    let opening = "a node disruption policy can spare the reboot, and nothing checks that it is enough; before this \
                   change, add to `spec.nodeDisruptionPolicy` with `oc edit machineconfiguration cluster`";
    [opening.into()].into_iter().chain(entries).collect()
}

fn file_entry(path: &str) -> String {
    let key = Value::from(path);
    match READERS.iter().find(|(prefix, ..)| path.starts_with(prefix)) {
        Some((_, service, drains)) => {
            let drain = if *drains { "{type: Drain}, " } else { "" };
            format!("in `files`: `{{path: {key}, actions: [{drain}{}]}}`", restart(&format!("{service}.service")))
        }
        None => format!("in `files`, if nothing has to read it again: `{{path: {key}, actions: [{{type: None}}]}}`"),
    }
}

fn unit_entry(name: &str, diff: &Diff) -> String {
    let runs = diff.new.unit(name).is_some_and(|unit| unit.enabled() != Some(false) && unit.mask() != Some(true));
    let drain = if matches!(name, "kubelet.service" | "crio.service") { "{type: Drain}, " } else { "" };
    let restart = if runs { format!(", {}", restart(name)) } else { String::new() };
    format!("in `units`: `{{name: {}, actions: [{drain}{{type: DaemonReload}}{restart}]}}`", Value::from(name))
}

fn restart(service: &str) -> String {
    format!("{{type: Restart, restart: {{serviceName: {}}}}}", Value::from(service))
}
