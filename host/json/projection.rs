use std::{collections::BTreeMap, sync::Arc};

use super::{members, steps, text};

/// The fields of an object that somebody wants.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Projection {
    /// Everything here and below.
    whole: bool,
    /// What is wanted of each named key, with `any` already merged in.
    keys: BTreeMap<String, Projection>,
    /// What is wanted of every key or item.
    any: Option<Box<Projection>>,
}

const IDENTITY: [&str; 5] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", "/metadata/uid"];

impl Projection {
    /// These JSON Pointers and the object's identity or, if there are none, everything.
    pub fn of(fields: &[String]) -> Self {
        let mut projection = Self { whole: fields.is_empty(), ..Self::default() };
        for field in fields.iter().map(String::as_str).chain(IDENTITY) {
            let steps: Vec<_> = steps(field).collect();
            projection.merge(&steps.iter().rev().fold(Self::everything(), |below, step| below.under(step)));
        }
        projection
    }

    fn everything() -> Self {
        Self { whole: true, ..Self::default() }
    }

    fn under(self, step: &str) -> Self {
        match step {
            "*" => Self { any: Some(self.into()), ..Self::default() },
            key => Self { keys: [(key.into(), self)].into(), ..Self::default() },
        }
    }

    /// Adds what another wants.
    pub fn merge(&mut self, other: &Self) {
        if self.whole || other.whole {
            *self = Self::everything();
            return;
        }
        for (key, below) in &other.keys {
            let inherited = self.any.as_deref().cloned().unwrap_or_default();
            self.keys.entry(key.clone()).or_insert(inherited).merge(below);
        }
        if let Some(any) = &other.any {
            self.keys.values_mut().for_each(|below| below.merge(any));
            self.any.get_or_insert_default().merge(any);
        }
    }

    /// Whether this keeps all that another does.
    pub fn covers(&self, other: &Self) -> bool {
        let mut both = self.clone();
        both.merge(other);
        both == *self
    }

    /// As [`Self::cut`], but text that loses nothing is shared.
    pub fn apply(&self, json: &Arc<str>) -> Arc<str> {
        let cut = self.cut(json);
        if cut.len() == json.len() { json.clone() } else { cut.into() }
    }

    /// Cuts an object down. `managedFields`, often half of it, always goes.
    pub fn cut(&self, json: &str) -> String {
        let mut out = String::with_capacity(json.len());
        write_members(json, &mut out, |key, value, out| {
            let Some(below) = self.below(key) else { return false };
            match (below.whole, key) {
                (true, "\"metadata\"") => write_members(value, out, |key, value, out| {
                    out.push_str(value);
                    key != "\"managedFields\""
                }),
                _ => below.write(value, out),
            }
            true
        });
        out
    }

    fn below(&self, quoted_key: &str) -> Option<&Self> {
        if self.whole { Some(self) } else { self.keys.get(&*text(quoted_key)).or(self.any.as_deref()) }
    }

    fn write(&self, json: &str, out: &mut String) {
        match json.as_bytes().first() {
            Some(b'[') if !self.whole => {
                // Every item stays, so that indexes keep their meaning.
                out.push('[');
                for (index, (_, item)) in members(json).enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    let named = (!self.keys.is_empty()).then(|| self.keys.get(&index.to_string())).flatten();
                    named.or(self.any.as_deref()).unwrap_or(&Self::default()).write(item, out);
                }
                out.push(']');
            }
            _ if self.whole => out.push_str(json),
            _ => write_members(json, out, |key, value, out| self.below(key).map(|it| it.write(value, out)).is_some()),
        }
    }
}

/// Copies an object, keeping the members for which `write_value` returns true. Anything else is copied as it is.
fn write_members(json: &str, out: &mut String, mut write_value: impl FnMut(&str, &str, &mut String) -> bool) {
    if !json.starts_with('{') {
        return out.push_str(json);
    }
    out.push('{');
    let first = out.len();
    for (key, value) in members(json) {
        let before = out.len();
        out.extend([if before == first { "" } else { "," }, key, ":"]);
        if !write_value(key, value, out) {
            out.truncate(before);
        }
    }
    out.push('}');
}

#[cfg(test)]
mod tests {
    use super::*;

    const NODE: &str = r#"{"kind":"Node","metadata":{"managedFields":[1],"name":"a","labels":{"x/y":"1","z":"2"}},"status":{"conditions":[{"type":"Ready","beat":1},{"beat":2}],"n":3}}"#;

    fn of(fields: &[&str]) -> Projection {
        Projection::of(&fields.iter().map(|field| field.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn keeps_named_fields_and_every_index() {
        assert_eq!(
            &*of(&["/metadata/labels/x~1y", "/status/conditions/*/type", "/spec/none"]).apply(&NODE.into()),
            r#"{"kind":"Node","metadata":{"name":"a","labels":{"x/y":"1"}},"status":{"conditions":[{"type":"Ready"},{}]}}"#
        );
    }

    #[test]
    fn everything_means_all_but_managed_fields() {
        assert_eq!(*of(&[]).apply(&NODE.into()), NODE.replace(r#""managedFields":[1],"#, ""));
    }

    #[test]
    fn a_union_covers_its_parts_in_any_order() {
        let (named, any) = (of(&["/status/conditions/0/beat"]), of(&["/status/*/*/type"]));
        let (mut one, mut other) = (named.clone(), any.clone());
        one.merge(&any);
        other.merge(&named);
        assert_eq!(one, other);
        assert!(one.covers(&named) && one.covers(&any) && !named.covers(&any));
        assert!(one.apply(&NODE.into()).contains(r#"[{"type":"Ready","beat":1},{}]"#));
    }
}
