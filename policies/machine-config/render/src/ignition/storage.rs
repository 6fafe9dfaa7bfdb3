//! The rules for `storage`.

use std::collections::BTreeSet;

use super::{
    node::{FILES, Node},
    resource,
    schema::Version,
};
use crate::{mode, path, refusal::Refusal};

const FORMATS: [&str; 6] = ["btrfs", "ext4", "none", "swap", "vfat", "xfs"];
const RAID_LEVELS: [&str; 9] = ["linear", "stripe", "mirror", "0", "1", "4", "5", "6", "10"];

type Check = fn(&Node, Version) -> Result<(), Refusal>;

/// Each list, what an entry of it is called, the field that names the entry, and its rules.
const LISTS: [(&str, &str, &str, Check); 7] = [
    ("files", "file", "path", check_file),
    ("directories", "directory", "path", check_inode),
    ("links", "link", "path", check_link),
    ("disks", "disk", "device", check_disk),
    ("filesystems", "filesystem", "device", check_filesystem),
    ("raid", "array", "name", check_raid),
    ("luks", "LUKS device", "name", check_luks),
];

pub fn check_entries(root: &Node, version: Version) -> Result<(), Refusal> {
    for (list, noun, key, check) in LISTS {
        for entry in root.list(&["storage", list]) {
            check(entry, version).map_err(|refusal| refusal.within(noun, entry.text(key).unwrap_or_default()))?;
        }
    }
    Ok(())
}

/// The operator's own rule: no file has the setuid, setgid or sticky bit.
pub fn check_permissions(root: &Node) -> Result<(), Refusal> {
    root.list(FILES).iter().try_for_each(|file| {
        mode::check(file, mode::PERMISSIONS).map_err(|refusal| refusal.within("file", path_of(file)))
    })
}

/// Nothing lies below a link of the same config.
pub fn check_links(root: &Node) -> Result<(), Refusal> {
    let links: BTreeSet<_> = root.list(&["storage", "links"]).iter().map(path_of).collect();
    for entry in inodes(root) {
        if let Some(link) = path::ancestors(path_of(entry)).find(|directory| links.contains(directory)) {
            return Err(entry.invalid(format!("`{}` is below the link `{link}`", path_of(entry))));
        }
    }
    Ok(())
}

/// Files, directories and links.
pub fn inodes(root: &Node) -> impl Iterator<Item = &Node> {
    ["files", "directories", "links"].into_iter().flat_map(|list| root.list(&["storage", list]))
}

pub fn path_of(inode: &Node) -> &str {
    inode.text("path").unwrap_or_default()
}

fn check_path(entry: &Node, field: &str, version: Version) -> Result<(), Refusal> {
    let path = entry.text(field).unwrap_or_default();
    let problem = if path.is_empty() {
        "is missing"
    } else if !path.starts_with('/') {
        "is not absolute"
    } else if version >= Version(3, 0) && path::clean(path) != path {
        "has a `.`, a `..`, or a doubled or trailing slash"
    } else {
        return Ok(());
    };
    entry.require(field, false, &format!("the {field} {problem}"))
}

fn check_inode(inode: &Node, version: Version) -> Result<(), Refusal> {
    check_path(inode, "path", version)?;
    for field in ["user", "group"] {
        let is_ambiguous = inode.get(field).is_some_and(|owner| owner.get("id").is_some() && owner.has_text("name"));
        inode.require(field, !is_ambiguous, "an owner cannot have both an `id` and a `name`")?;
    }
    mode::check(inode, mode::WITH_SPECIAL_BITS)
}

fn check_file(file: &Node, version: Version) -> Result<(), Refusal> {
    check_inode(file, version)?;
    let is_fine = file.flag("overwrite") != Some(true) || file.at(&["contents", "source"]).is_some();
    file.require("contents", is_fine, "there is no `contents.source` to overwrite it with")?;
    file.get("contents").into_iter().chain(file.list(&["append"])).try_for_each(|it| resource::check(it, version))
}

fn check_link(link: &Node, version: Version) -> Result<(), Refusal> {
    check_inode(link, version)?;
    link.require("target", link.has_text("target"), "the target is missing")
}

fn check_disk(disk: &Node, version: Version) -> Result<(), Refusal> {
    check_path(disk, "device", version)?;
    disk.list(&["partitions"]).iter().try_for_each(|partition| {
        let is_named = partition.get("number").or(partition.get("label")).is_some();
        partition.require("label", is_named, "a partition needs a label or a number")
    })
}

fn check_filesystem(filesystem: &Node, version: Version) -> Result<(), Refusal> {
    check_path(filesystem, "device", version)?;
    if filesystem.has_text("path") {
        check_path(filesystem, "path", version)?;
    }
    let is_fine = match filesystem.text("format") {
        None | Some("") => !["path", "label", "uuid"].iter().any(|field| filesystem.has_text(field)),
        Some(format) => FORMATS.contains(&format),
    };
    filesystem.require("format", is_fine, "the format must be btrfs, ext4, none, swap, vfat or xfs")
}

fn check_raid(array: &Node, _: Version) -> Result<(), Refusal> {
    let level = array.text("level").unwrap_or_default();
    let number = level.strip_prefix("raid").filter(|number| number.parse::<u8>().is_ok());
    array.require("level", RAID_LEVELS.contains(&number.unwrap_or(level)), "the level is missing or unknown")?;
    array.require("devices", array.get("devices").is_some(), "it has no devices")
}

fn check_luks(luks: &Node, version: Version) -> Result<(), Refusal> {
    luks.require("name", !luks.text("name").unwrap_or_default().contains('/'), "the name has a slash")?;
    check_path(luks, "device", version)?;
    for tang in luks.list(&["clevis", "tang"]) {
        tang.require("url", tang.text("url").is_some_and(resource::is_http), "a Tang server needs an HTTP URL")?;
        tang.require("thumbprint", tang.has_text("thumbprint"), "a Tang server needs a thumbprint")?;
    }
    luks.get("keyFile").map_or(Ok(()), |key_file| resource::check(key_file, version))
}
