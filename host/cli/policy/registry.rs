use crate::{
    Loader, Problem, RegistryOptions, Sandbox,
    cli::{limits::LimitArgs, settings::add_places},
    loader::oci,
};

/// The flags of commands that may reach a registry and need no configuration.
#[derive(clap::Args)]
pub(super) struct RegistryArgs {
    /// Allow plain HTTP to a registry that is not on this machine
    #[arg(long)]
    registry_plain_http: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl RegistryArgs {
    pub fn sandbox(&self) -> Result<Sandbox, Problem> {
        Sandbox::builder().limits(self.limits.limits()).build()
    }

    pub fn options(&self, sandbox: &Sandbox) -> oci::Options {
        oci::Options::new(sandbox, self.registry_plain_http)
    }

    pub fn loader(&self, sandbox: &Sandbox, places: &[String]) -> Loader {
        let options = RegistryOptions { plain_http: self.registry_plain_http, ..RegistryOptions::default() };
        add_places(Loader::new(sandbox.clone()), places, options)
    }
}
