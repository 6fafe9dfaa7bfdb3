//! A file's mode has octal digits, and is read as a decimal number.

use plimsoll_sdk::{Context, Object, Rule, Severity};
use serde_json::json;

use crate::{configs::Sources, forecast::Forecast, kinds::Config};

pub const RULE: Rule =
    Rule::new("machineconfig/decimal-mode", Severity::Warning, "A file's mode looks octal, and is read as decimal")
        .documented(include_str!("decimal_mode.md"));

pub fn check(forecast: &Forecast, config: &Object<Config>, cx: &mut Context) {
    let modes = |sources: &Sources| {
        let read = sources.get(config.name()).and_then(|source| source.read(forecast.operator.release).ok());
        read.map(|read| read.decimal_modes().to_vec()).unwrap_or_default()
    };
    let old = modes(&forecast.configs.before);
    for mode in modes(&forecast.configs.after) {
        if old.iter().any(|old| old.path == mode.path && old.written == mode.written) {
            continue;
        }
        let (path, written, effective, intended) = (&mode.path, mode.written, mode.effective, mode.intended);
        let finding = RULE
            .finding(format!("`mode: {written}` is decimal, so `{path}` gets mode {effective:04o} and not 0{written}"))
            .about(config.reference())
            .key(path)
            .at(&*mode.origin.pointer, format!("means {effective:04o}"))
            .data(json!({"path": path, "written": written, "intended": intended}));
        cx.report(finding.help(format!("write `mode: {intended}`")));
    }
}
