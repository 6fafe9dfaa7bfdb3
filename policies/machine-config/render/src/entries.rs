//! Views of the files, units and dropins of a configuration. `==` is the daemon's test of "unchanged".

use crate::{ignition::Node, mode, origin::Origin, path};

/// Files that hold credentials whatever their mode. A proxy's URL may include a password.
const SECRET_FILES: [&str; 5] =
    [path::PULL_SECRET, path::INTERNAL_PULL_SECRET, "/etc/mco/proxy.env", "/etc/shadow", "/etc/gshadow"];

/// An entry of `storage.files`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct File<'a>(pub(crate) &'a Node);

impl<'a> File<'a> {
    /// The absolute path.
    pub fn path(self) -> &'a str {
        self.0.text("path").unwrap_or_default()
    }

    /// The mode that the daemon writes.
    pub fn mode(self) -> i64 {
        self.0.number("mode").unwrap_or(mode::DEFAULT)
    }

    /// Whether every user of the Node can read it.
    pub fn is_world_readable(self) -> bool {
        self.mode() & 0o004 != 0
    }

    /// Whether its mode and path allow its contents to be shown.
    pub fn is_printable(self) -> bool {
        // Decimal 700 gives 0274, which was meant to be private. Such slips leave the owner unable to read.
        let is_meant_to_be_read = self.is_world_readable() && self.mode() & 0o400 != 0;
        is_meant_to_be_read && !SECRET_FILES.contains(&self.path()) && !self.path().contains("/.ssh/")
    }

    /// Every entry for this path, in merge order.
    pub fn origins(self) -> &'a [Origin] {
        &self.0.origins
    }

    /// The entry that supplied the contents, or else the last.
    pub fn origin(self) -> Option<&'a Origin> {
        let Some(source) = self.0.at(&["contents", "source"]).and_then(Node::origin) else { return self.0.origin() };
        self.origins().iter().rfind(|entry| entry.config == source.config)
    }

    pub(crate) fn source(self) -> Option<&'a str> {
        self.0.get("contents")?.text("source")
    }

    pub(crate) fn is_gzipped(self) -> bool {
        self.source().is_some()
            && self.0.get("contents").and_then(|contents| contents.text("compression")) == Some("gzip")
    }

    /// Whether the user and the group are certainly the same. Of all names, only root's number is known.
    pub(crate) fn has_same_owner(self, other: File<'_>) -> bool {
        fn identity<'a>(file: File<'a>, field: &str) -> (i64, &'a str) {
            let owner = file.0.get(field);
            let name = owner.and_then(|owner| owner.text("name")).filter(|name| *name != "root");
            (owner.and_then(|owner| owner.number("id")).unwrap_or(0), name.unwrap_or_default())
        }
        ["user", "group"].into_iter().all(|field| identity(self, field) == identity(other, field))
    }
}

/// An entry of `systemd.units`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Unit<'a>(pub(crate) &'a Node);

impl<'a> Unit<'a> {
    /// The name, with its suffix.
    pub fn name(self) -> &'a str {
        self.0.text("name").unwrap_or_default()
    }

    /// The text of the unit file, which is world-readable.
    pub fn contents(self) -> Option<&'a str> {
        self.0.text("contents")
    }

    /// Whether it is enabled or disabled, if any config says.
    pub fn enabled(self) -> Option<bool> {
        self.0.flag("enabled")
    }

    /// Whether it is masked or unmasked, if any config says.
    pub fn mask(self) -> Option<bool> {
        self.0.flag("mask")
    }

    /// The dropins, in order.
    pub fn dropins(self) -> impl Iterator<Item = Dropin<'a>> {
        self.0.list(&["dropins"]).iter().map(Dropin)
    }

    /// Every entry for this name, in merge order.
    pub fn origins(self) -> &'a [Origin] {
        &self.0.origins
    }
}

/// An entry of a unit's `dropins`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dropin<'a>(&'a Node);

impl<'a> Dropin<'a> {
    /// The name, with its suffix.
    pub fn name(self) -> &'a str {
        self.0.text("name").unwrap_or_default()
    }

    /// The text of the dropin, which is world-readable.
    pub fn contents(self) -> Option<&'a str> {
        self.0.text("contents")
    }

    /// Every entry for this name, in merge order.
    pub fn origins(self) -> &'a [Origin] {
        &self.0.origins
    }
}
