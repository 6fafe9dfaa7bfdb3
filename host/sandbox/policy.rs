use std::{
    borrow::Cow,
    fmt,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use wasmtime::{
    Store, Trap,
    component::{Component, Resource},
};

use super::{
    Answer, Call, Digest, Halt, Sandbox,
    imports::{Guest, PolicyPre},
    wasi,
};
use crate::{
    manifest::Manifest,
    model::{Problem, Source},
};

const PACKAGE: &str = "plimsoll:policy/";
/// The version in `wit/policy.wit`.
const CONTRACT: [u32; 3] = [0, 1, 0];

/// A loaded policy component. It is compiled when it is first needed, and is cheap to clone.
#[derive(Clone)]
pub struct Policy {
    manifest: Arc<Manifest>,
    code: Arc<Code>,
}

struct Code {
    sandbox: Sandbox,
    origin: String,
    digest: Digest,
    bytes: Cow<'static, [u8]>,
    linked: OnceLock<Result<PolicyPre<Guest>, String>>,
}

impl Policy {
    pub(super) fn new(
        sandbox: &Sandbox,
        origin: &str,
        digest: Digest,
        bytes: Cow<'static, [u8]>,
        manifest: Option<Manifest>,
    ) -> Result<Self, Problem> {
        let code = Code { sandbox: sandbox.clone(), origin: origin.into(), digest, bytes, linked: OnceLock::new() };
        let manifest = match manifest.or_else(|| sandbox.0.cache.manifest(digest)) {
            Some(manifest) => manifest,
            None => code.describe().map_err(|cause| code.refusal(&cause))?,
        };
        Ok(Self { manifest: manifest.into(), code: code.into() })
    }

    /// The name that it gives itself.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The version that it gives itself.
    pub fn version(&self) -> &str {
        &self.manifest.version
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub(crate) fn digest(&self) -> Digest {
        self.code.digest
    }

    /// `bundled`, a path or a registry reference.
    pub(crate) fn origin(&self) -> &str {
        &self.code.origin
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.code.bytes
    }

    /// Does now what the first call would do.
    pub(crate) fn compile(&self) -> Result<(), Problem> {
        self.code.linked().map(drop).map_err(|cause| self.code.refusal(&cause))
    }

    /// Evaluates one event in a fresh instance.
    pub(crate) fn call(&self, call: Call) -> Answer {
        let linked = self.code.linked();
        let started = Instant::now();
        let mut store = self.code.store(Guest::evaluating(*self.code.sandbox.limits(), self.manifest.clone(), call));
        let result = linked.map_err(Halt::Failed).and_then(|linked| {
            let (event, outcome) = (Resource::new_borrow(0), Resource::new_borrow(0));
            let result = linked.instantiate(&mut store).and_then(|it| it.call_evaluate(&mut store, event, outcome));
            result.map_err(|error| halt(error, store.data()))?.map_err(Halt::Failed)
        });
        store.into_data().into_answer(result, started.elapsed())
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.name(), self.version(), self.digest())
    }
}

impl Code {
    fn refusal(&self, cause: &str) -> Problem {
        Problem::new(Source::file(&self.origin), format!("cannot load this policy: {cause}"))
    }

    fn describe(&self) -> Result<Manifest, String> {
        let linked = self.linked()?;
        let mut limits = *self.sandbox.limits();
        // A tight limit is meant for evaluations, and a cached manifest would not have met it either.
        limits.evaluation_time = limits.evaluation_time.max(Duration::from_secs(1));
        let mut store = self.store(Guest::describing(limits));
        let result =
            linked.instantiate(&mut store).and_then(|it| it.call_describe(&mut store, Resource::new_borrow(0)));
        result.map_err(|error| halt(error, store.data()).to_string())?;
        let manifest = store.into_data().declared;
        manifest.validate()?;
        self.sandbox.0.cache.keep_manifest(self.digest, &manifest);
        Ok(manifest)
    }

    fn store(&self, guest: Guest) -> Store<Guest> {
        let most_output = guest.budget.limits.evaluation_output.bytes();
        let mut store = Store::new(&self.sandbox.0.engine, guest);
        store.limiter(|guest| &mut guest.budget);
        store.epoch_deadline_callback(|mut store| store.data_mut().budget.tick());
        store.set_epoch_deadline(1);
        // Lists that alias one string could otherwise make the host copy gigabytes before the budget sees them.
        store.set_hostcall_fuel(most_output.saturating_mul(8));
        store
    }

    fn linked(&self) -> Result<&PolicyPre<Guest>, String> {
        // Compiling runs on rayon, whose waiting threads take other jobs. One of those may need this same policy, so
        // no lock may be held meanwhile; the checker compiles before it spreads calls out.
        if self.linked.get().is_none() {
            let linked = self.link();
            self.linked.get_or_init(|| linked);
        }
        self.linked.get().map_or(Err(String::new()), |linked| linked.as_ref().map_err(Clone::clone))
    }

    fn link(&self) -> Result<PolicyPre<Guest>, String> {
        let shared = &self.sandbox.0;
        let component = match shared.cache.component(&shared.engine, self.digest) {
            Some(component) => component,
            None => self.compile().inspect(|component| shared.cache.keep_component(self.digest, component))?,
        };
        let mut linker = Cow::Borrowed(&shared.linker);
        let world = component.component_type();
        if ["describe", "evaluate"].iter().any(|name| world.get_export(&shared.engine, name).is_none()) {
            return Err(
                "it implements another world than `plimsoll:policy`, having no `describe` and `evaluate`".into()
            );
        }
        for (name, import) in world.imports(&shared.engine) {
            if name.starts_with("wasi:") {
                wasi::grant_nothing(linker.to_mut(), name, &import.ty).map_err(|error| one_line(&error))?;
            } else if name.contains(':') {
                check_contract(name)?;
            }
        }
        let linked = linker.instantiate_pre(&component).and_then(PolicyPre::new);
        linked.map_err(|error| format!("it does not fit the `plimsoll:policy` world: {}", one_line(&error)))
    }

    fn compile(&self) -> Result<Component, String> {
        match self.bytes.first_chunk() {
            Some(b"\0asm\x01\0\0\0") => {
                Err("it is a core WebAssembly module, not a component; build it with `plimsoll policy build`".into())
            }
            Some([0, b'a', b's', b'm', ..]) => Component::from_binary(&self.sandbox.0.engine, &self.bytes)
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
        let own = CONTRACT.map(|number| number.to_string()).join(".");
        Err(format!("it was built for contract {version} and this host has {own}; upgrade Plimsoll"))
    } else {
        Ok(())
    }
}

fn halt(error: wasmtime::Error, guest: &Guest) -> Halt {
    if let Some(halt) = error.downcast_ref::<Halt>() {
        return halt.clone();
    }
    let cause = match error.downcast_ref::<Trap>() {
        Some(trap) => format!("it trapped ({})", trap.to_string().trim_start_matches("wasm trap: ")),
        None => one_line(&error),
    };
    match guest.last_words() {
        Some(words) => Halt::Failed(format!("{cause} after logging: {words}")),
        None => Halt::Failed(cause),
    }
}

fn one_line(error: &wasmtime::Error) -> String {
    format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ")
}
