//! The fields of an Ignition config, and the versions of the spec that have each.

use std::{borrow::Cow, fmt};

use self::Type::{Flag, List, Number, Record, Text};
use super::node::Node;

/// A version of the spec. The third number is always 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8);

pub const NEWEST: Version = Version(3, 5);

impl Version {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..=2).map(|minor| Self(2, minor)).chain((0..=NEWEST.1).map(|minor| Self(3, minor)))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.0", self.0, self.1)
    }
}

#[derive(Clone, Copy)]
pub enum Type {
    Flag,
    Number,
    Text,
    Record(&'static [Field]),
    List(&'static Type, Key),
}

/// What makes two items of a list the same entry.
#[derive(Clone, Copy)]
pub enum Key {
    /// Nothing: items may repeat, and lists are concatenated.
    None,
    Itself,
    Field(&'static str),
    /// The number, or failing that the label.
    Partition,
}

impl Key {
    pub fn of(self, item: &Node) -> Option<Cow<'_, str>> {
        let text = match (self, item.number("number")) {
            (Self::None, _) => return None,
            (Self::Itself, _) => item.as_text(),
            (Self::Field(name), _) => item.text(name),
            (Self::Partition, Some(number)) => return Some(format!(":{number}").into()),
            (Self::Partition, _) => item.text("label"),
        };
        Some(text.unwrap_or_default().into())
    }
}

pub struct Field {
    pub name: &'static str,
    pub r#type: Type,
    /// Lists of one record that have the same key space cannot both hold a key.
    pub key_space: &'static str,
    since: Version,
    until: Version,
}

impl Field {
    pub fn is_in(&self, version: Version) -> bool {
        (self.since..=self.until).contains(&version)
    }

    const fn since(self, major: u8, minor: u8) -> Self {
        Self { since: Version(major, minor), ..self }
    }

    const fn spec2_only(self) -> Self {
        Self { until: Version(2, 2), ..self }
    }

    const fn key_space(self, key_space: &'static str) -> Self {
        Self { key_space, ..self }
    }
}

const fn field(name: &'static str, r#type: Type) -> Field {
    Field { name, r#type, key_space: name, since: Version(2, 0), until: NEWEST }
}

const SET: Type = List(&Text, Key::Itself);
const OPTIONS: Type = List(&Text, Key::None);
const BY_NAME: Key = Key::Field("name");
const BY_PATH: Key = Key::Field("path");
const BY_DEVICE: Key = Key::Field("device");
const RESOURCES: Type = List(&RESOURCE, Key::Field("source"));

pub const CONFIG: &[Field] = &[
    field("ignition", IGNITION),
    field("kernelArguments", KERNEL_ARGUMENTS).since(3, 3),
    field("networkd", Record(&[field("units", List(&UNIT, BY_NAME))])).spec2_only(),
    field("passwd", Record(&[field("groups", List(&GROUP, BY_NAME)), field("users", List(&USER, BY_NAME))])),
    field("storage", STORAGE),
    field("systemd", Record(&[field("units", List(&UNIT, BY_NAME))])),
];

const IGNITION: Type = Record(&[
    field("config", REFERENCES),
    field("proxy", Record(&[field("httpProxy", Text), field("httpsProxy", Text), field("noProxy", SET)])).since(3, 1),
    field("security", Record(&[field("tls", Record(&[field("certificateAuthorities", RESOURCES)]))])).since(2, 2),
    field("timeouts", Record(&[field("httpResponseHeaders", Number), field("httpTotal", Number)])).since(2, 1),
    field("version", Text),
]);

const REFERENCES: Type = Record(&[
    field("append", RESOURCES).spec2_only(),
    field("merge", RESOURCES).since(3, 0),
    field("replace", RESOURCE),
]);

const RESOURCE: Type = Record(&[
    field("compression", Text),
    field("httpHeaders", List(&Record(&[field("name", Text), field("value", Text)]), BY_NAME)).since(3, 1),
    field("source", Text),
    field("verification", Record(&[field("hash", Text)])),
]);

const KERNEL_ARGUMENTS: Type =
    Record(&[field("shouldExist", SET).key_space("arguments"), field("shouldNotExist", SET).key_space("arguments")]);

const GROUP: Type = Record(&[
    field("gid", Number),
    field("name", Text),
    field("passwordHash", Text),
    field("shouldExist", Flag).since(3, 2),
    field("system", Flag),
]);

const USER: Type = Record(&[
    field("gecos", Text).since(2, 1),
    field("groups", SET).since(2, 1),
    field("homeDir", Text).since(2, 1),
    field("name", Text),
    field("noCreateHome", Flag).since(2, 1),
    field("noLogInit", Flag).since(2, 1),
    field("noUserGroup", Flag).since(2, 1),
    field("passwordHash", Text),
    field("primaryGroup", Text).since(2, 1),
    field("shell", Text).since(2, 1),
    field("shouldExist", Flag).since(3, 2),
    field("sshAuthorizedKeys", SET),
    field("system", Flag).since(2, 1),
    field("uid", Number).since(2, 1),
]);

const UNIT: Type = Record(&[
    field("contents", Text),
    field("dropins", List(&Record(&[field("contents", Text), field("name", Text)]), BY_NAME)),
    field("enable", Flag).spec2_only(),
    field("enabled", Flag).since(2, 1),
    field("mask", Flag),
    field("name", Text),
]);

const STORAGE: Type = Record(&[
    field("directories", List(&DIRECTORY, BY_PATH)).since(2, 1).key_space("paths"),
    field("disks", List(&DISK, BY_DEVICE)),
    field("files", List(&FILE, BY_PATH)).key_space("paths"),
    field("filesystems", List(&Record(&[field("name", Text)]), BY_NAME)).spec2_only(),
    field("filesystems", List(&FILESYSTEM, BY_DEVICE)).since(3, 0),
    field("links", List(&LINK, BY_PATH)).since(2, 1).key_space("paths"),
    field("luks", List(&LUKS, BY_NAME)).since(3, 2),
    field("raid", List(&RAID, BY_NAME)),
]);

const OWNER: Type = Record(&[field("id", Number), field("name", Text).since(2, 1)]);

const FILE: Type = Record(&[
    field("append", Flag).since(2, 2).spec2_only(),
    field("append", List(&RESOURCE, Key::None)).since(3, 0),
    field("contents", RESOURCE),
    field("filesystem", Text).spec2_only(),
    field("group", OWNER),
    field("mode", Number),
    field("overwrite", Flag).since(2, 2),
    field("path", Text),
    field("user", OWNER),
]);

const DIRECTORY: Type = Record(&[
    field("filesystem", Text).spec2_only(),
    field("group", OWNER),
    field("mode", Number),
    field("overwrite", Flag).since(2, 2),
    field("path", Text),
    field("user", OWNER),
]);

const LINK: Type = Record(&[
    field("filesystem", Text).spec2_only(),
    field("group", OWNER),
    field("hard", Flag),
    field("overwrite", Flag).since(2, 2),
    field("path", Text),
    field("target", Text),
    field("user", OWNER),
]);

const DISK: Type =
    Record(&[field("device", Text), field("partitions", List(&PARTITION, Key::Partition)), field("wipeTable", Flag)]);

const PARTITION: Type = Record(&[
    field("guid", Text),
    field("label", Text),
    field("number", Number),
    field("resize", Flag).since(3, 2),
    field("shouldExist", Flag).since(3, 0),
    field("sizeMiB", Number).since(3, 0),
    field("startMiB", Number).since(3, 0),
    field("typeGuid", Text),
    field("wipePartitionEntry", Flag).since(3, 0),
]);

const FILESYSTEM: Type = Record(&[
    field("device", Text),
    field("format", Text),
    field("label", Text),
    field("mountOptions", OPTIONS).since(3, 1),
    field("options", OPTIONS),
    field("path", Text),
    field("uuid", Text),
    field("wipeFilesystem", Flag),
]);

const RAID: Type = Record(&[
    field("devices", SET),
    field("level", Text),
    field("name", Text),
    field("options", OPTIONS),
    field("spares", Number),
]);

const LUKS: Type = Record(&[
    field("cex", Record(&[field("enabled", Flag)])).since(3, 5),
    field("clevis", CLEVIS),
    field("device", Text),
    field("discard", Flag).since(3, 4),
    field("keyFile", RESOURCE),
    field("label", Text),
    field("name", Text),
    field("openOptions", SET).since(3, 4),
    field("options", OPTIONS),
    field("uuid", Text),
    field("wipeVolume", Flag),
]);

const CLEVIS: Type = Record(&[
    field("custom", Record(&[field("config", Text), field("needsNetwork", Flag), field("pin", Text)])),
    field("tang", List(&TANG, Key::Field("url"))),
    field("threshold", Number),
    field("tpm2", Flag),
]);

const TANG: Type = Record(&[field("advertisement", Text).since(3, 4), field("thumbprint", Text), field("url", Text)]);
