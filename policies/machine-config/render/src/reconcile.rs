//! The checks that a rendered config must pass to replace another.

use std::collections::BTreeMap;

use openshift::release::Release;
use serde::Deserialize;

use crate::{
    contents::DecodeError,
    extensions,
    ignition::{self, FILES, Node, USERS},
    origin::Origin,
    refusal::{Refusal, RefusalKind, Refuser},
    rendered::Rendered,
    since,
};

const FORCE_FILE: &str = "/run/machine-config-daemon-force";
/// What etcd accepts in one request: 1.5 MiB.
const MAX_RENDERED_SIZE: usize = 3 << 19;
/// About what a rendered MachineConfig's metadata and the keys of its spec take.
const ENVELOPE_SIZE: usize = 700;

/// The sections that only Ignition's first boot can apply: the name in the operator's message, where the section is,
/// and the override that waives it.
const FIRST_BOOT_SECTIONS: [(&str, &[&str], Option<&str>); 6] = [
    ("kargs", &["kernelArguments"], None),
    ("disks", &["storage", "disks"], Some("Disks")),
    ("filesystems", &["storage", "filesystems"], Some("FileSystems")),
    ("raid", &["storage", "raid"], Some("Raid")),
    ("directories", &["storage", "directories"], None),
    ("links", &["storage", "links"], None),
];

/// MachineConfiguration's `spec.irreconcilableValidationOverrides`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Overrides {
    /// Any of `Disks`, `FileSystems` and `Raid`.
    pub storage: Vec<String>,
    /// Set this if the cluster enables Tech Preview. From 4.20 to 4.22 the overrides count only then.
    #[serde(skip)]
    pub tech_preview: bool,
}

impl Overrides {
    fn waives(&self, section: &str, release: Release) -> bool {
        let since = if self.tech_preview { since::OVERRIDES_PREVIEW } else { since::OVERRIDES };
        release >= since && self.storage.iter().any(|waived| waived == section)
    }
}

/// A file whose contents exceed the caller's limit, so that it is not known whether the daemon can write it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Oversized {
    /// The file's path.
    pub path: String,
    /// In bytes.
    pub limit: u64,
    /// The entry that supplied the contents.
    pub origin: Option<Origin>,
}

/// Why the controller would not make `target` the pool's rendered config in place of `current`.
///
/// Up to 4.15, and for a pool that has no rendered config yet, it checks nothing but the size, and the rest is left to
/// [`refusal_before_preparing`].
pub fn controller_refusal(
    current: Option<&Rendered>,
    target: &Rendered,
    overrides: &Overrides,
    release: Release,
) -> Option<Refusal> {
    let current = current.filter(|_| release >= since::CONTROLLER_CHECKS);
    let refusal = current.and_then(|current| reconcile(current, target, overrides, release).err());
    refusal.or_else(|| if release >= since::SIZE_LIMIT { check_size(target).err() } else { None })
}

/// Why the daemon of a Node that runs `current` would not start on `target`.
///
/// Its safety check of `registries.conf` comes after this one, and is the caller's.
pub fn refusal_before_preparing(
    current: &Rendered,
    target: &Rendered,
    overrides: &Overrides,
    release: Release,
) -> Option<Refusal> {
    reconcile(current, target, overrides, release).err().map(|refusal| refusal.by(Refuser::DaemonPreparing))
}

/// Why the daemon would fail after any drain: a file that it cannot decode, or an unknown extension.
///
/// No more than `limit` bytes of a file are gunzipped. A larger one is an error unless something else is refused.
pub fn refusal_when_applying(
    current: &Rendered,
    target: &Rendered,
    limit: u64,
    release: Release,
) -> Result<Option<Refusal>, Oversized> {
    let written: BTreeMap<_, _> = current.files().map(|file| (file.path(), file)).collect();
    let mut oversized = None;
    for file in target.files() {
        // A Node has gunzipped its current files before, but Ignition may have fetched a remote one at first boot.
        let is_new = written.get(file.path()) != Some(&file);
        let error = if is_new && file.is_gzipped() && oversized.is_none() {
            file.size(limit).err()
        } else {
            file.source().filter(|source| !source.starts_with("data:")).map(|_| DecodeError::NotDataUrl)
        };
        match error {
            None => {}
            Some(DecodeError::TooLarge { limit }) => {
                oversized = Some(Oversized { path: file.path().to_owned(), limit, origin: file.origin().cloned() });
            }
            Some(error) => {
                let refusal = Refusal::new(RefusalKind::Undecodable, file.origin(), error.to_string());
                return Ok(Some(refusal.within("file", file.path()).by(Refuser::DaemonApplying)));
            }
        }
    }
    match extensions::check(target.extensions(), release) {
        Err(refusal) => Ok(Some(refusal.by(Refuser::DaemonApplying))),
        Ok(()) => oversized.map_or(Ok(None), Err),
    }
}

