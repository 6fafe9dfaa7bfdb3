//! What one MachineConfigNode's earlier writes say about its latest.
//!
//! One object's writes are totally ordered, and its generation counts those to spec. So a missed event shows as a
//! jump in the generation, and a gap in the watch that has no such jump hides no value of spec.

use plimsoll_sdk::Time;
use serde::{Deserialize, Serialize};

use crate::kinds::{Mcn, Names};

/// No update is retargeted more often than this before its node settles.
const MOST_HELD: usize = 32;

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
            let unused = Track { rested: self.config.rested, unseen: self.config.unseen, ..Track::default() };
            self.image.get_or_insert(unused).advance(Field::Image, &write, &mut news);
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

/// A copy of the object, beside what is known of the one before it.
struct Write<'a> {
    mcn: &'a Mcn,
    /// The label of the previous copy, if there was one.
    before: Option<String>,
    /// How many values spec may have had between the two.
    missed: u32,
    /// Both have a generation, so `missed` is exact.
    counted: bool,
}

/// The history of one [`Field`].
#[derive(Default, Deserialize, Serialize)]
pub struct Track {
    /// The values of spec that a daemon may still be working on, oldest first.
    held: Vec<String>,
    /// How many more such values there may be.
    unseen: u32,
    /// `held` goes back to a moment when no update was under way.
    rested: bool,
    /// The last real target of status, unless spec has it now.
    target: Option<String>,
    /// That target was let pass for want of history, not because spec was seen to hold it.
    pub unexplained: bool,
    pub lead: Option<Lead>,
}

impl Track {
    /// Returns whether status has a new target.
    fn advance(&mut self, field: Field, write: &Write, news: &mut News) -> bool {
        let Names { spec, desired, .. } = write.mcn.names(field);
        let last_target = self.target.take().or_else(|| self.held.last().cloned());
        let spec_moved = spec.is_some_and(|spec| self.hold(spec));
        self.unseen = self.unseen.saturating_add(write.missed);
        if write.before.is_none() && !write.mcn.has_first_spec() && write.mcn.hides_its_target() {
            self.unseen = 1;
        }
        let caught_up = self.follow_lead(field, write.mcn, news);

        let new_target = desired.filter(|&target| last_target.as_deref() != Some(target));
        if let Some(target) = new_target {
            self.unexplained = false;
            if !self.held.iter().any(|held| held == target) {
                self.account_for(target, field, write, news);
            }
        }
        self.unexplained &= spec != desired;
        self.target = desired.map(Into::into).or(last_target).filter(|target| self.held.last() != Some(target));

        // Spec going back to where status still rests settles nothing: the daemon may have started meanwhile.
        let only_status_moved = new_target.is_some() && !spec_moved && write.missed == 0;
        let status_wrote = only_status_moved || write.mcn.status_is_newer().unwrap_or(!spec_moved);
        if let Some(finished) = write.mcn.finished_on(field).filter(|_| status_wrote || caught_up) {
            self.settle(finished, spec);
        }
        let at_rest = spec.is_some() && write.mcn.finished_on(field) == spec;
        self.rested |= write.mcn.has_first_spec() || at_rest;
        new_target.is_some()
    }

    /// Returns whether the value is another than the last.
    fn hold(&mut self, value: &str) -> bool {
        let moved = self.held.last().is_none_or(|last| last != value);
        self.held.retain(|held| held != value);
        self.held.push(value.into());
        if self.held.len() > MOST_HELD {
            self.held.remove(0);
            self.unseen = self.unseen.saturating_add(1);
        }
        moved
    }

    /// A node that has finished on a value is done with all that spec held before it.
    fn settle(&mut self, finished: &str, spec: Option<&str>) {
        if let Some(position) = self.held.iter().position(|held| held == finished) {
            self.held.drain(..position);
        }
        if spec == Some(finished) {
            self.unseen = 0;
        }
    }

    /// Extends or ends the lead under way. Returns whether spec has caught up.
    fn follow_lead(&mut self, field: Field, mcn: &Mcn, news: &mut News) -> bool {
        let Some(mut lead) = self.lead.take() else { return false };
        let Names { spec, desired, .. } = mcn.names(field);
        if spec == Some(&lead.target) {
            news.extended.push(Lead { caught_up: Some(news.moment.clone()), ..lead });
            return true;
        }
        if desired.is_some_and(|desired| desired != lead.target) {
            news.abandoned.push(lead);
            return false;
        }
        if lead.prepared.is_none() && mcn.is_prepared() {
            lead.prepared = Some(news.moment.clone());
            news.extended.push(lead.clone());
        }
        self.lead = Some(lead);
        false
    }

    /// Deals with a target of status that spec was not seen to hold: it begins a lead, or is let pass.
    fn account_for(&mut self, target: &str, field: Field, write: &Write, news: &mut News) {
        let Some(evidence) = self.evidence(field, write) else {
            self.unseen = self.unseen.saturating_sub(1);
            self.unexplained = true;
            self.held.insert(0, target.into());
            return;
        };
        let lead = Lead {
            field,
            target: target.into(),
            spec: write.mcn.names(field).spec.map(Into::into),
            generation: write.mcn.metadata.generation,
            evidence,
            before: write.before.clone(),
            began: news.moment.clone(),
            prepared: None,
            caught_up: None,
        };
        news.begun.push(lead.clone());
        self.lead = Some(lead);
    }

    fn evidence(&self, field: Field, write: &Write) -> Option<Evidence> {
        let Write { mcn, .. } = write;
        let Names { spec, desired, current } = mcn.names(field);
        // A new node reports before its spec is filled in, and an image already in use is no update.
        mcn.names(Field::Config).spec?;
        if self.unseen > 0 || (spec.is_none() && (write.before.is_none() || desired == current)) {
            return None;
        }
        let conditions = &mcn.status.conditions;
        let just_started = conditions.is_false("Updated")
            && conditions.is_false("UpdatePrepared")
            && !conditions.is_true("NodeDegraded")
            && mcn.status_is_newer() == Some(true);
        match write.before {
            Some(_) if self.rested && write.counted => Some(Evidence::Watched),
            Some(_) => Some(Evidence::Glimpsed),
            None if mcn.has_first_spec() => Some(Evidence::FirstSpec),
            None => (field == Field::Config && spec == current && just_started).then_some(Evidence::Signature),
        }
    }
}
