//! The `events` interface: what a policy is asked.

use std::sync::Arc;

use wasmtime::{
    Result, StoreContextMut,
    component::{Linker, Resource},
};

use super::{
    bindings::{
        PACKAGE, contract_version,
        wit::{cluster, events as wit, types},
    },
    state::HostState,
};
use crate::{
    model::AdmissionInfo,
    policy::call::{Call, CallError},
};

type Event = Resource<wit::Event>;
type Request = Resource<wit::Request>;

/// Links `event.kept` again. The generated binding returns a `Vec`, which would copy a snapshot once more for each call.
pub(super) fn share_kept(linker: &mut Linker<HostState>) -> Result<()> {
    let kept =
        |mut store: StoreContextMut<HostState>, (_, part): (Event, u32)| Ok((store.data_mut().shared_kept(part)?,));
    linker.instance(&format!("{PACKAGE}events@{}", contract_version()))?.func_wrap("[method]event.kept", kept)
}

impl HostState {
    fn call(&mut self) -> Result<&Call> {
        Ok(&self.evaluation()?.call)
    }

    fn shared_kept(&mut self, part: u32) -> Result<Option<Arc<[u8]>>> {
        Ok(self.evaluation()?.manifest.kept.get(part as usize).cloned())
    }

    fn admission(&mut self) -> Result<&AdmissionInfo> {
        self.call()?.admission.as_deref().ok_or_else(|| CallError::Failed("there is no request".into()).into())
    }
}

impl wit::Host for HostState {}

impl wit::HostEvent for HostState {
    fn occasion(&mut self, _: Event) -> Result<wit::Occasion> {
        Ok(self.call()?.occasion.into())
    }

    fn subject(&mut self, _: Event) -> Result<Option<types::Reference>> {
        Ok(self.call()?.subject.clone().map(Into::into))
    }

    fn object(&mut self, _: Event) -> Result<Option<Resource<cluster::Object>>> {
        self.call()?.object.clone().map(|object| self.new_object_handle(object)).transpose()
    }

    fn old_object(&mut self, _: Event) -> Result<Option<Resource<cluster::Object>>> {
        self.call()?.old.clone().map(|object| self.new_object_handle(object)).transpose()
    }

    fn stored_object(&mut self, _: Event) -> Result<Option<Resource<cluster::Object>>> {
        self.call()?.lookups.stored_copy().map(|object| self.new_object_handle(object)).transpose()
    }

    fn kept(&mut self, _: Event, part: u32) -> Result<Option<Vec<u8>>> {
        Ok(self.shared_kept(part)?.as_deref().map(Into::into))
    }

    fn request(&mut self, _: Event) -> Result<Option<Request>> {
        self.budget.charge_memory(0)?;
        Ok(self.call()?.admission.as_ref().map(|_| Resource::new_own(0)))
    }

    fn entry(&mut self, _: Event) -> Result<Option<String>> {
        Ok(self.call()?.entry.as_deref().map(Into::into))
    }

    fn memory(&mut self, _: Event) -> Result<Option<Vec<u8>>> {
        Ok(self.call()?.memory.as_deref().map(Into::into))
    }

    fn parameter(&mut self, _: Event, name: String) -> Result<Option<String>> {
        Ok(self.call()?.parameters.get(&name).cloned())
    }

    fn time(&mut self, _: Event) -> Result<Option<i64>> {
        Ok(self.call()?.time.map(|time| time.as_microsecond()))
    }

    fn time_reached(&mut self, _: Event) -> Result<Option<i64>> {
        Ok(self.call()?.time_reached)
    }

    fn is_creation(&mut self, _: Event) -> Result<bool> {
        Ok(self.call()?.is_creation)
    }

    fn follows_gap(&mut self, _: Event) -> Result<bool> {
        Ok(self.call()?.follows_gap)
    }

    fn order_is_guessed(&mut self, _: Event) -> Result<bool> {
        Ok(self.call()?.order_guessed)
    }

    fn is_covered(&mut self, _: Event, rule: String) -> Result<bool> {
        Ok(self.call()?.lookups.is_covered(&rule))
    }

    fn drop(&mut self, _: Event) -> Result<()> {
        Ok(())
    }
}

impl wit::HostRequest for HostState {
    fn operation(&mut self, _: Request) -> Result<types::Operation> {
        Ok(self.admission()?.operation.into())
    }

    fn subresource(&mut self, _: Request) -> Result<String> {
        Ok(self.admission()?.subresource.clone())
    }

    fn user(&mut self, _: Request) -> Result<String> {
        Ok(self.admission()?.user.clone())
    }

    fn groups(&mut self, _: Request) -> Result<Vec<String>> {
        Ok(self.admission()?.groups.clone())
    }

    fn is_dry_run(&mut self, _: Request) -> Result<bool> {
        Ok(self.admission()?.dry_run)
    }

    fn json(&mut self, _: Request) -> Result<String> {
        Ok(self.admission()?.json.clone())
    }

    fn drop(&mut self, _: Request) -> Result<()> {
        Ok(())
    }
}
