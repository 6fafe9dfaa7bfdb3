//! Why a prediction stops.

use openshift::words;
use plimsoll_sdk::Reference;

use crate::kinds::{
    Editable, Machine,
    paths::{CONFIG, DOMAINS, MACHINE_CONFIG},
};

/// Why there is no prediction.
#[derive(Clone, Debug)]
pub enum ProviderError {
    /// The operator fails too.
    Invalid(Box<FieldError>),
    /// The input does not show what the operator does. Holds the reason, and what to do about it.
    Undecided(String),
}

impl From<FieldError> for ProviderError {
    fn from(error: FieldError) -> Self {
        Self::Invalid(error.into())
    }
}

/// A field that the operator, its webhook or the CRD cannot accept.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldError {
    pub(crate) cause: String,
    pub(crate) path: String,
    /// The Machine that holds `path`, when the set does not.
    pub(crate) machine: Option<Box<Reference>>,
    pub(crate) help: &'static str,
}

impl FieldError {
    pub(crate) fn in_set(path: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), path: path.into(), machine: None, help: "correct the field" }
    }

    pub(crate) fn in_machine(machine: &Editable<Machine>, path: &str, cause: String) -> Self {
        Self { machine: Some(machine.reference.clone().into()), ..Self::in_set(path, cause) }
    }

    /// Moves an error [in a config](Self::in_config) from the template's to a Machine's.
    pub(crate) fn moved_to(self, machine: &Editable<Machine>) -> Self {
        let path = format!("{MACHINE_CONFIG}{}", self.path.strip_prefix(CONFIG).unwrap_or_default());
        Self::in_machine(machine, &path, format!("in {}, {}", machine.short_name(), self.cause)).help(self.help)
    }

    /// An error in a field of the template's config.
    pub fn in_config(path: &str, cause: impl Into<String>) -> Self {
        Self::in_set(format!("{CONFIG}{path}"), cause)
    }

    /// The set lists a failure domain that Infrastructure lacks.
    pub fn undefined_domain(name: &str) -> Self {
        Self::in_set(DOMAINS, format!("the failure domain `{name}` is not defined in Infrastructure"))
            .help("define it in Infrastructure's `spec.platformSpec`, or take it out of the set")
    }

    /// Sets the advice.
    pub fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

/// Fails for a field of the config unless `is_met`. The `requirement` follows the field's name, as in "is required".
pub fn require(is_met: bool, path: &str, requirement: &str) -> Result<(), FieldError> {
    if is_met { Ok(()) } else { Err(FieldError::in_config(path, format!("`{}` {requirement}", words::field(path)))) }
}
