//! A MachineConfig that the operator writes is edited or deleted.

use plimsoll_sdk::{Context, Rule, Severity};

use crate::{
    kinds::{Node, Pool},
    proposal::Proposal,
};

pub const RULE: Rule = Rule::new(
    "machineconfig/generated",
    Severity::Warning,
    "A MachineConfig that the operator writes is edited or deleted",
)
.documented(include_str!("generated.md"));

pub fn check(proposal: &Proposal, cx: &mut Context) {
    for change in &proposal.configs {
        let Some(stored) = &change.stored else { continue };
        let name = stored.name();
        let act = if change.proposed.is_some() { "edit" } else { "deletion" };
        let finding = if stored.is_rendered() {
            if change.proposed.is_none() && !is_in_use(name, cx) {
                continue;
            }
            RULE.finding(format!("`{name}` is a rendered config, and its {act} can degrade the Nodes that have it"))
                .help("change the MachineConfigs that it is rendered from; `oc adm prune renderedmachineconfigs` removes the unused")
        } else if stored.is_generated() {
            RULE.finding(format!(
                "`{name}` is generated, so the operator will undo this {act}, and Nodes may update twice"
            ))
            .help(format!("instead, {}", alternative(name)))
        } else {
            continue;
        };
        cx.report(finding.about(stored.reference()));
    }
}

/// Without the Nodes, it may be.
fn is_in_use(rendered: &str, cx: &Context) -> bool {
    let (Ok(pools), Ok(nodes)) = (cx.select::<Pool>(None, ""), cx.select::<Node>(None, "")) else { return true };
    pools.iter().any(|pool| [pool.target(), pool.completed()].contains(&Some(rendered)))
        || nodes
            .iter()
            .map(|node| node.annotations())
            .any(|it| it.current_config == rendered || it.desired_config == rendered)
}

fn alternative(name: &str) -> &'static str {
    match name.split_once("-generated-").map(|(_, generator)| generator) {
        Some("registries") => "change the mirror sets, the image policies or `image.config`",
        Some(generator) if generator.starts_with("kubelet") => "change a KubeletConfig",
        Some(generator) if generator.starts_with("containerruntime") => "change a ContainerRuntimeConfig",
        _ => "add a MachineConfig of your own whose name sorts later",
    }
}
