//! The cluster's MachineConfigs: the sources before and after a proposal, and the rendered ones that are asked for.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use mco_generators::Prediction;
use mco_render::{BaseImages, MachineConfig, Origin, Refusal, RefusalKind, Refuser, Rendered};
use openshift::{release::Release, undecided::lookup_reason};
use plimsoll_sdk::{Change, Context, Object, Reference, Unknown};

use crate::{
    kinds::{Config, Pool, ROLE},
    operator::Operator,
    sides::subject,
};

/// A MachineConfig that pools may select.
pub struct Source {
    pub config: Config,
    /// The changed objects from which it is generated.
    pub causes: Vec<Reference>,
    /// Why the generator may write something else.
    pub doubt: Option<String>,
    parsed: OnceCell<Result<MachineConfig, Refusal>>,
}

impl Source {
    fn new(config: Config) -> Self {
        Self { config, causes: Vec::new(), doubt: None, parsed: OnceCell::new() }
    }

    /// It is read once, however many pools select it.
    pub fn read(&self, release: Release) -> Result<&MachineConfig, &Refusal> {
        self.parsed.get_or_init(|| MachineConfig::from_object(&self.config.0, release)).as_ref()
    }
}

/// Sources by name. One that a proposal leaves alone is shared between both sides.
#[derive(Clone, Default)]
pub struct Sources(BTreeMap<String, Rc<Source>>);

impl Sources {
    pub fn get(&self, name: &str) -> Option<&Source> {
        self.0.get(name).map(|source| &**source)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.values().map(|source| &**source)
    }

    pub fn selected_by(&self, pool: &Pool) -> impl Iterator<Item = &Source> {
        self.iter().filter(|source| pool.selects(&source.config))
    }

    /// The pool's config, as the controller merges it.
    pub fn render(&self, pool: &Pool, images: &BaseImages, release: Release) -> Result<Rendered, Refusal> {
        let configs: Result<Vec<_>, _> = self.selected_by(pool).map(|source| source.read(release)).collect();
        let configs = configs.map_err(Refusal::clone)?;
        if configs.is_empty() {
            let reason = "its `machineConfigSelector` selects no MachineConfig".into();
            return Err(Refusal { by: Refuser::Controller, kind: RefusalKind::Invalid, reason, origin: None });
        }
        Rendered::merge(configs, images, release)
    }

    fn insert(&mut self, name: &str, source: Source) {
        self.0.insert(name.into(), Rc::new(source));
    }
}

pub struct Configs {
    pub before: Sources,
    pub after: Sources,
    /// Why the stored sources could not be read.
    pub unknown: Option<Unknown>,
    release: Release,
    rendered: RefCell<BTreeMap<String, Result<Rc<Rendered>, String>>>,
    /// The objects from which a deleted MachineConfig was generated.
    deleted: BTreeMap<String, Reference>,
}

