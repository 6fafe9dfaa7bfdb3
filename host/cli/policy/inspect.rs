use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::{
    authoring::inspect,
    cli::{
        exit::Exit,
        output::{self, OutputFormat},
        settings::PolicyArgs,
        settings::REGISTRY_SCHEME,
    },
    model::{Problem, ProblemKind},
    policy::{Policy, names::did_you_mean},
    report::json,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// A loaded policy's name, a component file, or oci://REF
    policy: String,
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: OutputFormat,
    #[command(flatten)]
    settings: PolicyArgs,
}

pub(super) fn run(Args { policy: wanted, output, settings }: Args) -> Result<Exit> {
    let is_location = wanted.starts_with(REGISTRY_SCHEME) || wanted.ends_with(".wasm") || Path::new(&wanted).is_file();
    let settings = if is_location { settings.with_policies(&wanted) } else { settings };
    let loaded = settings.load()?;
    loaded.errors.iter().for_each(output::print_error);
    let policies = loaded.checker.policies();
    let is_wanted = |policy: &&Policy| wanted == if is_location { policy.origin() } else { policy.name() };
    let Some(policy) = policies.loaded().find(is_wanted) else {
        if is_location {
            // The cause is among the errors printed above.
            return Ok(Exit::Failed);
        }
        let unknown = Problem::new(ProblemKind::Config, format!("no loaded policy is called `{wanted}`"));
        return Err(Problem { help: did_you_mean(&wanted, policies.loaded().map(Policy::name)), ..unknown }.into());
    };
    let effective = policies.get(policy.name()).map(|configured| {
        let mut manifest = configured.manifest.clone();
        manifest.rules.iter_mut().for_each(|rule| rule.may_deny &= configured.may_deny());
        manifest
    });
    output::print(|out| match output {
        OutputFormat::Text => inspect::write(policy, effective.as_ref(), out),
        OutputFormat::Json => {
            let digest = policy.digest().to_string();
            let result =
                json!({"format": 1, "digest": digest, "origin": policy.origin(), "manifest": policy.manifest()});
            json::pretty(&result, out)
        }
    })?;
    Ok(if loaded.errors.is_empty() { Exit::Clean } else { Exit::Failed })
}
