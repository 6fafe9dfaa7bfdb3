//! `plimsoll normalize`: each index's effective config beside its Machine's.

use openshift::words;
use plimsoll_sdk::{Context, Object, Result, Table};
use serde_json::{Value, json};

use crate::{
    json::{Json, is_within, visit_leaves},
    kinds::Cpms,
    lookup,
    operator::{generator, prediction::MachineInfo},
    provider::Provider,
    report::{operator_error, rollout},
    rules::ROLLOUT,
};

/// Answers with a set's normal form.
pub fn normalize(set: &Object<Cpms>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    let mut cluster = lookup::cluster(set, provider, cx)?;
    lookup::add_machines(&mut cluster, cx)?;
    if let Some(reason) = cluster.missing_machines() {
        cx.undecided(&ROLLOUT, reason);
    }
    let machines = match operator_error::predict_or_report(&cluster, cx)? {
        Some(prediction) => prediction.machines,
        None => {
            let reason = "the operator gives up on this set, so it has no effective config: run `plimsoll check`";
            cx.undecided(&ROLLOUT, reason);
            Vec::new()
        }
    };
    let mut form = json!({
        "release": cluster.release().to_string(),
        "releaseAssumed": cluster.release_is_assumed,
        "machines": machines.iter().map(machine_json).collect::<Value>(),
    });
    if let Ok(Some(generated)) = generator::generate(&cluster) {
        form.put("/generated", generated.set.at("/spec").clone());
    }
    cx.normal_form(form, machines.iter().map(side_by_side).collect());
    Ok(())
}

fn machine_json(info: &MachineInfo) -> Value {
    let differences = info.differences.iter().map(|difference| rollout::difference_json(info, difference));
    json!({
        "name": info.machine.name(),
        "index": info.index,
        "failureDomain": info.domain.as_ref().map(|domain| &domain.entry),
        "desired": info.desired.config(),
        "actual": info.actual,
        "needsUpdate": info.is_outdated(),
        "differences": differences.collect::<Value>(),
    })
}

fn side_by_side(info: &MachineInfo) -> Table {
    let columns = ["field", "desired", "on the Machine", "from", "difference"];
    let mut table = Table::new(rollout::table_title(info), &columns);
    for path in leaf_paths([info.desired.config(), &info.actual]) {
        let desired = info.desired.config().at(&path);
        let actual = info.actual.at(&path);
        let difference = info.differences.iter().find(|difference| is_within(&path, &difference.path));
        let class = match difference {
            Some(difference) => difference.class.name(),
            None if desired == actual => "",
            None => "ignored",
        };
        let origin = info.desired.origin(&path).name();
        let cells = [words::field(&path), words::flow(desired), words::flow(actual), origin.into(), class.into()];
        table.push(cells, difference.is_some());
    }
    table
}

/// The paths of both configs' leaves. One that only the second has goes after the last that both have.
fn leaf_paths(configs: [&Value; 2]) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for config in configs {
        let mut next = 0;
        visit_leaves(config, "", &mut |path, _| {
            match paths.iter().position(|known| known == path) {
                Some(position) => next = position,
                None => paths.insert(next, path.into()),
            }
            next += 1;
        });
    }
    paths
}
