//! The names of the MachineConfigs, whose suffixes put later objects later in the merge.

use std::collections::BTreeMap;

use plimsoll_sdk::Reference;

use super::{PoolConfig, SELECTOR};
use crate::{
    Pool, Refusal, Transition,
    objects::{Table, find},
};

const SUFFIX: &str = "machineconfiguration.openshift.io/mc-name-suffix";
const MAX_SUFFIX: u32 = 9;

pub(super) fn config_name<T: PoolConfig>(pool: &str, suffix: &str) -> String {
    let dash = if suffix.is_empty() { "" } else { "-" };
    format!("99-{pool}-generated-{}{dash}{suffix}", T::COMPONENT)
}

/// The end of the names of an object's MachineConfigs, which is the same in all its pools.
#[derive(Default)]
pub(super) struct Suffix {
    pub text: String,
    /// Another new object for the pool, whose order with this one is a guess.
    pub rival: Option<Reference>,
}

/// The suffixes that objects have, and those that new ones get when they are created in the order of their names.
pub(super) struct Suffixes<'a, T> {
    transition: &'a Transition<'a>,
    table: &'a Table<T>,
    assigned: BTreeMap<&'a Reference, String>,
}

impl<'a, T: PoolConfig> Suffixes<'a, T> {
    pub fn new(transition: &'a Transition<'a>, table: &'a Table<T>) -> Self {
        let annotated = |(object, config): (_, &T)| Some((object, config.metadata().annotations.get(SUFFIX)?.clone()));
        Self { transition, table, assigned: table.iter().filter_map(annotated).collect() }
    }

    pub fn assign(&mut self, object: &'a Reference, config: &T, pool: &Pool) -> Result<Suffix, Refusal> {
        let suffix = match self.assigned.get(object) {
            Some(text) => Suffix { text: text.clone(), rival: None },
            None => self.choose(object, config, pool)?,
        };
        self.assigned.insert(object, suffix.text.clone());
        Ok(suffix)
    }

    fn choose(&self, object: &Reference, config: &T, pool: &Pool) -> Result<Suffix, Refusal> {
        let is_new = |other: &Reference| find(T::table(&self.transition.before.objects), other).is_none();
        let exists = |other: &Reference| self.assigned.contains_key(other) || !is_new(other);
        let others =
            self.table.iter().filter(|(other, config)| *other != object && exists(other) && config.selects(pool));
        let others: Vec<&Reference> = others.map(|(other, _)| other).collect();
        if others.is_empty() {
            return Ok(Suffix::default());
        }
        // An object from before the annotation existed keeps the MachineConfig that it has.
        let stem = config_name::<T>(&pool.name, "");
        let owned = config.metadata().finalizers.iter().filter(|name| self.transition.stored.contains(name));
        if let Some(rest) = owned.filter_map(|name| name.strip_prefix(&stem)).max() {
            return Ok(Suffix { text: rest.trim_start_matches('-').into(), rival: None });
        }
        let highest = others.iter().filter_map(|other| self.assigned.get(other)?.parse().ok()).max().unwrap_or(0_u32);
        if highest >= MAX_SUFFIX {
            let reason = format!("`{stem}-{MAX_SUFFIX}` is taken, and no later name is left for pool `{}`", pool.name);
            return Err(Refusal::new(object, SELECTOR, reason));
        }
        let rival = others.into_iter().find(|other| is_new(other)).cloned();
        Ok(Suffix { text: (highest + 1).to_string(), rival })
    }

    /// Whether a new object takes over the MachineConfig.
    pub fn is_claimed(&self, name: &str) -> bool {
        self.assigned.iter().any(|(object, suffix)| {
            let writes = |pool: &Pool| {
                config_name::<T>(&pool.name, suffix) == name && self.table.get(object).is_some_and(|c| c.selects(pool))
            };
            find(T::table(&self.transition.before.objects), object).is_none()
                && self.transition.after.pools.iter().any(writes)
        })
    }
}
