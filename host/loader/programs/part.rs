//! The objects in a file of policies.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::{
    common::json,
    model::{Limits, Problem, ProblemKind, Source},
    yaml::{self, Document},
};

const TEMPLATES: &str = "templates.gatekeeper.sh";
const CONSTRAINTS: &str = "constraints.gatekeeper.sh";
const ADMISSION: &str = "admissionregistration.k8s.io";
/// The API server writes these, so they change when the policy does not.
const SERVER_METADATA: [&str; 5] = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"];

/// What an object is to a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Template,
    Constraint,
    Policy,
    Binding,
    /// A policy that cannot run here, such as one that mutates.
    Unsupported,
    /// Anything else, which may hold a binding's parameters.
    Other,
}

/// One object, and where it is written. It is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub role: Role,
    pub value: Arc<Value>,
    /// The user named its file, rather than a folder around that.
    pub is_named: bool,
    document: Arc<Document>,
    /// Where it is in its document, which may be a List.
    root: String,
}

impl Part {
    /// Every object in a YAML or JSON file, but for Secrets.
    pub fn read_all(file: &str, bytes: &[u8], limits: &Limits) -> Result<Vec<Self>, Problem> {
        let as_load_error = |problem| Problem { kind: ProblemKind::Load, ..problem };
        let about_file = |message| Problem::new(ProblemKind::Load, message).at(Source::file(file));
        let text = yaml::decode(bytes).map_err(about_file)?;
        let mut parts = Vec::new();
        for document in yaml::documents(file, &text, limits).map_err(as_load_error)? {
            let value = json::parse(document.json()).map_err(about_file)?;
            Self::collect(value, &Arc::new(document), String::new(), &mut parts);
        }
        Ok(parts)
    }

    fn collect(value: Value, document: &Arc<Document>, root: String, parts: &mut Vec<Self>) {
        let Value::Object(mut fields) = value else { return };
        let text = |key| fields.get(key).and_then(Value::as_str).unwrap_or_default();
        let (group, kind) = (text("apiVersion").split_once('/').map_or("", |(group, _)| group), text("kind"));
        let role = role_of(group, kind);
        if kind.ends_with("List") && fields.contains_key("items") {
            let Some(Value::Array(items)) = fields.remove("items") else { return };
            for (index, item) in items.into_iter().enumerate() {
                Self::collect(item, document, format!("{root}/items/{index}"), parts);
            }
        } else if kind != "Secret" {
            if role != Role::Other {
                drop_server_fields(&mut fields);
            }
            parts.push(Self {
                role,
                value: Value::Object(fields).into(),
                is_named: false,
                document: document.clone(),
                root,
            });
        }
    }

    /// The text at a JSON Pointer; empty if there is none.
    pub fn text(&self, pointer: &str) -> &str {
        self.value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn is_policy(&self) -> bool {
        self.role != Role::Other
    }

    pub fn kind(&self) -> &str {
        self.text("/kind")
    }

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    pub fn file(&self) -> &str {
        self.document.file()
    }

    pub fn locate(&self, pointer: &str) -> Source {
        self.document.locate(&format!("{}{pointer}", self.root))
    }

    /// See [`Document::locate_within`].
    pub fn locate_within(&self, pointer: &str, line: usize, column: usize) -> Option<Source> {
        self.document.locate_within(&format!("{}{pointer}", self.root), line, column)
    }

    /// What is wrong with a field.
    pub fn problem(&self, pointer: &str, message: impl Into<String>) -> Problem {
        Problem::new(ProblemKind::Load, message).at(self.locate(pointer))
    }

    /// Whether both come from the same reading of a file.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.value, &other.value)
    }
}

/// Whether a file that does not parse was meant to hold policies.
pub(crate) fn mentions_policies(bytes: &[u8]) -> bool {
    let text = yaml::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
    [TEMPLATES, CONSTRAINTS, "ValidatingAdmissionPolicy"].iter().any(|word| text.contains(word))
}

fn role_of(group: &str, kind: &str) -> Role {
    match (group, kind) {
        (TEMPLATES, "ConstraintTemplate") => Role::Template,
        (CONSTRAINTS, _) => Role::Constraint,
        (ADMISSION, "ValidatingAdmissionPolicy") => Role::Policy,
        (ADMISSION, "ValidatingAdmissionPolicyBinding") => Role::Binding,
        (TEMPLATES | "mutations.gatekeeper.sh" | "expansion.gatekeeper.sh" | "config.gatekeeper.sh", _) => {
            Role::Unsupported
        }
        (ADMISSION, _) if !kind.ends_with("WebhookConfiguration") => Role::Unsupported,
        (_, "ConstraintTemplate" | "ValidatingAdmissionPolicy" | "ValidatingAdmissionPolicyBinding") => {
            Role::Unsupported
        }
        _ => Role::Other,
    }
}

fn drop_server_fields(fields: &mut Map<String, Value>) {
    fields.shift_remove("status");
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.retain(|key, _| !SERVER_METADATA.contains(&key.as_str()));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.shift_remove("kubectl.kubernetes.io/last-applied-configuration");
        }
    }
}
