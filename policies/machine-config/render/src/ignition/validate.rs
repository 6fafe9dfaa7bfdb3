//! Ignition's rules for a config of spec 3.

use std::collections::BTreeSet;

use super::{
    node::Node,
    resource,
    schema::{CONFIG, Key, NEWEST, Type, Version},
    storage, systemd,
};
use crate::refusal::Refusal;

pub fn config(root: &Node, version: Version) -> Result<(), Refusal> {
    check_entries(root, version)?;
    check_unique(root, Type::Record(CONFIG))?;
    storage::check_links(root)?;
    systemd::check_paths(root)
}

/// The rules that concern one entry at a time, which spec 2 has too.
pub fn check_entries(root: &Node, version: Version) -> Result<(), Refusal> {
    let merged = root.list(&["ignition", "config", "merge"]);
    let authorities = root.list(&["ignition", "security", "tls", "certificateAuthorities"]);
    for reference in merged.iter().chain(authorities) {
        reference.require("source", reference.has_text("source"), "the reference has no source")?;
    }
    for reference in merged.iter().chain(authorities).chain(root.at(&["ignition", "config", "replace"])) {
        resource::check(reference, version)?;
    }
    storage::check_entries(root, version)?;
    systemd::check_units(root)
}

fn check_unique(node: &Node, r#type: Type) -> Result<(), Refusal> {
    let Type::Record(fields) = r#type else { return Ok(()) };
    let mut seen = BTreeSet::new();
    for field in fields.iter().filter(|field| field.is_in(NEWEST)) {
        let Some(child) = node.get(field.name) else { continue };
        let Type::List(item_type, key) = field.r#type else {
            check_unique(child, field.r#type)?;
            continue;
        };
        for item in child.items() {
            if key.of(item).is_some_and(|value| !seen.insert((field.key_space, value))) {
                return Err(item.invalid(repeated(item, key, field.name)));
            }
            check_unique(item, *item_type)?;
        }
    }
    Ok(())
}

/// Other keys than these three may be secrets: an SSH key, or a source.
fn repeated(item: &Node, key: Key, list: &str) -> String {
    match key {
        Key::Field(name @ ("path" | "name" | "device")) => {
            format!("`{list}` repeats the {name} `{}`", item.text(name).unwrap_or_default())
        }
        _ => format!("`{list}` repeats an entry"),
    }
}
