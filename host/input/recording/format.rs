//! The lines of a recording. The serialised names are a stored format, and never change.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::{GroupKind, Unknown};

pub(super) const VERSION: u32 = 1;
/// How every recording starts. Each run that appends to it writes it again.
pub(crate) const SIGNATURE: &str = r#"{"plimsoll":"recording""#;

#[derive(Deserialize)]
pub(super) struct Header {
    pub version: u32,
}

/// One event. Which of the optional fields it has depends on its type.
#[derive(Serialize, Deserialize)]
pub(super) struct Line<'a> {
    pub r#type: Type,
    /// When it was received, if the clock moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<GroupKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<Unknown>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub object: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub objects: Option<Vec<&'a RawValue>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Type {
    Snapshot,
    Added,
    Modified,
    Deleted,
    Listing,
    Listed,
    Unavailable,
    Gap,
    OrderGuessed,
    Time,
    Settle,
    Reconsider,
    Fresh,
}
