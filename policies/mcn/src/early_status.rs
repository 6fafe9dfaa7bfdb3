//! The fault that this policy looks for: status names a target before spec does.

use serde::{Deserialize, Serialize};

use crate::kinds::Field;

/// How it is known that spec had not held a target.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Evidence {
    /// Every value of spec since the node was last idle was seen.
    Watched,
    /// The move was seen, but not all the writes before it.
    #[serde(rename = "Glimpsed")]
    PartiallyObserved,
    /// The move was seen, but the history starts in mid-update. Spec may have held the target before that: the daemon
    /// and the drain controller each write their own copy of the Node's target, so status flaps after a retarget.
    StartedMidUpdate,
    /// Spec has only ever had one value.
    FirstSpec,
    /// One copy shows the state that the fault leaves, which a rollback can leave too.
    Signature,
}

/// One occurrence of the fault. The fields that end in `_at` are labels for the finding's timeline.
#[derive(Clone, Deserialize, Serialize)]
pub struct EarlyStatus {
    pub field: Field,
    /// What status moved to.
    pub target: String,
    /// What spec named at that moment.
    pub spec: Option<String>,
    pub generation: Option<i64>,
    pub evidence: Evidence,
    /// How many earlier updates had the fault since spec last changed.
    #[serde(default)]
    pub repeats: u32,
    #[serde(rename = "before")]
    pub previous_copy_at: Option<String>,
    #[serde(rename = "began")]
    pub began_at: String,
    #[serde(rename = "prepared")]
    pub prepared_at: Option<String>,
    #[serde(rename = "caught_up")]
    pub caught_up_at: Option<String>,
}

/// What the latest copy of a MachineConfigNode changed.
#[derive(Default)]
pub struct Changes {
    /// Faults that began with this copy.
    pub begun: Vec<EarlyStatus>,
    /// Faults whose timeline this copy extended.
    pub extended: Vec<EarlyStatus>,
    /// Faults whose target status gave up before spec got there.
    pub abandoned: Vec<EarlyStatus>,
    /// Status names another config than it did, or is seen for the first time.
    pub retargeted: bool,
    /// This copy's label in a timeline.
    pub label: String,
}
