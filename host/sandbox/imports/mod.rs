//! The host's side of each interface in `wit/`.

mod bindings;
mod cluster;
mod declarations;
mod events;
mod outcomes;
mod state;

pub(super) use bindings::PolicyPre;
pub(super) use state::HostState;
use wasmtime::{
    Engine, Result,
    component::{HasSelf, Linker},
};

pub(super) fn linker(engine: &Engine) -> Result<Linker<HostState>> {
    let mut linker = Linker::new(engine);
    bindings::Policy::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    Ok(linker)
}
