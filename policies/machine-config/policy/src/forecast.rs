//! What the controllers make of a proposal: the MachineConfigs that they generate, and each pool's rendered config.

use std::rc::Rc;

use mco_generators::{Cluster, Prediction, State};
use mco_render::{BaseImages, Refusal, Rendered, controller_refusal};
use openshift::{undecided::lookup_reason, words::oc};
use plimsoll_sdk::{Context, Object, Result};

use crate::{
    configs::{COLLECT, Configs},
    generating::Generating,
    kinds::{Pool, WORKER},
    operator::Operator,
    proposal::Proposal,
    sides::Sides,
};

pub struct Forecast<'a> {
    pub proposal: &'a Proposal,
    pub pools: &'a Sides<'a, Pool>,
    pub operator: Operator,
    pub configs: Configs,
    /// What the generators do about the proposal.
    pub generated: Prediction,
    /// What they refuse and ignore without it.
    pub generated_before: Prediction,
    /// Why some of their objects could not be read.
    pub generators_unknown: Option<String>,
}

/// What becomes of a pool's rendered config.
pub enum Render {
    /// The proposal leaves its sources alone.
    Untouched,
    /// `is_new` is false if the sources change, and merge to the config that the pool has.
    Merged {
        config: Rc<Rendered>,
        is_new: bool,
    },
    Refused(Refusal),
    /// The pool renders nothing new, for a reason that is not this pool's proposal.
    Stalled(String),
    Unknown(String),
}

impl Render {
    pub fn merged(&self) -> Option<&Rendered> {
        if let Self::Merged { config, .. } = self { Some(config) } else { None }
    }
}

impl<'a> Forecast<'a> {
    pub fn new(proposal: &'a Proposal, pools: &'a Sides<'a, Pool>, cx: &Context) -> Result<Self> {
        let operator = Operator::look_up(pools.before(), cx)?;
        let mut configs =
            Configs::look_up(pools.before().chain(pools.after()), &proposal.configs, operator.release, cx);

        let objects = Generating::look_up(cx);
        let before = State { pools: pools.before().map(labelled).collect(), objects: objects.before };
        let after = State { pools: pools.after().map(labelled).collect(), objects: objects.after };
        let stored: Vec<_> = configs.before.iter().map(|source| &source.config.0).collect();
        let release_image = operator.release_image.as_deref();
        let cluster = Cluster { release: operator.release, release_image, machine_configs: &stored };
        let generated = mco_generators::predict(&cluster, &before, &after);
        let generated_before = mco_generators::predict(&cluster, &before, &before);
        configs.apply_generated(&generated);

        let generators_unknown = objects.unreadable.first().map(ToString::to_string);
        Ok(Self { proposal, pools, operator, configs, generated, generated_before, generators_unknown })
    }

    /// `pool` is as proposed.
    pub fn render(&self, pool: &Object<Pool>, cx: &Context) -> Render {
        let stored = self.pools.stored(pool.name());
        if let Some(unknown) = &self.configs.unknown
            && (stored.is_none() || !self.proposal.generating.is_empty() || self.has_other_sources(stored, pool))
        {
            return Render::Unknown(lookup_reason(unknown, "machineconfigs"));
        }
        if stored.is_some_and(|stored| stored.is_excerpt()) {
            return Render::Unknown(format!("the input has only part of the pool; {COLLECT}"));
        }
        if !self.has_other_sources(stored, pool) {
            return Render::Untouched;
        }
        if let Some(refusal) = self.generated.refused.iter().find(|it| it.stalls.iter().any(|name| name == pool.name()))
        {
            return Render::Stalled(format!("{} is refused: {}", refusal.object, refusal.reason));
        }
        self.merge(stored, pool, cx).unwrap_or_else(Render::Unknown)
    }

    /// Whether the proposal is to blame for a generator's refusal.
    pub fn is_new_refusal(&self, refusal: &mco_generators::Refusal) -> bool {
        let is_same = |old: &mco_generators::Refusal| old.object == refusal.object && old.reason == refusal.reason;
        self.proposal.generating.contains(&refusal.object) || !self.generated_before.refused.iter().any(is_same)
    }

    fn has_other_sources(&self, stored: Option<&Object<Pool>>, pool: &Pool) -> bool {
        stored.is_none_or(|stored| self.configs.differ(stored, pool))
    }

