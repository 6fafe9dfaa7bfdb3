//! A pool's rendered config, and where each part came from. It shows no contents.

use mco_render::{Origin, Rendered, Setting};
use plimsoll_sdk::{Context, Object, Result, Table};
use serde_json::json;

use crate::{
    configs::{COLLECT, Configs},
    explain::secrets,
    kinds::Pool,
    operator::Operator,
};

pub fn show(pool: &Object<Pool>, cx: &mut Context) -> Result {
    let Some(name) = pool.target() else { return Ok(()) };
    let operator = Operator::look_up([pool], cx)?;
    let configs = Configs::look_up([pool].into_iter(), &[], operator.release, cx);
    let (parts, remark) = match configs.target_of(pool, &operator, cx) {
        Ok(config) if config.sources().is_empty() => (
            parts(&config),
            Some(format!("the input's MachineConfigs do not merge to it, so no source is named; {COLLECT}")),
        ),
        Ok(config) => (parts(&config), None),
        Err(reason) => (Vec::new(), Some(reason)),
    };
    let mut table = Table::new(format!("What `{name}` holds"), &["Part", "Name", "Mode", "From"]);
    for Part { part, name, mode, from } in &parts {
        table.push([(*part).into(), name.clone(), mode.clone().unwrap_or_default(), from.join(", ")], from.len() > 1);
    }
    let mut tables = Vec::from_iter((!parts.is_empty()).then_some(table));
    if let Some(remark) = &remark {
        let mut table = Table::new(format!("What is not known of `{name}`"), &[""]);
        table.push([remark.clone()], false);
        tables.push(table);
    }
    cx.normal_form(json!({"rendered": name, "parts": parts, "unknown": remark}), tables);
    Ok(())
}

#[derive(serde::Serialize)]
struct Part {
    part: &'static str,
    name: String,
    mode: Option<String>,
    /// The MachineConfigs that set it, in merge order.
    from: Vec<String>,
}

fn parts(config: &Rendered) -> Vec<Part> {
    let part = |part, name: &str, origins: &[Origin]| {
        let sources = origins.iter().filter(|_| !config.sources().is_empty());
        Part { part, name: name.into(), mode: None, from: sources.map(|origin| origin.config.to_string()).collect() }
    };
    let setting = |kind, setting: &Setting| part(kind, &secrets::mask(&setting.value), setting.origin.as_slice());

    let mut parts = Vec::new();
    for file in config.files() {
        parts.push(Part { mode: Some(format!("{:04o}", file.mode())), ..part("file", file.path(), file.origins()) });
    }
    for unit in config.units() {
        parts.push(part("unit", unit.name(), unit.origins()));
        for dropin in unit.dropins() {
            parts.push(part("dropin", &format!("{}.d/{}", unit.name(), dropin.name()), dropin.origins()));
        }
    }
    parts.extend(config.ssh_keys().map(|origins| part("SSH key", secrets::HIDDEN, origins)));
    parts.extend(config.kernel_arguments().iter().map(|argument| setting("kernel argument", argument)));
    parts.extend(config.extensions().iter().map(|extension| setting("extension", extension)));
    parts.extend([setting("kernel type", config.kernel_type()), setting("OS image", config.os_image())]);
    parts
}
