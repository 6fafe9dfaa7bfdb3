//! Part of a change never reaches a Node.

use std::collections::BTreeMap;

use mco_generators::Ignored;
use mco_render::{Hidden, Rendered};
use openshift::words::{field, short_list};
use plimsoll_sdk::{Context, Finding, Object, Reference, Rule, Severity};
use serde_json::json;

use crate::{
    forecast::{Forecast, Render},
    kinds::{Config, Pool, ROLE},
};

pub const RULE: Rule = Rule::new("machineconfig/no-effect", Severity::Warning, "Part of a change never reaches a Node")
    .documented(include_str!("no_effect.md"));

pub fn check(forecast: &Forecast, renders: &[(&Object<Pool>, Render)], cx: &mut Context) {
    let has_all_pools = renders.iter().all(|(pool, _)| !pool.is_excerpt());
    for (config, _) in forecast.proposal.written_configs().filter(|(config, _)| !config.is_rendered()) {
        if has_all_pools && !renders.iter().any(|(pool, _)| pool.selects(config)) {
            let names: Vec<_> = renders.iter().map(|(pool, _)| pool.name()).collect();
            cx.report(unselected(config).note(format!("the pools are {}", short_list(&names))));
        }
    }
    check_ignored_keys(forecast, cx);
    check_hidden(forecast, renders, cx);
    check_generators(forecast, |_| true, cx);
}

pub fn check_without_pools(forecast: &Forecast, cx: &mut Context) {
    for (config, _) in forecast.proposal.written_configs().filter(|(config, _)| !config.has_labels()) {
        cx.report(unselected(config));
    }
    check_ignored_keys(forecast, cx);
    check_generators(forecast, |ignored| !ignored.field.ends_with("/machineConfigPoolSelector"), cx);
}

pub fn report_stalled(pool: &Object<Pool>, reason: &str, cx: &mut Context) {
    let message = format!("this change would not reach pool `{}`, because {reason}", pool.name());
    cx.report(finding(message, pool.reference(), "stalled"));
}

fn finding(message: String, object: &Reference, cause: &str) -> Finding {
    RULE.finding(message).about(object).key(cause).data(json!({"cause": cause}))
}

fn unselected(config: &Object<Config>) -> Finding {
    let finding =
        finding(format!("no pool selects `{}`, so it does nothing", config.name()), config.reference(), "unselected");
    match config.label(ROLE) {
        Some(_) => finding.at(format!("/metadata/labels/{}", ROLE.replace('/', "~1")), "no pool takes this role"),
        None => finding.at("/metadata/name", "has no role").help(format!("give it a label such as `{ROLE}: worker`")),
    }
}

fn check_ignored_keys(forecast: &Forecast, cx: &mut Context) {
    for (config, stored) in forecast.proposal.written_configs() {
        let read =
            forecast.configs.after.get(config.name()).and_then(|source| source.read(forecast.operator.release).ok());
        for origin in read.into_iter().flat_map(|read| read.ignored_keys()) {
            if !is_unchanged(config, stored, &origin.pointer) {
                let message = format!("Ignition drops `{}` from `{}`", field(&origin.pointer), config.name());
                let finding = finding(message, config.reference(), "dropped").key(&*origin.pointer);
                let help = "check its spelling and `ignition.version`; a Butane file must go through `butane` first";
                cx.report(finding.at(&*origin.pointer, "unknown to this version").help(help));
            }
        }
    }
}

/// A custom pool that overrides the workers' value is at work as intended. So a value counts as hidden only if it is
/// in every pool that selects its config.
fn check_hidden(forecast: &Forecast, renders: &[(&Object<Pool>, Render)], cx: &mut Context) {
    let written: BTreeMap<_, _> = forecast.proposal.written_configs().map(|sides| (sides.0.name(), sides)).collect();
    let is_proposed = |hidden: &&Hidden| match written.get(&*hidden.earlier.config) {
        Some((config, stored)) => !is_unchanged(config, *stored, &hidden.earlier.pointer),
        None => forecast.generated.written.iter().any(|config| *config.name == *hidden.earlier.config),
    };
    let merged: Vec<&Rendered> = renders.iter().filter_map(|(_, render)| render.merged()).collect();
    let mut counts = BTreeMap::<_, (usize, &Hidden)>::new();
    for config in &merged {
        let by_subject: BTreeMap<_, _> =
            config.hidden().iter().filter(is_proposed).map(|it| ((&it.earlier.config, &it.subject), it)).collect();
        by_subject.into_iter().for_each(|(key, hidden)| counts.entry(key).or_insert((0, hidden)).0 += 1);
    }
    for ((name, subject), (count, Hidden { earlier, later, .. })) in counts {
        if count < merged.iter().filter(|config| config.sources().contains(name)).count() {
            continue;
        }
        let Some(author) = forecast.configs.authors_of(name).into_iter().next() else { continue };
        let message = format!("`{}` overrides what `{name}` sets for {subject}", later.config);
        let mut finding = finding(message, &author, "hidden").key(format!("{name} {subject}"));
        if forecast.configs.has_field(earlier) {
            finding = finding.at(&*earlier.pointer, "has no effect");
        }
        if forecast.configs.has_field(later) {
            finding = finding.related(&Config::named(&later.config), &*later.pointer, "wins");
        }
        cx.report(
            finding.note("the workers' configs merge first, each group by name, in which `100-` comes before `99-`"),
        );
    }
}

fn check_generators(forecast: &Forecast, is_certain: fn(&Ignored) -> bool, cx: &mut Context) {
    let Forecast { generated, generated_before, proposal, .. } = forecast;
    let is_new = |ignored: &&Ignored| !generated_before.ignored.contains(ignored);
    for Ignored { object, field: path, reason } in generated.ignored.iter().filter(is_new).filter(|it| is_certain(it)) {
        let message = format!("`{}` of {} `{}` has no effect: {reason}", field(path), object.kind, object.name);
        cx.report(finding(message, object, "ignored").key(path).at(path, "has no effect"));
    }
    // One refused mirror set or image policy holds up all the others, since they share a MachineConfig.
    let held = proposal.generating.iter().filter(|object| object.kind.contains("Image"));
    let old = generated.refused.iter().find(|it| it.object.kind.contains("Image") && !forecast.is_new_refusal(it));
    for (object, refusal) in held.filter_map(|object| Some((object, old?))) {
        let message = format!("this change would wait, because {} is refused: {}", refusal.object, refusal.reason);
        cx.report(finding(message, object, "stalled"));
    }
}

fn is_unchanged(config: &Config, stored: Option<&Object<Config>>, pointer: &str) -> bool {
    let is_same = |stored: &Object<Config>, pointer| stored.0.pointer(pointer) == config.0.pointer(pointer);
    stored.is_some_and(|stored| is_same(stored, pointer) && is_same(stored, "/metadata/labels"))
}