impl Configs {
    /// Sources are selected by label, which leaves out the rendered configs: they are large, and pile up.
    pub fn look_up<'a>(
        pools: impl Iterator<Item = &'a Object<Pool>>,
        changes: &[Change<Config>],
        release: Release,
        cx: &Context,
    ) -> Self {
        let mut labels = BTreeSet::from([ROLE]);
        labels.extend(pools.filter_map(|pool| pool.spec.machine_config_selector.superset()));
        let mut configs = Self {
            before: Sources::default(),
            after: Sources::default(),
            unknown: None,
            release,
            rendered: RefCell::default(),
            deleted: BTreeMap::new(),
        };
        for label in labels {
            match cx.select::<Config>(None, label) {
                Ok(found) => {
                    for config in found {
                        let name = config.name().to_owned();
                        configs.before.insert(&name, Source::new(config.into_inner()));
                    }
                }
                Err(unknown) => configs.unknown = Some(unknown),
            }
        }
        configs.after = configs.before.clone();
        for change in changes {
            configs.apply(change);
        }
        configs
    }

    fn apply(&mut self, change: &Change<Config>) {
        let Some(name) = subject(change).map(Object::name) else { return };
        for (sources, side) in [(&mut self.before, &change.stored), (&mut self.after, &change.proposed)] {
            match side {
                Some(config) => sources.insert(name, Source::new(Config::clone(config))),
                None => drop(sources.0.remove(name)),
            }
        }
    }

    /// Adds what the generators write and delete.
    pub fn apply_generated(&mut self, prediction: &Prediction) {
        for deleted in &prediction.deleted {
            self.after.0.remove(&deleted.name);
            self.deleted.insert(deleted.name.clone(), deleted.cause.clone());
        }
        for written in &prediction.written {
            let source = Source::new(Config(written.machine_config.clone()));
            let source = Source { causes: written.causes.clone(), doubt: written.doubt.clone(), ..source };
            self.after.insert(&written.name, source);
        }
    }

    /// What a user would edit to change a MachineConfig: the changed objects from which it is generated, or itself.
    pub fn authors_of(&self, name: &str) -> Vec<Reference> {
        let causes = match self.after.get(name) {
            Some(source) => source.causes.clone(),
            None => Vec::from_iter(self.deleted.get(name).cloned()),
        };
        if causes.is_empty() { vec![Config::named(name)] } else { causes }
    }

    /// Whether a user's MachineConfig has this field after the proposal, so that a finding can point at it.
    pub fn has_field(&self, origin: &Origin) -> bool {
        let source = self.after.get(&origin.config);
        source.is_some_and(|source| source.causes.is_empty() && source.config.0.pointer(&origin.pointer).is_some())
    }

    /// Whether the proposal adds, edits or removes any of a pool's sources.
    pub fn differ(&self, stored: &Pool, proposed: &Pool) -> bool {
        let before = self.before.selected_by(stored).map(std::ptr::from_ref);
        stored.spec.machine_config_selector != proposed.spec.machine_config_selector
            || !before.eq(self.after.selected_by(proposed).map(std::ptr::from_ref))
    }

    /// A rendered config as it is stored, or why it is not known.
    pub fn rendered(&self, name: &str, cx: &Context) -> Result<Rc<Rendered>, String> {
        let mut cache = self.rendered.borrow_mut();
        cache.entry(name.into()).or_insert_with(|| self.read_rendered(name, cx).map(Rc::new)).clone()
    }

    /// The rendered config that a stored pool names, which knows its sources if they merge to it.
    pub fn target_of(&self, pool: &Pool, operator: &Operator, cx: &Context) -> Result<Rc<Rendered>, String> {
        let name = pool.target().ok_or_else(|| format!("the pool names no rendered config; {COLLECT}"))?;
        let stored = self.rendered(name, cx)?;
        if stored.sources().is_empty() {
            let images = operator.images.clone().unwrap_or_else(|| stored.images());
            if let Ok(merged) = self.before.render(pool, &images, self.release) {
                self.confirm(name, merged, cx);
            }
        }
        self.rendered(name, cx)
    }

    /// Whether a pool's stored sources merge to this stored config. If so the merge stands in for it from now on,
    /// because it knows where each part came from.
    pub fn confirm(&self, name: &str, merged: Rendered, cx: &Context) -> bool {
        let is_equal = self.rendered(name, cx).is_ok_and(|stored| *stored == merged);
        if is_equal {
            self.rendered.borrow_mut().insert(name.into(), Ok(Rc::new(merged)));
        }
        is_equal
    }

    fn read_rendered(&self, name: &str, cx: &Context) -> Result<Rendered, String> {
        let read = |config: &Config| {
            // The controller always writes one, so two configs without it are not equal: both were stripped.
            if config.spec().is_null() {
                return Err(format!("`{name}` lacks its spec; {COLLECT}"));
            }
            Rendered::stored(name, config.spec(), self.release).map_err(|refusal| {
                format!("`{name}` cannot be read ({refusal}); if it was redacted or cut off, {COLLECT}")
            })
        };
        // A lookup would not see the stored copy of one that the proposal edits or deletes.
        if let Some(source) = self.before.get(name) {
            return read(&source.config);
        }
        match cx.get::<Config>(None, name) {
            Ok(Some(config)) => read(&config),
            Ok(None) => Err(format!("the input lacks the MachineConfig `{name}`; {COLLECT}")),
            Err(unknown) => Err(lookup_reason(&unknown, "machineconfigs")),
        }
    }
}

/// How to get all that a plan needs.
pub const COLLECT: &str = "use `--live`, or add the output of `oc get \
    clusterversion,controllerconfigs,machineconfigurations,machineconfigpools,machineconfigs,nodes -o yaml`";
