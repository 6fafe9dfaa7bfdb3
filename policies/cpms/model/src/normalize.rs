//! `plimsoll normalize`: each index's effective config beside its Machine's.

use plimsoll_sdk::{Context, Object, Result, Table};
use serde_json::{Value, json};

use crate::{
    Json, Provider, Set,
    cluster::Cluster,
    json::{is_within, leaves},
    operator::{generator, plan::Verdict},
    report::{self, rollout},
    rules::ROLLOUT,
    words::{field, flow},
};

/// Answers with a set's normal form.
pub fn normalize(set: &Object<Set>, provider: Option<&dyn Provider>, cx: &mut Context) -> Result {
    let mut cluster = Cluster::around(set, provider, cx)?;
    cluster.find_machines(cx)?;
    if let Some(reason) = cluster.missing_machines() {
        cx.undecided(&ROLLOUT, reason);
    }
    let (mut machines, mut tables) = (Vec::new(), Vec::new());
    let mut form = json!({"release": cluster.site.release.to_string(), "releaseAssumed": cluster.release_is_assumed});
    match report::plan(&cluster, cx)? {
        Some(plan) => {
            machines = plan.verdicts.iter().map(describe).collect();
            tables = plan.verdicts.iter().map(side_by_side).collect();
        }
        None => cx.undecided(
            &ROLLOUT,
            "the operator gives up on this set, so it has no effective config: run `plimsoll check`",
        ),
    }
    form.put("/machines", Value::Array(machines));
    if let Ok(Some(generated)) = generator::generate(&cluster) {
        form.put("/generated", generated.set.at("/spec").clone());
    }
    cx.normal_form(form, tables);
    Ok(())
}

fn describe(verdict: &Verdict) -> Value {
    json!({
        "name": verdict.machine.name(),
        "index": verdict.index,
        "failureDomain": verdict.domain.as_ref().map(|domain| &domain.entry),
        "desired": verdict.desired.config(),
        "actual": verdict.actual,
        "needsUpdate": verdict.is_outdated(),
        "differences": verdict.differences.iter().map(|found| rollout::describe(verdict, found)).collect::<Value>(),
    })
}

fn side_by_side(verdict: &Verdict) -> Table {
    let (desired, actual) = (verdict.desired.config(), &verdict.actual);
    let mut paths: Vec<String> = Vec::new();
    for config in [desired, actual] {
        // A field that only the Machine has goes after the last one that both have.
        let mut next = 0;
        leaves(config, "", &mut |path, _| {
            match paths.iter().position(|known| known == path) {
                Some(place) => next = place,
                None => paths.insert(next, path.into()),
            }
            next += 1;
        });
    }
    let mut table = Table::new(rollout::title(verdict), &["field", "desired", "on the Machine", "from", "difference"]);
    for path in &paths {
        let (left, right) = (desired.at(path), actual.at(path));
        let difference = verdict.differences.iter().find(|difference| is_within(path, &difference.path));
        let class = difference.map_or(if left == right { "" } else { "ignored" }, |difference| difference.class.name());
        let cells = [field(path), flow(left), flow(right), verdict.desired.origin(path).name().into(), class.into()];
        table.push(cells, difference.is_some());
    }
    table
}
