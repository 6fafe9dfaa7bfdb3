//! What one evaluation of a set leaves for the next.

use plimsoll_sdk::{Context, Object, Result};
use serde::{Deserialize, Serialize};

use crate::{
    Json, Set,
    kinds::{CONFIG, Count},
};

/// Half of what the host keeps for an object.
const LARGEST_COPY: usize = 32 * 1024;

/// What [`judge`](crate::judge) keeps about a set. The key `v1` is its version: memory without it is dropped.
#[derive(Default, Deserialize, Serialize)]
pub struct Memory {
    /// The operator's count, if the last prediction had a rollout that accounted for it.
    pub(crate) accounted: Option<Count>,
    /// The copy under a proposal, which the host shows only once.
    #[serde(rename = "v1", deserialize_with = "Option::deserialize")]
    stored: Option<Set>,
}

impl Memory {
    /// Takes note of the copy that a proposal is laid over. Call it before [`judge`](crate::judge).
    pub fn see(&mut self, set: &Object<Set>, cx: &Context) -> Result {
        if !set.is_proposal() {
            self.stored = None;
        } else if let Some(old) = cx.old::<Set>()?.filter(|old| !old.is_proposal() && !old.is_excerpt()) {
            let is_too_large = old.json().len() > LARGEST_COPY;
            let stored = self.stored.insert(old.into_inner());
            if is_too_large {
                stored.unset(CONFIG);
            }
        }
        Ok(())
    }

    /// The copy that a proposal is laid over.
    pub fn stored(&self) -> Option<&Set> {
        self.stored.as_ref()
    }
}
