//! How the operator turns a config of spec 2 into one of spec 3.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use super::{
    node::{Data, FILES, Node, UNITS, USERS},
    schema::Version,
    storage::{self, inodes, path_of},
    validate,
};
use crate::{path, refusal::Refusal};

pub fn upgrade(root: &mut Node, version: Version) -> Result<(), Refusal> {
    root.retain(|name, data| !is_unset(name, data));
    check_convertible(root)?;

    root.update("storage", |storage| drop(storage.remove("filesystems")));
    if let Some(references) = root.get_mut("ignition").and_then(|ignition| ignition.get_mut("config")) {
        rename(references, "append", "merge");
    }
    if version < Version(2, 2) {
        for list in [FILES, &["storage", "directories"]] {
            root.list_mut(list).into_iter().flatten().for_each(|inode| inode.set_default("mode", Data::Number(0)));
        }
    }
    for file in root.list_mut(FILES).into_iter().flatten() {
        upgrade_file(file);
    }
    for unit in root.list_mut(UNITS).into_iter().flatten() {
        rename(unit, "enable", "enabled");
    }

    // An entry is validated even if a later one of the same name replaces it.
    validate::check_entries(root, version)?;
    storage::check_permissions(root)?;
    keep_last(root, FILES, "path", |_, _| {});
    keep_last(root, UNITS, "name", inherit_dropins);
    keep_last(root, USERS, "name", |user, earlier| append(user, "sshAuthorizedKeys", earlier));
    for user in root.list_mut(USERS).into_iter().flatten() {
        drop_repeats(user, "sshAuthorizedKeys", 0, Node::as_text);
    }

    for list in ["files", "directories", "links"] {
        for inode in root.list_mut(&["storage", list]).into_iter().flatten() {
            let clean = path::clean(path_of(inode));
            inode.update("path", |path| path.data = Data::Text(clean.into()));
            inode.remove("filesystem");
        }
    }
    Ok(())
}

/// Spec 2 tells a zero value from an absent one in only a few fields.
fn is_unset(name: &str, data: &Data) -> bool {
    match data {
        Data::Text(text) => text.is_empty() && !matches!(name, "passwordHash" | "hash"),
        Data::Flag(flag) => !flag && !matches!(name, "enabled" | "overwrite"),
        Data::Number(number) => *number == 0 && name == "spares",
        Data::Record(_) | Data::List(_) => false,
    }
}

fn check_convertible(root: &Node) -> Result<(), Refusal> {
    root.require("networkd", root.get("networkd").is_none(), "`networkd` units are not supported")?;
    for filesystem in root.list(&["storage", "filesystems"]) {
        filesystem.require(
            "name",
            filesystem.text("name") == Some("root"),
            "spec 2 allows only the `root` filesystem",
        )?;
    }
    for user in root.list(USERS) {
        user.require("name", user.text("name") == Some("core"), "spec 2 allows only the user `core`")?;
    }
    for inode in inodes(root) {
        let path = path_of(inode);
        if inode.get("filesystem").is_none() {
            return Err(inode.invalid(format!("`{path}` has no `filesystem`, which spec 2 requires")));
        }
        if inode.flag("append") == Some(true) && inode.flag("overwrite") == Some(true) {
            return Err(inode.invalid(format!("`{path}` has both `append` and `overwrite`")));
        }
    }
    Ok(())
}

fn upgrade_file(file: &mut Node) {
    file.set_default("contents", Node::default().data);
    file.update("contents", |contents| contents.set_default("source", Data::Text("".into())));

    let appends = file.flag("append") == Some(true);
    file.set_default("overwrite", Data::Flag(!appends));
    if appends {
        let contents = file.remove("contents").into_iter().collect();
        file.update("append", |append| append.data = Data::List(contents));
    }
}

/// A field that already has the new name wins.
fn rename(record: &mut Node, old: &str, new: &'static str) {
    if let Some(node) = record.remove(old).filter(|_| record.get(new).is_none()) {
        record.insert(new, node);
    }
}

/// Reverses a list and keeps, of the entries that share a key, the one that was last. It absorbs each of the others.
fn keep_last(root: &mut Node, list: &[&str], key: &str, absorb: fn(&mut Node, Node)) {
    let Some(entries) = root.list_mut(list) else { return };
    let mut positions = BTreeMap::new();
    for entry in mem::take(entries).into_iter().rev() {
        let position = *positions.entry(entry.text(key).unwrap_or_default().to_owned()).or_insert(entries.len());
        match entries.get_mut(position) {
            Some(kept) => absorb(kept, entry),
            None => entries.push(entry),
        }
    }
}

/// A dropin that the unit itself repeats stays, and is refused later.
fn inherit_dropins(unit: &mut Node, earlier: Node) {
    let own = unit.list(&["dropins"]).len();
    append(unit, "dropins", earlier);
    drop_repeats(unit, "dropins", own, |dropin| dropin.text("name"));
}

fn append(record: &mut Node, list: &'static str, mut other: Node) {
    let Some(more) = other.list_mut(&[list]) else { return };
    record.set_default(list, Data::List(Vec::new()));
    if let Some(items) = record.list_mut(&[list]) {
        items.append(more);
    }
}

/// Drops each item from index `start` on whose key an earlier item has.
fn drop_repeats(record: &mut Node, list: &str, start: usize, key: fn(&Node) -> Option<&str>) {
    let Some(items) = record.list_mut(&[list]) else { return };
    let mut seen = BTreeSet::new();
    for (index, item) in mem::take(items).into_iter().enumerate() {
        if seen.insert(key(&item).unwrap_or_default().to_owned()) || index < start {
            items.push(item);
        }
    }
}
