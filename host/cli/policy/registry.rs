use crate::{
    cli::limits::LimitArgs,
    model::Problem,
    oci,
    sandbox::{Sandbox, user_cache_folder},
};

/// The flags of commands that may reach a registry and need no configuration.
#[derive(clap::Args)]
pub(super) struct RegistryArgs {
    /// Allow plain HTTP to a registry that is not on this machine
    #[arg(long)]
    pub registry_plain_http: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

impl RegistryArgs {
    pub fn sandbox(&self) -> Result<Sandbox, Problem> {
        Sandbox::with(self.limits.limits(), user_cache_folder())
    }

    pub fn options(&self) -> oci::Options {
        let max_size = self.limits.limits().component_size;
        oci::Options { plain_http: self.registry_plain_http, max_size, cache: user_cache_folder() }
    }
}
