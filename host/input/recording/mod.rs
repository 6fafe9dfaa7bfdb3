//! The recording format: what a watcher told the checker, a JSON object to a line, so that a replay gives the same
//! findings. `docs/live.md` describes it.

mod read;
mod write;

use std::sync::Arc;

use jiff::Timestamp;
pub(crate) use read::replay;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
pub(crate) use write::Recorder;

use crate::model::{GroupKind, Unknown};

const VERSION: u32 = 1;
/// How every recording starts. Each run that appends to it writes it again.
const SIGNATURE: &str = r#"{"plimsoll":"recording""#;

#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// One event. Which of the optional fields it has depends on its type.
#[derive(Serialize, Deserialize)]
struct Line<'a> {
    r#type: Type,
    /// When it was received, if the clock moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<GroupKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<Unknown>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    object: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    objects: Option<Vec<&'a RawValue>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Type {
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
