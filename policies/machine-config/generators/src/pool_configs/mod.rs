//! What KubeletConfigs and ContainerRuntimeConfigs share: each writes a numbered MachineConfig for the pools it selects.

mod names;

use plimsoll_sdk::{Reference, meta::selects};
use serde_json::{Value, json};

use self::names::{Suffix, Suffixes, config_name};
use crate::{
    Deleted, Ignored, Objects, Pool, Prediction, Refusal, Transition, Written,
    kinds::PoolConfigMetadata,
    objects::{Table, find},
    stored::File,
};

const SELECTOR: &str = "/spec/machineConfigPoolSelector";

/// A kind that configures the pools that it selects.
pub(crate) trait PoolConfig: Sized {
    /// The last word in the names of its MachineConfigs.
    const COMPONENT: &str;

    fn table(objects: &Objects) -> &Table<Self>;

    fn metadata(&self) -> &PoolConfigMetadata;

    fn spec(&self) -> &Value;

    /// Refuses the object, or lists the fields that have no effect.
    fn check(&self, object: &Reference, pools: &[&Pool], transition: &Transition) -> Result<Vec<Ignored>, Refusal>;

    /// The files that it writes for a target, in the operator's order.
    fn files(&self, target: &Target<Self>) -> Vec<File>;

    /// Why those files are not certain.
    fn doubt(&self, target: &Target<Self>) -> Option<String>;

    /// Adds the effects that the files leave out.
    fn add_likely(&self, _target: &Target<Self>, _prediction: &mut Prediction) {}

    fn selector(&self) -> &Value {
        &self.spec()["machineConfigPoolSelector"]
    }

    fn is_live(&self) -> bool {
        self.metadata().deletion_timestamp.is_none()
    }

    /// Unlike most selectors, an empty one selects nothing.
    fn selects(&self, pool: &Pool) -> bool {
        self.is_live() && !is_empty(self.selector()) && selects(self.selector(), &json!(pool.labels))
    }
}

/// The MachineConfig that one object writes for one pool.
pub(crate) struct Target<'a, T> {
    pub transition: &'a Transition<'a>,
    pub object: &'a Reference,
    pub pool: &'a str,
    pub name: &'a str,
    /// The object as it was, if it wrote this MachineConfig.
    pub previous: Option<&'a T>,
}

pub(crate) fn predict<T: PoolConfig>(transition: &Transition, prediction: &mut Prediction) {
    let (before, after) = (T::table(&transition.before.objects), T::table(&transition.after.objects));
    let mut suffixes = Suffixes::new(transition, after);
    for (object, config) in after.iter().filter(|(_, config)| config.is_live()) {
        let pools: Vec<&Pool> = transition.after.sorted_pools().filter(|pool| config.selects(pool)).collect();
        let outcome = config.check(object, &pools, transition).and_then(|ignored| {
            prediction.ignored.extend(ignored);
            let Some(first_pool) = pools.first() else { return unmatched(object, config, prediction) };
            let suffix = suffixes.assign(object, config, first_pool)?;
            for pool in &pools {
                write(transition, object, config, pool, &suffix, prediction);
            }
            Ok(())
        });
        if let Err(refusal) = outcome {
            prediction.refused.push(Refusal { stalls: stalled_pools(transition, config), ..refusal });
        }
    }

    for (object, config) in before {
        if config.is_live() && !find(after, object).is_some_and(T::is_live) {
            let is_gone = |name: &&String| transition.stored.contains(name) && !suffixes.is_claimed(name);
            let names = config.metadata().finalizers.iter().filter(is_gone);
            prediction.deleted.extend(names.map(|name| Deleted { name: name.clone(), cause: object.clone() }));
        }
    }
}

fn write<T: PoolConfig>(
    transition: &Transition,
    object: &Reference,
    config: &T,
    pool: &Pool,
    suffix: &Suffix,
    prediction: &mut Prediction,
) {
    let old_config = find(T::table(&transition.before.objects), object);
    let old_pool = transition.before.pool(&pool.name);
    let was_selected = old_config.zip(old_pool).is_some_and(|(config, pool)| config.selects(pool));
    let is_edited = old_config.is_none_or(|old| old.spec() != config.spec());
    if was_selected && !is_edited {
        return;
    }
    let name = config_name::<T>(&pool.name, &suffix.text);
    let was_accepted = |old: &&T| old.check(object, &[pool], transition).is_ok();
    let previous = old_config.filter(|_| was_selected && transition.stored.contains(&name)).filter(was_accepted);
    let target = Target { transition, object, pool: &pool.name, name: &name, previous };
    config.add_likely(&target, prediction);

    let old_files = previous.map(|old| old.files(&target));
    let files = config.files(&target);
    let Some(machine_config) = transition.stored.rewrite(&name, &pool.name, old_files.as_deref(), &files) else {
        return;
    };
    // An object that selects no pool is retried until it does. Any other is left alone until it is edited.
    let was_settled = transition.before.pools.iter().any(|pool| old_config.is_some_and(|old| old.selects(pool)));
    let doubt = if !is_edited && was_settled {
        Some(format!("the operator does not watch pools, so it may write this only when it next syncs {object}"))
    } else if let Some(rival) = &suffix.rival {
        Some(format!("{rival} is new too, and whichever is created later replaces the other's files"))
    } else {
        config.doubt(&target)
    };
    let causes = if is_edited { vec![object.clone()] } else { vec![pool.reference(), object.clone()] };
    prediction.written.retain(|other| other.name != name);
    prediction.written.push(Written { name, pool: pool.name.clone(), machine_config, causes, doubt });
}

fn unmatched<T: PoolConfig>(object: &Reference, config: &T, prediction: &mut Prediction) -> Result<(), Refusal> {
    if config.selector().is_object() && is_empty(config.selector()) {
        return Err(Refusal::new(object, SELECTOR, "an empty selector selects no pool"));
    }
    prediction.ignored.push(Ignored::new(object, SELECTOR, "it selects no pool"));
    Ok(())
}

/// From 4.15 a pool is not rendered until its objects have succeeded. To that check, an empty selector selects all.
fn stalled_pools<T: PoolConfig>(transition: &Transition, config: &T) -> Vec<String> {
    let waits = |pool: &&Pool| {
        transition.is_since(15) && config.selector().is_object() && selects(config.selector(), &json!(pool.labels))
    };
    transition.after.sorted_pools().filter(waits).map(|pool| pool.name.clone()).collect()
}

fn is_empty(selector: &Value) -> bool {
    selector["matchLabels"].as_object().is_none_or(|labels| labels.is_empty())
        && selector["matchExpressions"].as_array().is_none_or(Vec::is_empty)
}
