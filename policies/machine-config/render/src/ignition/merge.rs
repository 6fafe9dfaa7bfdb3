//! Ignition's merge, done for all configs at once so that each value is visited once.

use std::{borrow::Cow, collections::BTreeMap};

use super::{
    node::{Data, Node},
    schema::{CONFIG, Field, NEWEST, Type},
};
use crate::origin::{Hidden, Subject};

/// Merges configs, the earliest first. With `resets_compression`, a file's last entry alone decides its compression.
pub fn merge(configs: &[&Node], resets_compression: bool) -> (Node, Vec<Hidden>) {
    let mut merger = Merger { resets_compression, hidden: Vec::new() };
    let mut root = merger.merge(configs, Type::Record(CONFIG), "config", None);
    root.prune();
    (root, merger.hidden)
}

struct Merger {
    resets_compression: bool,
    hidden: Vec<Hidden>,
}

/// The items of every config that make one entry of a merged list. An evicted entry has none.
struct Entry<'a> {
    list: &'static Field,
    layers: Vec<&'a Node>,
}

impl Merger {
    /// `layers` are the values that the configs give to one place, called `name`, within `subject`.
    fn merge(&mut self, layers: &[&Node], r#type: Type, name: &'static str, subject: Option<&Subject>) -> Node {
        let Some((last, earlier)) = layers.split_last() else { return Node::default() };
        let data = if let Type::Record(fields) = r#type {
            self.record(layers, fields, subject)
        } else {
            for layer in earlier.iter().filter(|layer| *layer != last) {
                self.hide(subject, name, layer, last);
            }
            last.data.clone()
        };
        Node { data, origins: layers.iter().flat_map(|layer| &layer.origins).cloned().collect() }
    }

    fn record(&mut self, layers: &[&Node], fields: &'static [Field], subject: Option<&Subject>) -> Data {
        let entries = self.entries(layers, fields);
        let mut record = BTreeMap::new();
        for field in fields.iter().filter(|field| field.is_in(NEWEST)) {
            let values: Vec<_> = layers.iter().filter_map(|layer| layer.get(field.name)).collect();
            if values.is_empty() {
                continue;
            }
            let node = if let Type::List(item_type, _) = field.r#type {
                let own = entries.iter().filter(|entry| entry.list.name == field.name);
                let items = own.filter_map(|entry| self.entry(entry, *item_type, subject)).collect();
                Node { data: Data::List(items), origins: values.iter().flat_map(|it| &it.origins).cloned().collect() }
            } else {
                self.merge(&values, field.r#type, field.name, subject)
            };
            record.insert(field.name, node);
        }
        Data::Record(record)
    }

    /// Groups the items of all of a record's lists by key, in order of first appearance.
    fn entries<'a>(&mut self, layers: &[&'a Node], fields: &'static [Field]) -> Vec<Entry<'a>> {
        let mut entries: Vec<Entry<'a>> = Vec::new();
        let mut positions: BTreeMap<(&str, Cow<'a, str>), usize> = BTreeMap::new();
        for layer in layers {
            for list in fields.iter().filter(|field| field.is_in(NEWEST)) {
                let Type::List(_, key) = list.r#type else { continue };
                for item in layer.list(&[list.name]) {
                    if let Some(key) = key.of(item) {
                        let end = entries.len();
                        let position = positions.entry((list.key_space, key)).or_insert(end);
                        match entries.get_mut(*position) {
                            Some(known) if known.list.name == list.name => {
                                known.layers.push(item);
                                continue;
                            }
                            Some(other_kind) => self.evict(other_kind, item),
                            None => {}
                        }
                        *position = end;
                    }
                    entries.push(Entry { list, layers: vec![item] });
                }
            }
        }
        entries
    }

    fn entry(&mut self, entry: &Entry<'_>, r#type: Type, parent: Option<&Subject>) -> Option<Node> {
        let last = entry.layers.last()?;
        let subject = subject_of(entry.list, last, parent);
        let mut merged = self.merge(&entry.layers, r#type, entry.list.name, subject.as_ref());
        if self.resets_compression && entry.list.name == "files" {
            let own = last.get("contents").is_some_and(|contents| contents.has_text("compression"));
            if !own {
                merged.update("contents", |contents| drop(contents.remove("compression")));
            }
        }
        Some(merged)
    }

    fn evict(&mut self, entry: &mut Entry<'_>, by: &Node) {
        for layer in entry.layers.drain(..) {
            self.hide(subject_of(entry.list, layer, None).as_ref(), "path", layer, by);
        }
    }

    fn hide(&mut self, subject: Option<&Subject>, field: &'static str, earlier: &Node, later: &Node) {
        if let (Some(subject), Some(earlier), Some(later)) = (subject, earlier.origin(), later.origin()) {
            self.hidden.push(Hidden {
                subject: subject.clone(),
                field,
                earlier: earlier.clone(),
                later: later.clone(),
            });
        }
    }
}

fn subject_of(list: &Field, item: &Node, parent: Option<&Subject>) -> Option<Subject> {
    let text = |field| item.text(field).map(str::to_owned);
    match (list.name, parent) {
        ("files", _) => text("path").map(Subject::File),
        ("units", _) => text("name").map(Subject::Unit),
        ("dropins", Some(Subject::Unit(unit))) => text("name").map(|name| Subject::Dropin { unit: unit.clone(), name }),
        ("users", _) => Some(Subject::Passwd),
        _ => parent.cloned(),
    }
}
