//! One component: compiled and linked once, and instantiated afresh for each call.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use wasmtime::{
    Store, Trap,
    component::{Component, Resource},
};

use super::{
    imports::{CONTRACT, HostState, PACKAGE, PolicyPre, contract_version},
    runtime::Runtime,
    wasi,
};
use crate::{
    model::{Digest, Problem, ProblemKind, Source},
    policy::{
        Evaluator,
        call::{Call, CallError, CallResult, Parameters, Refusal},
        manifest::Manifest,
    },
};

/// A tight time limit is meant for evaluations, and a cached manifest would not have been held to it either.
const MIN_DESCRIBE_TIME: Duration = Duration::from_secs(1);

pub(super) struct PolicyComponent {
    runtime: Arc<Runtime>,
    origin: String,
    digest: Digest,
    bytes: Cow<'static, [u8]>,
    linked: OnceLock<Result<PolicyPre<HostState>, String>>,
}

impl Evaluator for PolicyComponent {
    fn compile(&self) -> Result<(), Problem> {
        self.linked().map(drop).map_err(|cause| self.load_error(&cause))
    }

    fn describe(&self, parameters: &Arc<Parameters>) -> Result<Manifest, Refusal> {
        self.call_describe(Some(parameters.clone()))
    }

    fn call(&self, manifest: &Arc<Manifest>, call: Call) -> CallResult {
        let linked = match self.linked() {
            Ok(linked) => linked,
            Err(cause) => return CallResult::not_run(CallError::Failed(cause)),
        };
        let started = Instant::now();
        let mut store = self.store(HostState::for_evaluate(self.runtime.limits, manifest.clone(), call));
        // A call has one event and one outcome, so their handles need no index.
        let returned = linked
            .instantiate(&mut store)
            .and_then(|instance| instance.call_evaluate(&mut store, Resource::new_borrow(0), Resource::new_borrow(0)));
        let result = match returned {
            Ok(result) => result.map_err(CallError::Failed),
            Err(error) => Err(call_error(&error, store.data())),
        };
        store.into_data().into_result(result, started.elapsed())
    }

