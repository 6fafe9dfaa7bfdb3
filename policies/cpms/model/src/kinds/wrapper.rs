//! What the kinds have in common.

use std::ops::{Deref, DerefMut};

use plimsoll_sdk::{Object, Reference};
use serde_json::Value;

use crate::json::{Json, locate};

/// Declares a kind as a newtype around its JSON.
macro_rules! json_kind {
    ($(#[$doc:meta])* $visibility:vis $name:ident = $api:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
        #[serde(transparent)]
        $visibility struct $name(serde_json::Value);

        impl plimsoll_sdk::Resource for $name {
            const API: plimsoll_sdk::Api = $api;
        }

        impl std::ops::Deref for $name {
            type Target = serde_json::Value;

            fn deref(&self) -> &serde_json::Value {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut serde_json::Value {
                &mut self.0
            }
        }
    };
}

pub(super) use json_kind;

/// A copy of an object, which the search for a fix may edit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Editable<T> {
    pub reference: Reference,
    pub is_proposal: bool,
    value: T,
}

impl<T> From<Object<T>> for Editable<T> {
    fn from(object: Object<T>) -> Self {
        Self { reference: object.reference().clone(), is_proposal: object.is_proposal(), value: object.into_inner() }
    }
}

impl<T> Deref for Editable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Editable<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// A raw config's `kind`. The key may be in any letter case; the value may not.
pub(crate) fn config_kind(config: &Value) -> &str {
    config.text(&locate(config, "/kind").existing)
}

/// The path and the value of the first entry of `status.conditions` with this type.
pub(crate) fn find_condition<'a>(object: &'a Value, condition_type: &str) -> Option<(String, &'a Value)> {
    let mut conditions = object.items("/status/conditions").iter().enumerate();
    let (index, found) = conditions.find(|(_, condition)| condition.text("/type") == condition_type)?;
    Some((format!("/status/conditions/{index}"), found))
}