    fn merge(&self, stored: Option<&Object<Pool>>, pool: &Object<Pool>, cx: &Context) -> Result<Render, String> {
        // A new pool has no rendered config by which to tell that its sources are complete, but the workers have.
        let witness = stored.filter(|stored| stored.target().is_some()).or(self.pools.stored(WORKER));
        let baseline = witness.ok_or_else(|| format!("the input lacks the pool `{WORKER}`; {COLLECT}"));
        let baseline = baseline.and_then(|witness| self.baseline(witness, cx));
        let images = baseline.as_ref().map(|baseline| baseline.images.clone()).unwrap_or_default();
        let current = stored.and_then(|stored| self.configs.rendered(stored.target()?, cx).ok());
        let merged = self.configs.after.render(pool, &images, self.operator.release);

        // A source that is refused by itself is refused among any others.
        let baseline = match (baseline, &merged) {
            (Err(_), Err(refusal)) if self.is_proposed(refusal) => return Ok(Render::Refused(refusal.clone())),
            (baseline, _) => baseline?,
        };
        let outcome = merged.and_then(|merged| self.accept(current.as_deref(), merged));
        Ok(match outcome {
            Ok(merged) => {
                if self.operator.images.is_none() && current.as_deref().is_some_and(|it| loses_image(it, &merged)) {
                    return Err(format!("the OS image to which it returns is in the ControllerConfig; {COLLECT}"));
                }
                Render::Merged { is_new: current.as_deref() != Some(&merged), config: Rc::new(merged) }
            }
            Err(refusal) if stored.is_some() && baseline.refusal.is_some_and(|old| is_same_fault(&old, &refusal)) => {
                let config = refusal.origin.as_ref().map(|origin| format!(" `{}`", origin.config));
                Render::Stalled(format!("the controller already refuses{}: {refusal}", config.unwrap_or(" it".into())))
            }
            Err(refusal) => Render::Refused(refusal),
        })
    }

    /// Checks that the stored sources are all there, by merging them to the stored rendered config.
    fn baseline(&self, pool: &Object<Pool>, cx: &Context) -> Result<Baseline, String> {
        let lacks_target = || format!("pool `{}` names no rendered config; {COLLECT}", pool.name());
        let name = pool.target().ok_or_else(lacks_target)?;
        let current = self.configs.rendered(name, cx)?;
        // The ControllerConfig's images are ahead of the rendered config's while an update begins.
        let images = self.operator.images.clone().unwrap_or_else(|| current.images());
        let merged = self.configs.before.render(pool, &images, self.operator.release);
        let refusal = match merged.and_then(|merged| self.accept(Some(&current), merged)) {
            Ok(merged) => {
                if self.configs.confirm(name, merged, cx) {
                    return Ok(Baseline { images, refusal: None });
                }
                None
            }
            Err(refusal) => Some(refusal),
        };
        let lacking = pool.target_sources().find(|source| self.configs.before.get(source).is_none());
        match (refusal, lacking) {
            (_, Some(source)) => Err(format!("the input lacks `{source}`, a source of `{name}`; {COLLECT}")),
            // The render is failing already, which is why its sources and its result disagree.
            (Some(refusal), None) if pool.is_render_degraded() => Ok(Baseline { images, refusal: Some(refusal) }),
            _ => Err(format!(
                "its stored MachineConfigs do not merge to `{name}`, so they are partial, redacted or stale, or a \
                 render is pending; compare them with `{} -o yaml`, or {COLLECT}",
                oc("get", pool.reference())
            )),
        }
    }

    fn accept(&self, current: Option<&Rendered>, merged: Rendered) -> Result<Rendered, Refusal> {
        let Operator { overrides, release, .. } = &self.operator;
        if current == Some(&merged) {
            return Ok(merged);
        }
        controller_refusal(current, &merged, overrides, *release).map_or(Ok(merged), Err)
    }

    fn is_proposed(&self, refusal: &Refusal) -> bool {
        let is_at_fault = |name: &str| refusal.origin.as_ref().is_some_and(|origin| *origin.config == *name);
        self.proposal.written_configs().any(|(config, _)| is_at_fault(config.name()))
    }
}

/// What a pool's stored sources show.
struct Baseline {
    images: BaseImages,
    /// Why the controller refuses them as they are.
    refusal: Option<Refusal>,
}

fn labelled(pool: &Object<Pool>) -> mco_generators::Pool {
    mco_generators::Pool { name: pool.name().into(), labels: pool.metadata.labels.clone() }
}

/// Whether the last source that overrides the OS image is withdrawn.
fn loses_image(current: &Rendered, merged: &Rendered) -> bool {
    !current.sources().is_empty() && current.os_image().origin.is_some() && merged.os_image().origin.is_none()
}

fn is_same_fault(old: &Refusal, new: &Refusal) -> bool {
    let config = |refusal: &Refusal| refusal.origin.as_ref().map(|origin| origin.config.clone());
    old.reason == new.reason && config(old) == config(new)
}
