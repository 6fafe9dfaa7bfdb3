//! Statements about observed behaviour, one to a line.
//!
//! Each is worded so that an addition to the product only adds facts, while a removal or a change loses one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

#[derive(Default)]
pub struct Facts(BTreeSet<String>);

impl Facts {
    pub fn add(&mut self, fact: String) {
        self.0.insert(fact);
    }

    pub fn contains(&self, fact: &str) -> bool {
        self.0.contains(fact)
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|fact| keep(fact));
    }

    pub fn to_text(&self) -> String {
        self.0.iter().map(|fact| format!("{fact}\n")).collect()
    }

    /// Adds each scalar in a document, with its path. Array items are identified by their `name`, not their position.
    pub fn add_values(&mut self, path: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.add_values(&format!("{path}.{key}"), field);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.add_values(&format!("{path}[{}]", item["name"].as_str().unwrap_or_default()), item);
                }
            }
            scalar => self.add(format!("{path} = {scalar}")),
        }
    }

    /// Adds the fields of some documents of one type: each field's type, and whether it is always there or never null.
    pub fn add_shape<'a>(&mut self, path: &str, samples: impl IntoIterator<Item = &'a Value>) {
        let samples: Vec<_> = samples.into_iter().collect();
        if samples.is_empty() {
            return;
        }
        let types: BTreeSet<_> = samples.iter().filter_map(|sample| type_name(sample)).collect();
        if !types.is_empty() {
            self.add(format!("{path} is {}", Vec::from_iter(types).join(" or ")));
        }
        if !samples.contains(&&Value::Null) {
            self.add(format!("{path} is never null"));
        }

        let objects: Vec<_> = samples.iter().filter_map(|sample| sample.as_object()).collect();
        let mut fields = BTreeMap::<_, Vec<_>>::new();
        for (key, field) in objects.iter().copied().flatten() {
            fields.entry(key).or_default().push(field);
        }
        for (key, values) in fields {
            if values.len() == objects.len() {
                self.add(format!("{path}.{key} is always there"));
            }
            self.add_shape(&format!("{path}.{key}"), values);
        }
        let items: Vec<_> = samples.iter().filter_map(|sample| sample.as_array()).flatten().collect();
        self.add_shape(&format!("{path}[]"), items);
    }
}

fn type_name(value: &Value) -> Option<&'static str> {
    match value {
        Value::Null => None,
        Value::Bool(_) => Some("a boolean"),
        Value::Number(number) if number.is_f64() => Some("a number"),
        Value::Number(_) => Some("an integer"),
        Value::String(_) => Some("a string"),
        Value::Array(_) => Some("an array"),
        Value::Object(_) => Some("an object"),
    }
}

#[test]
fn an_addition_keeps_every_fact_and_a_removal_or_a_change_loses_one() {
    use serde_json::json;

    let shape = |document: Value| {
        let mut facts = Facts::default();
        facts.add_shape("report", [&document]);
        facts.0
    };
    let released = shape(json!([{"rule": "a", "path": "/spec"}, {"rule": "b", "path": null}]));
    assert!(released.is_subset(&shape(json!([{"rule": "c", "path": "/status", "added": 1}]))));
    for changed in [
        json!([{"name": "a", "path": "/spec"}]),
        json!([{"rule": "a", "path": "/spec"}, {"rule": "b"}]),
        json!([{"rule": "a", "path": "/spec"}, {"rule": null, "path": null}]),
        json!([{"rule": "a", "path": "/spec"}, {"rule": 1, "path": null}]),
        json!([]),
    ] {
        assert!(!released.is_subset(&shape(changed.clone())), "{changed}");
    }
}
