//! What is proposed. Finding that out reads no stored object, so a cluster at rest costs little.

use plimsoll_sdk::{Change, Context, Object, Reference, Unknown};

use crate::{
    generating,
    kinds::{Config, MachineConfiguration, MachineOsConfig, Node, Pool},
    membership::Matches,
    sides::{self, Sides, created},
};

pub struct Proposal {
    pub configs: Vec<Change<Config>>,
    pub generating: Vec<Reference>,
    pub pools: Vec<Change<Pool>>,
    pub nodes: Vec<Change<Node>>,
    /// The node disruption policies or the overrides change.
    pub has_settings: bool,
    pub builds: Vec<Change<MachineOsConfig>>,
}

impl Proposal {
    /// A dump from which a tool has stripped the resource versions looks like manifests. So a new object that only
    /// the cluster could have written counts as stored.
    pub fn look_up(cx: &Context) -> Result<Self, Unknown> {
        let mut configs = sides::changes::<Config>(cx)?;
        configs.retain(|change| !created(change).is_some_and(|config| config.is_rendered() || config.is_generated()));
        let mut pools = sides::changes::<Pool>(cx)?;
        pools.retain(|change| !created(change).is_some_and(|pool| pool.has_status()));
        let mut nodes = cx.changes::<Node>()?;
        nodes.retain(|change| !created(change).is_some_and(|node| node.has_run()));
        let settings = sides::changes::<MachineConfiguration>(cx)?;
        Ok(Self {
            configs,
            generating: generating::changed(cx)?,
            pools,
            nodes,
            has_settings: settings.iter().filter_map(sides::subject).any(|object| object.name() == "cluster"),
            builds: sides::changes(cx)?,
        })
    }

    /// The MachineConfigs that it creates or edits, each with its stored copy.
    pub fn written_configs(&self) -> impl Iterator<Item = (&Object<Config>, Option<&Object<Config>>)> {
        self.configs.iter().filter_map(|change| Some((change.proposed.as_ref()?, change.stored.as_ref())))
    }

    /// All that could alter a render is MachineConfigs whose specs stay as they are.
    pub fn only_relabels_configs(&self) -> bool {
        let keeps_spec = |change: &Change<Config>| {
            change.stored.as_ref().zip(change.proposed.as_ref()).is_some_and(|(old, new)| old.spec() == new.spec())
        };
        !self.configs.is_empty()
            && self.configs.iter().all(keeps_spec)
            && self.generating.is_empty()
            && self.pools.is_empty()
    }

    /// Whether it changes anything that the operator acts on. Most edits of a Node do not.
    pub fn matters(&self, pools: &Sides<Pool>) -> bool {
        let pools: Vec<_> = pools.after().collect();
        let moves_or_frees = |change: &Change<Node>| match (&change.stored, &change.proposed) {
            (Some(stored), Some(proposed)) => {
                let is_relabelled = if pools.is_empty() {
                    !stored.roles().eq(proposed.roles())
                } else {
                    Matches::of(stored, &pools).names() != Matches::of(proposed, &pools).names()
                };
                is_relabelled || stored.is_cordoned() && !proposed.is_cordoned()
            }
            (None, Some(manifest)) => manifest.roles().next().is_some(),
            (stored, None) => stored.as_ref().is_some_and(|node| node.trouble().is_some()),
        };
        !(self.configs.is_empty() && self.generating.is_empty() && self.pools.is_empty() && self.builds.is_empty())
            || self.has_settings
            || self.nodes.iter().any(moves_or_frees)
    }
}
