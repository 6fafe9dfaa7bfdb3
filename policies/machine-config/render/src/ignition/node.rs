//! The tree that an Ignition config is read into.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use crate::{
    origin::Origin,
    refusal::{Refusal, RefusalKind},
};

pub const FILES: &[&str] = &["storage", "files"];
pub const UNITS: &[&str] = &["systemd", "units"];
pub const USERS: &[&str] = &["passwd", "users"];

/// A value, and every field that gave one, in merge order. Comparisons ignore the origins.
///
/// An absent field has no node, and nor has an empty record or list unless it is an item of a list.
#[derive(Clone)]
pub struct Node {
    pub data: Data,
    pub origins: Vec<Origin>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    Flag(bool),
    Number(i64),
    /// Shared, so that merging copies no contents.
    Text(Rc<str>),
    /// Keyed by the schema's spelling.
    Record(BTreeMap<&'static str, Node>),
    List(Vec<Node>),
}

impl Node {
    pub fn get(&self, field: &str) -> Option<&Self> {
        if let Data::Record(fields) = &self.data { fields.get(field) } else { None }
    }

    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |node, field| node.get(field))
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &Self)> {
        let fields = if let Data::Record(fields) = &self.data { Some(fields) } else { None };
        fields.into_iter().flatten().map(|(name, node)| (*name, node))
    }

    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn list(&self, path: &[&str]) -> &[Self] {
        self.at(path).map_or(&[], Self::items)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.as_text()
    }

    /// Whether the field is there, and is not `""`.
    pub fn has_text(&self, field: &str) -> bool {
        self.text(field).is_some_and(|text| !text.is_empty())
    }

    pub fn number(&self, field: &str) -> Option<i64> {
        if let Data::Number(number) = self.get(field)?.data { Some(number) } else { None }
    }

    pub fn flag(&self, field: &str) -> Option<bool> {
        if let Data::Flag(flag) = self.get(field)?.data { Some(flag) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        match &self.data {
            Data::Record(fields) => fields.is_empty(),
            Data::List(items) => items.is_empty(),
            Data::Flag(_) | Data::Number(_) | Data::Text(_) => false,
        }
    }

    /// The field that had the last word.
    pub fn origin(&self) -> Option<&Origin> {
        self.origins.last()
    }

    /// Unless `is_valid`, a refusal that points at the field, or at this record if it lacks the field.
    pub fn require(&self, field: &str, is_valid: bool, reason: &str) -> Result<(), Refusal> {
        if is_valid { Ok(()) } else { Err(self.get(field).unwrap_or(self).invalid(reason)) }
    }

    pub fn invalid(&self, reason: impl Into<String>) -> Refusal {
        Refusal::new(RefusalKind::Invalid, self.origin(), reason)
    }

    pub fn get_mut(&mut self, field: &str) -> Option<&mut Self> {
        if let Data::Record(fields) = &mut self.data { fields.get_mut(field) } else { None }
    }

    pub fn list_mut(&mut self, path: &[&str]) -> Option<&mut Vec<Self>> {
        let node = path.iter().try_fold(self, |node, field| node.get_mut(field))?;
        if let Data::List(items) = &mut node.data { Some(items) } else { None }
    }

    pub fn update(&mut self, field: &str, change: impl FnOnce(&mut Self)) {
        if let Some(node) = self.get_mut(field) {
            change(node);
        }
    }

    pub fn insert(&mut self, field: &'static str, node: Self) {
        if let Data::Record(fields) = &mut self.data {
            fields.insert(field, node);
        }
    }

    /// Gives an absent field a value, whose origin is this record's.
    pub fn set_default(&mut self, field: &'static str, data: Data) {
        if self.get(field).is_none() {
            self.insert(field, Self { data, origins: self.origin().cloned().into_iter().collect() });
        }
    }

    pub fn remove(&mut self, field: &str) -> Option<Self> {
        if let Data::Record(fields) = &mut self.data { fields.remove(field) } else { None }
    }

    /// Drops the fields, at any depth, that `keep` turns down, and then those that are left empty.
    pub fn retain(&mut self, keep: fn(&str, &Data) -> bool) {
        match &mut self.data {
            Data::Record(fields) => fields.retain(|name, node| {
                node.retain(keep);
                keep(name, &node.data) && !node.is_empty()
            }),
            Data::List(items) => items.iter_mut().for_each(|item| item.retain(keep)),
            Data::Flag(_) | Data::Number(_) | Data::Text(_) => {}
        }
    }

    /// Drops empty records and lists.
    pub fn prune(&mut self) {
        self.retain(|_, _| true);
    }

    /// The fields that account for a difference: those of `new`, or of `old` for what is withdrawn.
    pub fn blame<'a>(old: Option<&'a Self>, new: Option<&'a Self>) -> Vec<&'a Origin> {
        let (old, new) = match (old, new) {
            _ if old == new => return Vec::new(),
            (Some(old), Some(new)) => (old, new),
            _ => return new.or(old).map(|node| node.origins.iter().rev().collect()).unwrap_or_default(),
        };
        match &new.data {
            Data::Record(_) => {
                let withdrawn = old.fields().filter(|(name, _)| new.get(name).is_none());
                new.fields().chain(withdrawn).flat_map(|(name, _)| Self::blame(old.get(name), new.get(name))).collect()
            }
            Data::List(_) => match (&*old.items_not_in(new), &*new.items_not_in(old)) {
                ([], []) => new.origin().into_iter().collect(),
                ([before], [after]) => Self::blame(Some(before), Some(after)),
                (removed, added) => added.iter().chain(removed).filter_map(|item| item.origin()).collect(),
            },
            Data::Flag(_) | Data::Number(_) | Data::Text(_) => {
                // When an override goes away, the config whose value it uncovers has not changed.
                let is_uncovered = old.is_set_by(new.origin()) && !new.is_set_by(old.origin());
                if is_uncovered { old.origin() } else { new.origin() }.into_iter().collect()
            }
        }
    }

    fn items_not_in(&self, other: &Self) -> Vec<&Self> {
        let others: BTreeSet<_> = other.items().iter().collect();
        self.items().iter().filter(|item| !others.contains(item)).collect()
    }

    fn is_set_by(&self, origin: Option<&Origin>) -> bool {
        origin.is_some_and(|origin| self.origins.iter().any(|own| own.config == origin.config))
    }
}

impl Default for Node {
    fn default() -> Self {
        Self { data: Data::Record(BTreeMap::new()), origins: Vec::new() }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl Eq for Node {}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        self.data.cmp(&other.data)
    }
}
