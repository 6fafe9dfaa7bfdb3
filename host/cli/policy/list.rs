use anyhow::Result;
use serde_json::json;

use crate::{
    cli::{
        exit::Exit,
        output::{self, OutputFormat},
        settings::PolicyArgs,
    },
    common::text::escape_control,
    report::{json, text},
};

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: OutputFormat,
    #[command(flatten)]
    settings: PolicyArgs,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let mut loaded = args.settings.load()?;
    loaded.errors.extend_from_slice(&loaded.checker.policies().errors);
    loaded.errors.iter().for_each(output::print_error);
    output::eprint(|out| loaded.notices.iter().try_for_each(|notice| text::notice(notice, out)));
    let policies = loaded.checker.policies().statuses();
    output::print(|out| match args.output {
        OutputFormat::Json => json::pretty(&json!({"format": 1, "policies": policies}), out),
        OutputFormat::Text => {
            let width = policies.iter().map(|policy| policy.name.len()).max().unwrap_or(0).max("NAME".len());
            writeln!(out, "{:<width$}  {:<8} {:<8} {:<13} {:<8} SUMMARY", "NAME", "VERSION", "MODE", "DIGEST", "FROM")?;
            for policy in &policies {
                let digest = policy.digest.trim_start_matches("sha256:");
                let origin = escape_control(&policy.origin);
                let summary = escape_control(&policy.summary);
                writeln!(
                    out,
                    "{:<width$}  {:<8} {:<8} {digest:<13.12} {origin:<8} {summary}",
                    policy.name, policy.version, policy.mode
                )?;
            }
            Ok(())
        }
    })?;
    Ok(if loaded.errors.is_empty() { Exit::Clean } else { Exit::Failed })
}