/// The reasons are worded as the operator's are, so that they can be matched with a pool's condition.
fn reconcile(current: &Rendered, target: &Rendered, overrides: &Overrides, release: Release) -> Result<(), Refusal> {
    let (old, new) = (&current.ignition, &target.ignition);
    ignition::validate_merged(new)?;

    check_unchanged(old, new, &["passwd", "groups"], "Passwd Groups")?;
    if old.list(USERS) != new.list(USERS) {
        check_users(new.list(USERS))?;
    }
    for (name, path, waiver) in FIRST_BOOT_SECTIONS {
        let is_waived = waiver.is_some_and(|waiver| overrides.waives(waiver, release));
        let removes_all_links = name == "links" && new.at(path).is_none();
        if !is_waived && !removes_all_links {
            check_unchanged(old, new, path, name)?;
        }
    }
    new.list(FILES).iter().try_for_each(check_file)?;
    if current.fips() != target.fips() {
        return Err(unreconcilable(target.fips.as_ref().or(current.fips.as_ref()), "detected change to FIPS flag"));
    }
    Ok(())
}

fn check_unchanged(old: &Node, new: &Node, path: &[&str], name: &str) -> Result<(), Refusal> {
    let (old, new) = (old.at(path), new.at(path));
    if old == new {
        return Ok(());
    }
    Err(unreconcilable(Node::blame(old, new).first().copied(), format!("ignition {name} section contains changes")))
}

fn check_users(users: &[Node]) -> Result<(), Refusal> {
    const UNSUPPORTED: &str = "ignition passwd user section contains unsupported changes";
    if let Some(other) = users.iter().find(|user| user.text("name") != Some("core")) {
        let name = other.text("name").unwrap_or_default();
        return Err(unreconcilable(other.origin(), format!("{UNSUPPORTED}: non-core user `{name}`")));
    }
    let Some(core) = users.first() else { return Ok(()) };
    if core.get("sshAuthorizedKeys").or(core.get("passwordHash")).is_none() {
        return Err(unreconcilable(
            core.origin(),
            format!("{UNSUPPORTED}: user must be core and have 1 or more sshKeys"),
        ));
    }
    match core.fields().find(|(name, _)| !matches!(*name, "name" | "sshAuthorizedKeys" | "passwordHash")) {
        Some((name, field)) => {
            let reason = format!("SSH keys and password hash are not reconcilable: user `core` also sets `{name}`");
            Err(unreconcilable(field.origin(), reason))
        }
        None => Ok(()),
    }
}

fn check_file(file: &Node) -> Result<(), Refusal> {
    let path = file.text("path").unwrap_or_default();
    if let Some(append) = file.get("append") {
        return Err(unreconcilable(append.origin(), format!("ignition file {path} includes append")));
    }
    if path == FORCE_FILE {
        return Err(unreconcilable(file.origin(), format!("cannot create {path} via Ignition")));
    }
    Ok(())
}

fn check_size(target: &Rendered) -> Result<(), Refusal> {
    let lists = target.kernel_arguments().iter().chain(target.extensions());
    let settings = lists.chain([target.os_image(), target.extensions_image()]);
    let settings_size: usize = settings.map(|setting| ignition::string_size(&setting.value) + 1).sum();
    let size = ENVELOPE_SIZE + settings_size + ignition::json_size(&target.ignition);
    if size <= MAX_RENDERED_SIZE {
        return Ok(());
    }
    let largest = target.files().max_by_key(|file| file.source().map_or(0, str::len));
    let reason = format!("the rendered config takes about {size} bytes, and the limit is {MAX_RENDERED_SIZE}");
    Err(Refusal::new(RefusalKind::TooLarge, largest.and_then(|file| file.origin()), reason))
}

fn unreconcilable(origin: Option<&Origin>, reason: impl Into<String>) -> Refusal {
    Refusal::new(RefusalKind::Unreconcilable, origin, reason)
}
