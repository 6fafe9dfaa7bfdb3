use std::sync::Arc;

use wasmtime::{Result, component::Resource};

use super::{
    Guest,
    wit::{cluster, events as wit, types},
};
use crate::sandbox::{Call, Caller, Halt};

type Event = Resource<wit::Event>;
type Request = Resource<wit::Request>;

impl Guest {
    fn call(&mut self) -> Result<&Call> {
        Ok(&self.evaluation()?.call)
    }

    fn caller(&mut self) -> Result<&Arc<Caller>> {
        self.call()?.caller.as_ref().ok_or_else(|| Halt::Failed("there is no request".into()).into())
    }
}

impl wit::Host for Guest {}

impl wit::HostEvent for Guest {
    fn occasion(&mut self, _: Event) -> Result<wit::Occasion> {
        Ok(self.call()?.occasion)
    }

    fn subject(&mut self, _: Event) -> Result<Option<types::Reference>> {
        Ok(self.call()?.subject.clone().map(Into::into))
    }

    fn object(&mut self, _: Event) -> Result<Option<Resource<cluster::Object>>> {
        self.call()?.object.clone().map(|seen| self.lend(seen)).transpose()
    }

    fn old_object(&mut self, _: Event) -> Result<Option<Resource<cluster::Object>>> {
        self.call()?.old.clone().map(|seen| self.lend(seen)).transpose()
    }

    fn request(&mut self, _: Event) -> Result<Option<Request>> {
        self.budget.hold(0)?;
        Ok(self.call()?.caller.as_ref().map(|_| Resource::new_own(0)))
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
        Ok(self.call()?.creation)
    }

    fn follows_gap(&mut self, _: Event) -> Result<bool> {
        Ok(self.call()?.gap)
    }

    fn order_is_guessed(&mut self, _: Event) -> Result<bool> {
        Ok(self.call()?.order_guessed)
    }

    fn is_covered(&mut self, _: Event, rule: String) -> Result<bool> {
        Ok(self.call()?.cluster.is_covered(&rule))
    }

    fn drop(&mut self, _: Event) -> Result<()> {
        Ok(())
    }
}

impl wit::HostRequest for Guest {
    fn operation(&mut self, _: Request) -> Result<types::Operation> {
        Ok(self.caller()?.operation.into())
    }

    fn subresource(&mut self, _: Request) -> Result<String> {
        Ok(self.caller()?.subresource.clone())
    }

    fn user(&mut self, _: Request) -> Result<String> {
        Ok(self.caller()?.user.clone())
    }

    fn groups(&mut self, _: Request) -> Result<Vec<String>> {
        Ok(self.caller()?.groups.clone())
    }

    fn is_dry_run(&mut self, _: Request) -> Result<bool> {
        Ok(self.caller()?.dry_run)
    }

    fn drop(&mut self, _: Request) -> Result<()> {
        Ok(())
    }
}
