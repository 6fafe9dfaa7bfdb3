//! What one MachineConfigNode's earlier writes say about its latest.
//!
//! One object's writes are totally ordered, and its generation counts those to spec. So a missed event shows as a
//! jump in the generation, and a gap in the watch that has no such jump hides no value of spec.

use plimsoll_sdk::Time;
use serde::{Deserialize, Serialize};

use crate::{
    kinds::Mcn,
    track::{Track, Write},
};

/// The two things that spec asks for and status echoes.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Field {
    Config,
    Image,
}

impl Field {
    pub const ALL: [Self; 2] = [Self::Config, Self::Image];

    pub fn spec_path(self) -> &'static str {
        match self {
            Self::Config => "/spec/configVersion/desired",
            Self::Image => "/spec/configImage/desiredImage",
        }
    }

    pub fn status_path(self) -> &'static str {
        match self {
            Self::Config => "/status/configVersion/desired",
            Self::Image => "/status/configImage/desiredImage",
        }
    }
}

/// How it is known that spec had not held a target.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum Evidence {
    /// Every value of spec since the node last rested was seen.
    Watched,
    /// The move was seen, but not all that came before it.
    Glimpsed,
    /// Spec has only ever had one value.
    FirstSpec,
    /// One copy shows the state that the fault leaves, which a rollback can leave too.
    Signature,
}

/// Status naming a target before spec does. The strings in `Option`s label moments of its timeline.
#[derive(Clone, Deserialize, Serialize)]
pub struct Lead {
    pub field: Field,
    pub target: String,
    pub spec: Option<String>,
    pub generation: Option<i64>,
    pub evidence: Evidence,
    pub before: Option<String>,
    pub began: String,
    pub prepared: Option<String>,
    pub caught_up: Option<String>,
}

/// What the latest write changed.
#[derive(Default)]
pub struct News {
    /// Leads that began with it.
    pub begun: Vec<Lead>,
    /// Leads whose timeline it extended.
    pub extended: Vec<Lead>,
    /// Leads whose target status gave up before spec got there.
    pub abandoned: Vec<Lead>,
    /// Status names another config than it did, or is seen for the first time.
    pub retargeted: bool,
    /// The label of the write.
    pub moment: String,
}

/// The policy's memory of one MachineConfigNode.
#[derive(Default, Deserialize, Serialize)]
pub struct History {
    uid: Option<String>,
    generation: Option<i64>,
    /// How many copies have been seen, and when the last was.
    copies: u32,
    time: Option<Time>,
    pub config: Track,
    image: Option<Track>,
    /// Since when spec has differed from a settled Node, and the two configs.
    pub behind: Option<(Time, String, String)>,
}

impl History {
    /// Takes in a copy of the object, which may be the one that it saw last.
    pub fn advance(&mut self, mcn: &Mcn, time: Option<Time>, gap: bool) -> News {
        let generation = mcn.metadata.generation;
        let spec_writes = generation.zip(self.generation).map(|(now, then)| now.saturating_sub(then));
        let recreated = self.uid.as_ref().zip(mcn.metadata.uid.as_ref()).is_some_and(|(then, now)| then != now);
        if recreated || spec_writes.is_some_and(|writes| writes < 0) {
            *self = Self::default();
        }
        let before = (self.copies > 0).then(|| self.moment());
        let missed = match spec_writes {
            _ if before.is_none() => 0,
            Some(writes) => u32::try_from(writes.saturating_sub(1).max(0)).unwrap_or(u32::MAX),
            None if gap => u32::MAX,
            None => 0,
        };
        (self.uid, self.generation, self.time) = (mcn.metadata.uid.clone(), generation, time);
        self.copies = self.copies.saturating_add(1);

        let mut news = News { moment: self.moment(), ..News::default() };
        let write = Write { mcn, before, missed, counted: spec_writes.is_some() };
        news.retargeted = self.config.advance(Field::Config, &write, &mut news);
        let image = mcn.names(Field::Image);
        if self.image.is_some() || image.spec.or(image.desired).is_some() {
            self.image.get_or_insert_with(|| self.config.beside()).advance(Field::Image, &write, &mut news);
        }
        news
    }

    fn moment(&self) -> String {
        match (self.time, self.generation) {
            (Some(time), _) => time.to_string(),
            (None, Some(generation)) => format!("generation {generation}"),
            (None, None) => format!("copy {}", self.copies),
        }
    }
}
