//! `plimsoll manifests`.

use std::{fs, path::PathBuf};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::json;

use super::{exit::Exit, output, settings::PolicyArgs};
use crate::{
    deploy::{Endpoint, Features, InstallRequirements},
    model::{Problem, Source},
    policy::{Config, PolicySet, config::today, names::is_dns_label},
    report::{json, text},
    yaml::emit,
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// The namespace that `serve` runs in
    #[arg(short, long, default_value = "plimsoll", value_parser = parse_namespace)]
    namespace: String,
    /// Call `serve` at this address, outside the cluster, rather than through a Service
    #[arg(long, value_name = "https://HOST[:PORT]", value_parser = parse_url)]
    url: Option<String>,
    /// The certificates that signed the serving certificate [default: OpenShift's service CA, for a Service]
    #[arg(long, value_name = "FILE")]
    ca_bundle: Option<PathBuf>,
    /// Add the definition of `Policy` objects and the rights that `serve --policy-objects` needs
    #[arg(long)]
    policy_objects: bool,
    /// Add what `serve --manage-registration` needs, which includes the right to change its webhook configurations
    #[arg(long)]
    manage_registration: bool,
    #[command(flatten)]
    settings: PolicyArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For `oc apply`
    #[default]
    Yaml,
    /// The same as one List
    Json,
    /// Values that fit the Helm chart to the loaded policies
    Helm,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let (loaded, config) = args.settings.load_policies()?;
    let policies = PolicySet::new(loaded.policies, Config { gate_namespace: Some(args.namespace.clone()), ..config });
    for notice in loaded.notices.iter().chain(&policies.notices(today())) {
        output::eprint(|out| text::notice(notice, out));
    }
    let errors = [loaded.errors, policies.errors.clone()].concat();
    errors.iter().for_each(output::print_error);
    if !errors.is_empty() {
        // Applying the rest would silently unregister the policy that failed.
        return Ok(Exit::Failed);
    }
    let requirements = InstallRequirements::of(&policies);
    let ca_bundle = args.ca_bundle.map(read_ca_bundle).transpose()?;
    let features = Features { policy_objects: args.policy_objects, manages_registration: args.manage_registration };
    let objects = requirements.objects(&Endpoint { namespace: args.namespace, url: args.url, ca_bundle }, features);
    let yaml = match args.output {
        Format::Yaml => emit::documents(&objects)?,
        Format::Helm => emit::documents(&[json!({"needs": requirements})])?,
        Format::Json => {
            output::print(|out| json::pretty(&json!({"apiVersion": "v1", "kind": "List", "items": objects}), out))?;
            return Ok(Exit::Clean);
        }
    };
    output::print(|out| write!(out, "# Written by `plimsoll manifests`.\n{yaml}"))?;
    Ok(Exit::Clean)
}

/// Takes the certificates alone, so that a key in the same file is never printed.
fn read_ca_bundle(path: PathBuf) -> Result<String, Problem> {
    /// PEM has 64 characters of base64 on a line.
    const BYTES_PER_LINE: usize = 48;

    let problem = |message: String| Problem::input(Source::file(path.to_string_lossy()), message);
    let pem = fs::read(&path).map_err(|error| problem(format!("cannot read it: {error}")))?;
    let certificates = CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().unwrap_or_default();
    if certificates.is_empty() {
        return Err(problem("it holds no certificate in PEM form".into()));
    }
    let mut bundle = String::new();
    for certificate in certificates {
        let lines: Vec<_> = certificate.chunks(BYTES_PER_LINE).map(|line| BASE64_STANDARD.encode(line)).collect();
        bundle += &format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"));
    }
    Ok(bundle)
}

fn parse_namespace(text: &str) -> Result<String, &'static str> {
    if is_dns_label(text) { Ok(text.into()) } else { Err("expected lower-case letters, digits and dashes") }
}

fn parse_url(text: &str) -> Result<String, &'static str> {
    let url = text.trim_end_matches('/');
    match url.strip_prefix("https://") {
        Some(rest) if !rest.starts_with('/') && !rest.contains(|c: char| "?#@".contains(c) || c.is_whitespace()) => {
            Ok(url.into())
        }
        _ => Err("expected an https URL with no user, query or fragment"),
    }
}
