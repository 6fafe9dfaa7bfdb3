//! Cuts an object down to the fields that a policy declares.

use std::{borrow::Cow, sync::Arc};

use super::{
    read::{segments, text},
    scan::{string_end, value_end},
};

/// The wanted fields of an object, as a tree of keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Projection {
    /// Everything here and below.
    whole: bool,
    /// What is wanted of each named key, in order, with `any` already merged in.
    keys: Vec<(String, Projection)>,
    /// What is wanted of every key or item.
    any: Option<Box<Projection>>,
}

/// The fields that every policy sees.
pub(crate) const IDENTITY: [&str; 5] =
    ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", "/metadata/uid"];

impl Projection {
    /// These JSON Pointers and the object's identity or, if there are none, everything.
    pub fn of(fields: &[String]) -> Self {
        let mut projection = Self { whole: fields.is_empty(), ..Self::default() };
        for field in fields.iter().map(String::as_str).chain(IDENTITY) {
            projection.add(&Vec::from_iter(segments(field)));
        }
        projection
    }

    pub fn everything() -> Self {
        Self { whole: true, ..Self::default() }
    }

    fn add(&mut self, path: &[Cow<str>]) {
        match path {
            _ if self.whole => {}
            [] => *self = Self::everything(),
            [step, rest @ ..] if step == "*" => {
                self.keys.iter_mut().for_each(|(_, below)| below.add(rest));
                self.any.get_or_insert_default().add(rest);
            }
            [key, rest @ ..] => self.named(key).into_iter().for_each(|below| below.add(rest)),
        }
    }

    /// What is wanted of a key, which starts as what is wanted of any.
    fn named(&mut self, key: &str) -> Option<&mut Self> {
        let at = self.keys.binary_search_by(|(own, _)| own.as_str().cmp(key)).unwrap_or_else(|at| {
            self.keys.insert(at, (key.into(), self.any.as_deref().cloned().unwrap_or_default()));
            at
        });
        self.keys.get_mut(at).map(|(_, below)| below)
    }

    /// Adds the fields of another projection.
    pub fn merge(&mut self, other: &Self) {
        if self.whole || other.whole {
            *self = Self::everything();
            return;
        }
        for (key, below) in &other.keys {
            if let Some(own) = self.named(key) {
                own.merge(below);
            }
        }
        if let Some(any) = &other.any {
            for (_, below) in &mut self.keys {
                below.merge(any);
            }
            self.any.get_or_insert_default().merge(any);
        }
    }

    /// As [`Self::project`], but text that loses nothing is shared.
    pub fn apply(&self, json: &Arc<str>) -> Arc<str> {
        let projected = self.project(json);
        if projected.len() == json.len() { json.clone() } else { projected.into() }
    }

    /// Cuts an object down, in one pass. `managedFields`, often half of it, always goes.
    pub fn project(&self, json: &str) -> String {
        let mut projector = Projector { json, at: 0, out: String::with_capacity(json.len()) };
        projector.value(self, Level::Root);
        projector.out
    }

    /// Whether the projection keeps all of a field or, failing that, would keep all of `value` in that field.
    pub fn covers(&self, pointer: &str, value: Option<&str>) -> bool {
        segments(pointer).try_fold(self, |wanted, segment| wanted.below(&segment)).is_some_and(|wanted| {
            wanted.whole || value.is_some_and(|value| value.starts_with(['{', '[']) && wanted.project(value) == value)
        })
    }

    /// The keys that are declared by name at this level.
    #[allow(dead_code, reason = "only the reader of `oc describe` needs it, behind the host's `input` feature")]
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().map(|(key, _)| key.as_str())
    }

    /// What is wanted of a key or an item, if anything is.
    pub fn below(&self, key: &str) -> Option<&Self> {
        let named = || self.keys.iter().find(|(own, _)| own == key).map(|(_, below)| below);
        if self.whole { Some(self) } else { named().or(self.any.as_deref()) }
    }
}

/// Where a value is in its object, as far as finding `metadata.managedFields` needs.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Root,
    Metadata,
    Other,
}

struct Projector<'a> {
    json: &'a str,
    at: usize,
    out: String,
}