    #[cfg(feature = "cli")]
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl PolicyComponent {
    pub fn new(runtime: Arc<Runtime>, origin: &str, digest: Digest, bytes: Cow<'static, [u8]>) -> Self {
        Self { runtime, origin: origin.into(), digest, bytes, linked: OnceLock::new() }
    }

    /// From the cache, or else by calling `describe`.
    pub fn manifest(&self) -> Result<Manifest, Problem> {
        if let Some(manifest) = self.runtime.cache.manifest(self.digest) {
            return Ok(manifest);
        }
        let manifest = self.call_describe(None).map_err(|refusal| self.load_error(&refusal.reason))?;
        self.runtime.cache.store_manifest(self.digest, &manifest);
        Ok(manifest)
    }

    fn load_error(&self, cause: &str) -> Problem {
        Problem::new(ProblemKind::Load, format!("cannot load this policy: {cause}")).at(Source::file(&self.origin))
    }

    fn call_describe(&self, settings: Option<Arc<Parameters>>) -> Result<Manifest, Refusal> {
        let linked = self.linked()?;
        let mut limits = self.runtime.limits;
        limits.evaluation_time = limits.evaluation_time.max(MIN_DESCRIBE_TIME);
        let mut store = self.store(HostState::for_describe(limits, settings));
        // What it keeps may be as large as its memory.
        store.set_hostcall_fuel(limits.evaluation_memory.bytes());
        linked
            .instantiate(&mut store)
            .and_then(|instance| instance.call_describe(&mut store, Resource::new_borrow(0)))
            .map_err(|error| {
                error.downcast().unwrap_or_else(|error| Refusal::from(call_error(&error, store.data()).to_string()))
            })?;
        let manifest = store.into_data().declared;
        manifest.validate()?;
        Ok(manifest)
    }

    fn store(&self, state: HostState) -> Store<HostState> {
        let mut store = Store::new(&self.runtime.engine, state);
        store.limiter(|state| &mut state.budget);
        store.epoch_deadline_callback(|mut store| store.data_mut().budget.tick());
        store.set_epoch_deadline(1);
        // Lists that alias one string could otherwise make the host copy gigabytes before the budget sees them.
        store.set_hostcall_fuel(self.runtime.limits.evaluation_output.bytes().saturating_mul(8));
        store
    }

    fn linked(&self) -> Result<&PolicyPre<HostState>, String> {
        let linked = match self.linked.get() {
            Some(linked) => linked,
            None => {
                // Compiling runs on rayon, whose waiting threads take other jobs. One of those may need this same
                // policy, so the cell must not be locked meanwhile.
                let linked = self.link();
                self.linked.get_or_init(|| linked)
            }
        };
        linked.as_ref().map_err(Clone::clone)
    }

    fn link(&self) -> Result<PolicyPre<HostState>, String> {
        let runtime = &self.runtime;
        let component = match runtime.cache.component(&runtime.engine, self.digest) {
            Some(component) => component,
            None => self.compile_bytes().inspect(|component| runtime.cache.store_component(self.digest, component))?,
        };
        let mut linker = Cow::Borrowed(&runtime.linker);
        let world = component.component_type();
        if ["describe", "evaluate"].iter().any(|name| world.get_export(&runtime.engine, name).is_none()) {
            return Err(
                "it implements another world than `plimsoll:policy`, having no `describe` and `evaluate`".into()
            );
        }
        for (name, import) in world.imports(&runtime.engine) {
            if name.starts_with("wasi:") {
                wasi::link_stubs(linker.to_mut(), name, &import.ty).map_err(|error| one_line(&error))?;
            } else if name.contains(':') {
                check_contract(name)?;
            }
        }
        let linked = linker.instantiate_pre(&component).and_then(PolicyPre::new);
        linked.map_err(|error| format!("it does not fit the `plimsoll:policy` world: {}", one_line(&error)))
    }

    fn compile_bytes(&self) -> Result<Component, String> {
        match self.bytes.first_chunk() {
            Some(b"\0asm\x01\0\0\0") => {
                Err("it is a core WebAssembly module, not a component; build it with `plimsoll policy build`".into())
            }
            Some([0, b'a', b's', b'm', ..]) => Component::from_binary(&self.runtime.engine, &self.bytes)
                .map_err(|error| format!("it is not a valid component: {}", one_line(&error))),
            _ => Err("it is not WebAssembly".into()),
        }
    }
}

fn check_contract(import: &str) -> Result<(), String> {
    let Some((_, version)) = import.strip_prefix(PACKAGE).and_then(|rest| rest.split_once('@')) else {
        return Err(format!("it imports `{import}`, which the `plimsoll:policy` world does not offer"));
    };
    let numbers: Vec<u32> = version.split(['.', '-', '+']).map_while(|number| number.parse().ok()).collect();
    if numbers.as_slice() > CONTRACT.as_slice() {
        let own = contract_version();
        Err(format!("it was built for contract {version} and this host has {own}; upgrade Plimsoll"))
    } else {
        Ok(())
    }
}

fn call_error(error: &wasmtime::Error, state: &HostState) -> CallError {
    if let Some(error) = error.downcast_ref::<CallError>() {
        return error.clone();
    }
    let cause = match error.downcast_ref::<Trap>() {
        Some(trap) => format!("it trapped ({})", trap.to_string().trim_start_matches("wasm trap: ")),
        None => one_line(error),
    };
    match state.panic_message() {
        Some(message) => CallError::Failed(format!("{cause} after logging: {message}")),
        None => CallError::Failed(cause),
    }
}

fn one_line(error: &wasmtime::Error) -> String {
    format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ")
}
