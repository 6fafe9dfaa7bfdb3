//! The host's side of each interface in `wit/`.

mod bindings;
mod cluster;
mod compact;
mod declarations;
mod events;
mod outcomes;
mod state;

pub(super) use bindings::{CONTRACT, PACKAGE, PolicyPre, contract_version};
pub(super) use state::HostState;
use wasmtime::{
    Engine, Result,
    component::{HasSelf, Linker},
};

pub(super) fn linker(engine: &Engine) -> Result<Linker<HostState>> {
    let mut linker = Linker::new(engine);
    bindings::Policy::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    events::share_kept(linker.allow_shadowing(true))?;
    linker.allow_shadowing(false);
    Ok(linker)
}
