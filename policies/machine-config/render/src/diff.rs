//! What differs between two rendered configs.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    contents::DecodeError,
    entries::{File, Unit},
    ignition::{Node, UNITS},
    origin::{Origin, Setting, Subject},
    rendered::Rendered,
};

/// A file or unit that is added, removed, or unequal in any field.
#[derive(Clone, Copy)]
pub struct Changed<'a, T> {
    /// The path or name.
    pub key: &'a str,
    /// None if it is added.
    pub old: Option<T>,
    /// None if it is removed.
    pub new: Option<T>,
}

impl<'a> Changed<'a, File<'a>> {
    /// Whether only the spelling changes, so that the Node gets the same bytes, mode and owner.
    pub fn is_needless(&self, limit: u64) -> Result<bool, DecodeError> {
        match (self.old, self.new) {
            (Some(old), Some(new)) if old.mode() == new.mode() && old.has_same_owner(new) => {
                old.has_same_contents(new, limit)
            }
            _ => Ok(false),
        }
    }
}

/// The way from one rendered config to another.
pub struct Diff<'a> {
    /// The Node's current config.
    pub old: &'a Rendered,
    /// The target.
    pub new: &'a Rendered,
    /// Sorted by path.
    pub files: Vec<Changed<'a, File<'a>>>,
    /// Sorted by name. A unit changes with its dropins, and with their order.
    pub units: Vec<Changed<'a, Unit<'a>>>,
}

impl<'a> Diff<'a> {
    /// Compares as the daemon does, without decoding any source.
    pub fn between(old: &'a Rendered, new: &'a Rendered) -> Self {
        let files = changes(old.files(), new.files(), File::path);
        let units = changes(old.units(), new.units(), Unit::name);
        Self { old, new, files, units }
    }

    /// The parts that differ, but for the order of files and units. Unequal configs may have none.
    pub fn subjects(&self) -> Vec<Subject> {
        let (old, new) = (self.old, self.new);
        let wholes = [
            (Subject::OsImage, old.os_image() != new.os_image()),
            (Subject::KernelType, old.kernel_type() != new.kernel_type()),
            (Subject::KernelArguments, old.kernel_arguments() != new.kernel_arguments()),
            (Subject::Extensions, old.extensions() != new.extensions()),
            (Subject::ExtensionsImage, old.extensions_image() != new.extensions_image()),
            (Subject::Passwd, old.ignition.get("passwd") != new.ignition.get("passwd")),
        ];
        let wholes = wholes.into_iter().filter(|(_, differs)| *differs).map(|(subject, _)| subject);
        let files = self.files.iter().map(|file| Subject::File(file.key.to_owned()));
        let units = self.units.iter().map(|unit| Subject::Unit(unit.key.to_owned()));
        wholes.chain(files).chain(units).collect()
    }

    /// The fields that bring a difference about, one for each MachineConfig. They belong to the new sources, or to the
    /// old ones where something is withdrawn.
    pub fn origins(&self, subject: &Subject) -> Vec<&'a Origin> {
        let (old, new) = (self.old, self.new);
        let of_lists = |(added, removed): (Vec<&'a Setting>, Vec<&'a Setting>)| {
            added.into_iter().chain(removed).flat_map(|setting| &setting.origin).collect()
        };
        let of_setting = |old: &'a Setting, new: &'a Setting| {
            new.origin.as_ref().or(old.origin.as_ref()).filter(|_| old != new).into_iter().collect()
        };
        let mut origins: Vec<&Origin> = match subject {
            Subject::File(path) => blame(&self.files, path, |file| file.0),
            Subject::Unit(name) | Subject::Dropin { unit: name, .. } => blame(&self.units, name, |unit| unit.0),
            Subject::Passwd => Node::blame(old.ignition.get("passwd"), new.ignition.get("passwd")),
            Subject::KernelArguments => of_lists(self.kernel_arguments()),
            Subject::Extensions => of_lists(self.extensions()),
            Subject::KernelType => of_setting(old.kernel_type(), new.kernel_type()),
            Subject::OsImage => of_setting(old.os_image(), new.os_image()),
            Subject::ExtensionsImage => of_setting(old.extensions_image(), new.extensions_image()),
            Subject::UnitOrder => {
                let moved = old.units().zip(new.units()).find(|(old, new)| old.name() != new.name());
                moved.and_then(|(_, unit)| unit.origins().first()).into_iter().collect()
            }
        };
        // A stored rendered config is worth naming only if no source can be named.
        let is_source = |origin: &&Origin| new.sources().contains(&origin.config);
        if old.sources().is_empty() && origins.iter().any(is_source) {
            origins.retain(is_source);
        }
        let mut seen = BTreeSet::new();
        origins.retain(|origin| seen.insert(&origin.config));
        origins
    }

    /// The kernel arguments that are added, and those that are removed. Both are empty if only the order differs.
    pub fn kernel_arguments(&self) -> (Vec<&'a Setting>, Vec<&'a Setting>) {
        let (old, new) = (self.old.kernel_arguments(), self.new.kernel_arguments());
        (surplus(new, old), surplus(old, new))
    }

    /// The extensions that are added, and those that are removed. Both are empty if only the order differs.
    pub fn extensions(&self) -> (Vec<&'a Setting>, Vec<&'a Setting>) {
        let (old, new) = (self.old.extensions(), self.new.extensions());
        (surplus(new, old), surplus(old, new))
    }

    pub(crate) fn only_reorders_units(&self) -> bool {
        self.units.is_empty() && self.old.ignition.list(UNITS) != self.new.ignition.list(UNITS)
    }
}

fn changes<'a, T: Copy + PartialEq>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
    key_of: fn(T) -> &'a str,
) -> Vec<Changed<'a, T>> {
    let mut pairs: BTreeMap<_, _> = old.map(|entry| (key_of(entry), (Some(entry), None))).collect();
    for entry in new {
        pairs.entry(key_of(entry)).or_default().1 = Some(entry);
    }
    pairs.into_iter().filter(|(_, (old, new))| old != new).map(|(key, (old, new))| Changed { key, old, new }).collect()
}

fn blame<'a, T: Copy>(changes: &[Changed<'a, T>], key: &str, node: fn(T) -> &'a Node) -> Vec<&'a Origin> {
    let change = changes.binary_search_by_key(&key, |change| change.key).ok().and_then(|index| changes.get(index));
    change.map(|change| Node::blame(change.old.map(node), change.new.map(node))).unwrap_or_default()
}

/// The settings of `ours` that remain when each of `theirs` cancels one of its value, from the same config if it can.
fn surplus<'a>(ours: &'a [Setting], theirs: &'a [Setting]) -> Vec<&'a Setting> {
    let mut ours: Vec<_> = ours.iter().collect();
    let mut theirs: Vec<_> = theirs.iter().collect();
    for is_by_config in [true, false] {
        let key = |setting: &'a Setting| {
            (&setting.value, setting.origin.as_ref().filter(|_| is_by_config).map(|origin| &origin.config))
        };
        let mut unmatched: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for setting in theirs {
            unmatched.entry(key(setting)).or_default().push(setting);
        }
        ours.retain(|setting| unmatched.get_mut(&key(setting)).and_then(Vec::pop).is_none());
        theirs = unmatched.into_values().flatten().collect();
    }
    ours
}
