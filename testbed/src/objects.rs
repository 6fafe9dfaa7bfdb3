//! Brings stored objects to the state that a file gives them.

use serde_json::{Value, json};

use crate::api::{Api, Reply};

/// An object's URL path on the API server.
pub fn path_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), object["metadata"]["name"].as_str().unwrap())
}

/// The API path of the collection that an object belongs to.
pub fn collection_of(object: &Value) -> String {
    let version = object["apiVersion"].as_str().unwrap();
    let root = if version.contains('/') { "apis" } else { "api" };
    let namespace = match object["metadata"]["namespace"].as_str() {
        Some(name) => format!("/namespaces/{name}"),
        None => String::new(),
    };
    format!("/{root}/{version}{namespace}/{}", plural(object["kind"].as_str().unwrap()))
}

pub(crate) fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix("cy") {
        Some(stem) => format!("{stem}cies"),
        None if singular.ends_with('s') => format!("{singular}es"),
        None => format!("{singular}s"),
    }
}

impl Api {
    /// Makes sure that a namespace exists.
    pub fn namespace(&self, name: &str) {
        let reply = self.post("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        assert!(reply.is_ok() || reply.code == 409, "{}", reply.text);
    }

    /// Server-side apply, which refuses unknown fields.
    pub fn apply(&self, object: &Value) -> Reply {
        let path = format!("{}?fieldManager=testbed&force=true&fieldValidation=Strict", path_of(object));
        self.send("PATCH", &path, "application/apply-patch+yaml", object)
    }

    /// The objects at a collection's path; none if it is not served.
    pub fn list(&self, path: &str) -> Vec<Value> {
        let reply = self.get(path);
        if reply.code == 404 { Vec::new() } else { reply.ok()["items"].as_array().unwrap().clone() }
    }

    /// Like [`Self::try_store`], for an object that must be accepted.
    #[track_caller]
    pub fn store(&self, object: &Value) -> Value {
        self.try_store(object).unwrap_or_else(|reply| panic!("{}: {}", path_of(object), reply.text))
    }

    /// Creates or replaces an object and then its status, and starts to delete it if it has a `deletionTimestamp`.
    pub fn try_store(&self, object: &Value) -> Result<Value, Reply> {
        let accepted = |reply: Reply| if reply.is_ok() { Ok(reply.json()) } else { Err(reply) };
        let path = path_of(object);
        let mut object = object.clone();
        let metadata = object["metadata"].as_object_mut().unwrap();
        let deleting = metadata.contains_key("deletionTimestamp");
        let generation = metadata.get("generation").and_then(Value::as_i64);
        let written = ["name", "namespace", "labels", "annotations", "finalizers", "ownerReferences"];
        metadata.retain(|key, _| written.contains(&key.as_str()));

        let stored = match accepted(self.get(&path)) {
            Ok(stored) => self.replace(&path, &object, &stored),
            Err(_) => self.create(&object, generation.unwrap_or(1)),
        };
        let mut stored = accepted(stored)?;
        if !object["status"].is_null() && object["status"] != stored["status"] {
            stored = accepted(self.replace(&format!("{path}/status"), &object, &stored))?;
        }
        if deleting { accepted(self.delete(&path)) } else { Ok(stored) }
    }

    /// Deletes an object at once, whatever its finalizers.
    pub fn remove(&self, object: &Value) {
        let path = path_of(object);
        if self.delete(&format!("{path}?gracePeriodSeconds=0")).json()["metadata"]["finalizers"].is_array() {
            self.merge(&path, &json!({"metadata": {"finalizers": null}})).ok();
        }
    }

    fn replace(&self, path: &str, object: &Value, stored: &Value) -> Reply {
        let mut object = object.clone();
        object["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
        self.put(path, &object)
    }

    /// Some rules read the generation, which only writes to spec can raise. Those writes change a field that no rule reads.
    fn create(&self, object: &Value, generation: i64) -> Reply {
        let draft = |number: i64| {
            let mut draft = object.clone();
            let filler = format!("draft-{number}");
            match object["kind"].as_str() {
                Some("MachineConfigNode") if number < generation => draft["spec"]["pool"]["name"] = filler.into(),
                Some("OperatorCondition") if number < generation => draft["spec"]["deployments"] = json!([filler]),
                _ => {}
            }
            draft
        };
        if let Some(namespace) = object["metadata"]["namespace"].as_str() {
            self.namespace(namespace);
        }
        let mut reply = self.post(&collection_of(object), &draft(1));
        for number in (2..=generation).filter(|number| draft(number - 1) != draft(*number)) {
            if reply.is_ok() {
                reply = self.replace(&path_of(object), &draft(number), &reply.json());
            }
        }
        reply
    }
}
