//! What one MachineConfigNode's earlier writes say about its latest.
//!
//! One object's writes are totally ordered, and its generation counts those to spec. So a missed event shows as a
//! jump in the generation, and a gap in the watch that has no such jump hides no value of spec.

use plimsoll_sdk::Time;
use serde::{Deserialize, Serialize};

use crate::{
    early_status::Changes,
    field_history::{FieldHistory, Observation},
    kinds::{Field, Mcn},
};

/// The policy's memory of one MachineConfigNode. It survives a hot swap, so its serialised names, and those of the
/// types within it, are fixed.
#[derive(Default, Deserialize, Serialize)]
pub struct History {
    uid: Option<String>,
    generation: Option<i64>,
    /// How many copies have been seen.
    copies: u32,
    /// When the last copy was seen.
    time: Option<Time>,
    pub config: FieldHistory,
    pub image: Option<FieldHistory>,
    #[serde(rename = "behind")]
    pub mismatch: Option<Mismatch>,
}

/// Since when spec has differed from a settled Node, then spec's config and the Node's.
pub type Mismatch = (Time, String, String);

impl History {
    /// Takes in a copy of the object, which may be the same as the last.
    pub fn observe(&mut self, mcn: &Mcn, time: Option<Time>, follows_gap: bool) -> Changes {
        let generation = mcn.metadata.generation;
        let spec_writes = generation.zip(self.generation).map(|(new, old)| new.saturating_sub(old));
        let recreated = self.uid.as_ref().zip(mcn.metadata.uid.as_ref()).is_some_and(|(old, new)| old != new);
        if recreated || spec_writes.is_some_and(|writes| writes < 0) {
            *self = Self::default();
        }
        let previous_label = if self.copies > 0 { Some(self.label()) } else { None };
        let missed_specs = match spec_writes {
            _ if previous_label.is_none() => 0,
            Some(writes) => u32::try_from(writes.saturating_sub(1).max(0)).unwrap_or(u32::MAX),
            None if follows_gap => u32::MAX,
            None => 0,
        };
        self.uid.clone_from(&mcn.metadata.uid);
        self.generation = generation;
        self.time = time;
        self.copies = self.copies.saturating_add(1);

        let mut changes = Changes { label: self.label(), ..Changes::default() };
        let observation = Observation { mcn, previous_label, missed_specs, has_generations: spec_writes.is_some() };
        changes.retargeted = self.config.observe(Field::Config, &observation, &mut changes);
        let image = mcn.names(Field::Image);
        if self.image.is_some() || image.spec.is_some() || image.desired.is_some() {
            self.image.get_or_insert_with(|| self.config.fork()).observe(Field::Image, &observation, &mut changes);
        }
        changes
    }

    /// The last copy's label in a timeline.
    fn label(&self) -> String {
        match (self.time, self.generation) {
            (Some(time), _) => time.to_string(),
            (None, Some(generation)) => format!("generation {generation}"),
            (None, None) => format!("copy {}", self.copies),
        }
    }
}
