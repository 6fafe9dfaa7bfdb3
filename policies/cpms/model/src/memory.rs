//! What one evaluation of a set leaves for the next.

use plimsoll_sdk::{Context, Object, Result};
use serde::{Deserialize, Serialize};

use crate::{
    json::Json,
    kinds::{Cpms, ReplicaCounts, paths::CONFIG},
    recreations::Recreations,
};

/// Half of the memory that the host keeps for an object.
const MAX_STORED_SET_BYTES: usize = 32 * 1024;

/// What [`judge`](crate::judge) keeps about a set. The key `v1` is its version: memory without it is dropped.
#[derive(Default, Deserialize, Serialize)]
pub struct Memory {
    /// The status counts, if the last prediction had a rollout that explained them.
    #[serde(rename = "accounted")]
    pub(crate) explained_counts: Option<ReplicaCounts>,
    /// The stored set under a proposal, which the host shows only once.
    #[serde(rename = "v1", deserialize_with = "Option::deserialize")]
    stored_set: Option<Cpms>,
    #[serde(default)]
    pub(crate) recreations: Recreations,
}

impl Memory {
    /// Keeps the stored set that a proposal is laid over. Call it before [`judge`](crate::judge).
    pub fn observe(&mut self, set: &Object<Cpms>, cx: &Context) -> Result {
        if !set.is_proposal() {
            self.stored_set = None;
        } else if let Some(old) = cx.old::<Cpms>()?
            && !old.is_proposal()
            && !old.is_excerpt()
        {
            let is_too_large = old.json().len() > MAX_STORED_SET_BYTES;
            let stored_set = self.stored_set.insert(old.into_inner());
            if is_too_large {
                stored_set.unset(CONFIG);
            }
        }
        Ok(())
    }

    /// The stored set that a proposal is laid over.
    pub fn stored_set(&self) -> Option<&Cpms> {
        self.stored_set.as_ref()
    }
}
