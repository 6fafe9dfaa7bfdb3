//! Writes compact JSON as a parser goes, resolving repeated keys and merges without building a tree.

use std::{collections::HashMap, ops::Range};

use super::scalar;
use crate::{
    common::json,
    model::{Limit, Limits},
};

/// It applies however high the nesting limit is set, because some readers of JSON recurse.
const HARD_MAX_DEPTH: usize = 500;
const MAX_REPEATS_NAMED: usize = 16;

/// A document as compact JSON.
#[derive(Debug, PartialEq)]
pub(crate) struct Converted {
    pub json: String,
    /// The JSON Pointers of keys that were written more than once. The last one won.
    pub repeated: Vec<String>,
}

/// Why some text cannot be read.
#[derive(Debug)]
pub(crate) struct ParseError {
    /// In bytes from the start of the text.
    pub at: usize,
    pub message: String,
    /// The text may be valid, but goes past a limit.
    pub is_over_limit: bool,
}

pub(super) struct JsonWriter {
    out: String,
    open: Vec<Collection>,
    /// The keys of all the open maps.
    keys: Vec<Key>,
    repeated: Vec<String>,
    limits: Limits,
    /// A limit has been passed, so the error that ends the conversion is about that.
    is_over_limit: bool,
}

struct Collection {
    start: usize,
    first_key: usize,
    is_map: bool,
    len: usize,
    /// Keys that ascend, as kubectl prints them, cannot repeat.
    ascending: bool,
}

struct Key {
    quoted: Range<usize>,
    merged: bool,
}

impl JsonWriter {
    pub fn new(size: usize, limits: &Limits) -> Self {
        Self {
            out: String::with_capacity(size),
            open: Vec::with_capacity(16),
            keys: Vec::with_capacity(64),
            repeated: Vec::new(),
            limits: *limits,
            is_over_limit: false,
        }
    }

    fn max_depth(&self) -> usize {
        self.limits.nesting.min(HARD_MAX_DEPTH)
    }

    pub fn len(&self) -> usize {
        self.out.len()
    }

    pub fn since(&self, start: usize) -> &str {
        self.out.get(start..).unwrap_or_default()
    }

    /// Makes room for the next value, which the caller appends.
    pub fn start_value(&mut self) -> &mut String {
        if let Some(list) = self.open.last_mut().filter(|open| !open.is_map) {
            self.out.push_str(if list.len == 0 { "" } else { "," });
            list.len += 1;
        }
        &mut self.out
    }

    /// Opens a map or a list, and says where it starts.
    pub fn begin(&mut self, is_map: bool) -> Result<usize, String> {
        self.check_depth(1)?;
        let start = self.start_value().len();
        self.out.push(if is_map { '{' } else { '[' });
        self.open.push(Collection { start, first_key: self.keys.len(), is_map, len: 0, ascending: true });
        Ok(start)
    }

    pub fn check_depth(&mut self, more: usize) -> Result<(), String> {
        if self.open.len() + more > self.max_depth() { Err(self.depth_error()) } else { Ok(()) }
    }

    pub fn depth_error(&mut self) -> String {
        self.limit_error(Limit::Nesting, &format!("it is nested more than {} levels deep", self.max_depth()))
    }

    pub fn limit_error(&mut self, limit: Limit, excess: &str) -> String {
        self.is_over_limit = true;
        format!("{excess}, the limit that {} sets", self.limits.name(limit))
    }

    pub fn error_at(&self, at: usize, message: String) -> ParseError {
        ParseError { at, message, is_over_limit: self.is_over_limit }
    }

    pub fn key(&mut self, key: &str) {
        self.add_key(key, false);
    }

    fn add_key(&mut self, key: &str, merged: bool) {
        let Some(map) = self.open.last_mut() else { return };
        self.out.push_str(if map.len == 0 { "" } else { "," });
        let start = self.out.len();
        scalar::quote(key, &mut self.out);
        if let Some(previous) = self.keys.last().filter(|_| map.len > 0) {
            map.ascending &= self.out.get(previous.quoted.clone()) < self.out.get(start..);
        }
        map.len += 1;
        self.keys.push(Key { quoted: start..self.out.len(), merged });
        self.out.push(':');
    }

    /// Turns the value written since `start` into members of the open map, as YAML's `<<` asks.
    pub fn merge(&mut self, start: usize) -> Result<(), String> {
        let value = self.out.split_off(start);
        let maps =
            if value.starts_with('[') { json::members(&value).map(|(_, map)| map).collect() } else { vec![&*value] };
        // The last key wins, and in a list of merges the first map must.
        for map in maps.into_iter().rev() {
            if !map.starts_with('{') {
                return Err("`<<` needs a map or a list of maps".into());
            }
            for (key, value) in json::members(map) {
                self.add_key(&json::text(key), true);
                self.out.push_str(value);
            }
        }
        Ok(())
    }

    pub fn end(&mut self) {
        let Some(closed) = self.open.pop() else { return };
        if !closed.ascending && self.repeats_a_key(&closed) {
            self.keep_last_values(&closed);
        }
        self.keys.truncate(closed.first_key);
        self.out.push(if closed.is_map { '}' } else { ']' });
    }

    fn quoted(&self, key: &Key) -> &str {
        self.out.get(key.quoted.clone()).unwrap_or_default()
    }

    fn repeats_a_key(&self, map: &Collection) -> bool {
        let mut names: Vec<_> = self.keys.iter().skip(map.first_key).map(|key| self.quoted(key)).collect();
        names.sort_unstable();
        names.windows(2).any(|pair| pair.first() == pair.last())
    }

    fn keep_last_values(&mut self, map: &Collection) {
        let keys = self.keys.split_off(map.first_key);
        let ends = keys.iter().skip(1).map(|next| next.quoted.start - 1).chain([self.out.len()]);
        let mut members = Vec::new();
        // For each key, its index in `members`, and whether it was written out rather than merged in.
        let mut seen = HashMap::new();
        let mut repeated = Vec::new();
        for (key, end) in keys.iter().zip(ends) {
            let (index, written) = seen.entry(self.quoted(key)).or_insert((members.len(), false));
            if *written && !key.merged && self.repeated.len() + repeated.len() < MAX_REPEATS_NAMED {
                repeated.push(self.pointer_to(key));
            }
            *written |= !key.merged;
            let member = self.out.get(key.quoted.start..end).unwrap_or_default();
            match members.get_mut(*index) {
                Some(earlier) => *earlier = member,
                None => members.push(member),
            }
        }
        let members = members.join(",");
        self.out.replace_range(map.start + 1.., &members);
        self.repeated.append(&mut repeated);
    }

    /// The JSON Pointer of a key of the map that has just been closed.
    fn pointer_to(&self, key: &Key) -> String {
        let escaped = |key| json::text(self.quoted(key)).replace('~', "~0").replace('/', "~1");
        let parents = self.open.iter().map(|parent| {
            if parent.is_map {
                self.keys.get((parent.first_key + parent.len).wrapping_sub(1)).map(escaped).unwrap_or_default()
            } else {
                parent.len.saturating_sub(1).to_string()
            }
        });
        parents.chain([escaped(key)]).flat_map(|step| ["/".into(), step]).collect()
    }

    pub fn finish(self) -> Converted {
        Converted { json: if self.out.is_empty() { "null".into() } else { self.out }, repeated: self.repeated }
    }
}
