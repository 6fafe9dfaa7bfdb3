//! What a change probably does, where only the operator's templates could tell.

use mco_generators::Likely;
use mco_render::{Action, Cause, Subject};
use plimsoll_sdk::{Context, Object, Severity};
use serde_json::json;

use super::{RULE, Summary};
use crate::{forecast::Forecast, kinds::Pool, update::spoken};

pub fn check(forecast: &Forecast, pool: &Object<Pool>, cx: &mut Context) {
    let reaches = |likely: &&Likely| likely.pools.iter().any(|role| role == pool.name() || pool.selects_role(role));
    let is_empty = forecast.pools.stored(pool.name()).is_some_and(|stored| stored.status.machine_count == Some(0));
    for likely in forecast.generated.likely.iter().filter(reaches).filter(|_| !is_empty) {
        let actions = actions(likely, forecast);
        let is_disruptive = actions.contains(&Action::Reboot) || actions.contains(&Action::Drain);
        let summary = Summary {
            actions: actions.iter().map(Action::to_string).collect(),
            drain: is_disruptive && !forecast.operator.is_single_node,
            files: likely.files.iter().map(String::as_str).collect(),
            ..Summary::default()
        };
        let verb = if summary.reboots() && summary.drain { "drain and reboot".into() } else { spoken(&actions) };
        let when = if pool.spec.paused { " once it is no longer paused" } else { "" };
        let (name, cause) = (pool.name(), &likely.cause);
        let message = format!(
            "the Nodes of pool `{name}` will probably {verb}{when}, because of a change to {} `{}`",
            cause.kind, cause.name
        );
        let finding = RULE
            .finding(message)
            .about(pool.reference())
            .key(format!("{cause} {}", likely.field))
            .severity(if is_disruptive { Severity::Warning } else { Severity::Note })
            .related(cause, &likely.field, "goes into the operator's templates")
            .note(format!("this is not certain: {}", likely.doubt));
        cx.report(finding.data(summary.to_json(name, json!({"certain": false}))));
    }
}

fn actions(likely: &Likely, forecast: &Forecast) -> Vec<Action> {
    let of_file = |path: &String| Cause::new(Subject::File(path.clone()), &forecast.operator.policies).actions;
    let mut actions: Vec<_> = likely.files.iter().flat_map(of_file).filter(|action| *action != Action::None).collect();
    if likely.units || !likely.kernel_arguments.is_empty() || actions.contains(&Action::Reboot) {
        return vec![Action::Reboot];
    }
    if actions.is_empty() {
        actions.push(Action::None);
    }
    actions
}