impl<'a> Projector<'a> {
    fn value(&mut self, wanted: &Projection, level: Level) {
        match self.peek() {
            Some(b'{') if !wanted.whole || level != Level::Other => self.object(wanted, level),
            Some(b'[') if !wanted.whole => self.array(wanted),
            _ => {
                let value = self.take_until(value_end(self.json.as_bytes(), self.at));
                self.out.push_str(value);
            }
        }
    }

    fn object(&mut self, wanted: &Projection, level: Level) {
        self.out.push('{');
        let mut separator = "";
        while self.next_member() {
            let quoted = self.take_until(string_end(self.json.as_bytes(), self.at));
            self.at += 1;
            let key = text(quoted);
            let is_managed_fields = level == Level::Metadata && key == "managedFields";
            match wanted.below(&key) {
                Some(below) if !is_managed_fields => {
                    self.out.push_str(std::mem::replace(&mut separator, ","));
                    self.out.push_str(quoted);
                    self.out.push(':');
                    let is_metadata = level == Level::Root && key == "metadata";
                    self.value(below, if is_metadata { Level::Metadata } else { Level::Other });
                }
                _ => self.at = value_end(self.json.as_bytes(), self.at),
            }
        }
        self.out.push('}');
    }

    /// Every item stays, so that indexes keep their meaning.
    fn array(&mut self, wanted: &Projection) {
        self.out.push('[');
        let nothing = Projection::default();
        let mut index = 0usize;
        while self.next_member() {
            self.out.push_str(if index == 0 { "" } else { "," });
            let below = if wanted.keys.is_empty() { wanted.any.as_deref() } else { wanted.below(&index.to_string()) };
            self.value(below.unwrap_or(&nothing), Level::Other);
            index += 1;
        }
        self.out.push(']');
    }

    /// Steps over an opening bracket or a comma, or else over the closing bracket, and says whether a member follows.
    fn next_member(&mut self) -> bool {
        let closing = |byte| matches!(byte, None | Some(b'}' | b']'));
        if !closing(self.peek()) {
            self.at += 1;
        }
        let ends = closing(self.peek());
        self.at += usize::from(ends);
        !ends
    }

    fn peek(&self) -> Option<u8> {
        self.json.as_bytes().get(self.at).copied()
    }

    fn take_until(&mut self, end: usize) -> &'a str {
        self.json.get(std::mem::replace(&mut self.at, end)..end).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::{super::read::pointer, *};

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

    fn random_value(random: &mut fastrand::Rng, depth: u8) -> Value {
        let key = |random: &mut fastrand::Rng| ["a", "b", "c\"}"][random.usize(..3)].to_owned();
        let length = random.usize(..4);
        match random.u8(..if depth == 0 { 2 } else { 5 }) {
            0 => (0..random.usize(..20))
                .map(|_| random.choice(['x', '"', '\\', ',', ']', 'é', '#']).unwrap())
                .collect::<String>()
                .into(),
            1 => random.u8(..).into(),
            2 => (0..length).map(|_| random_value(random, depth - 1)).collect(),
            _ => (0..length).map(|_| (key(random), random_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn a_wanted_field_reads_the_same_in_the_projected_text_as_in_a_tree_of_the_whole() {
        for seed in 0..3000 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let whole = serde_json::json!({"a": random_value(random, 4), "b": random_value(random, 4)});
            let path: String = (0..random.u8(1..4)).map(|_| ["/a", "/b", "/1", "/c\"}"][random.usize(..4)]).collect();
            let projected = of(&[&path]).project(&whole.to_string());
            assert_eq!(
                serde_json::from_str::<Value>(&projected).unwrap().pointer(&path),
                whole.pointer(&path),
                "seed {seed}"
            );
            assert_eq!(
                pointer(&projected, &path).map(str::to_owned),
                whole.pointer(&path).map(Value::to_string),
                "seed {seed}"
            );
            assert_eq!(of(&[]).project(&whole.to_string()), whole.to_string());
        }
    }

    #[test]
    fn a_union_keeps_what_its_parts_keep_in_any_order() {
        let named = of(&["/status/conditions/0/beat"]);
        let any = of(&["/status/*/*/type"]);
        let mut one = named.clone();
        let mut other = any.clone();
        one.merge(&any);
        other.merge(&named);
        assert_eq!(one, other);
        assert!(one.apply(&NODE.into()).contains(r#"[{"type":"Ready","beat":1},{}]"#));
    }
}
