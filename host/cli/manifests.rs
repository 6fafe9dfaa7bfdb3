use std::{fs, path::PathBuf};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::json;

use super::{Exit, output, settings::PolicyArgs};
use crate::{
    deploy::{Endpoint, InstallRequirements},
    model::{Problem, Source},
    policy::config::today,
    report::{json, text},
};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// The namespace that `serve` runs in
    #[arg(short, long, default_value = "plimsoll", value_parser = namespace)]
    namespace: String,
    /// Call `serve` at this address, outside the cluster, rather than through a Service
    #[arg(long, value_name = "https://HOST[:PORT]", value_parser = url)]
    url: Option<String>,
    /// The certificates that signed the serving certificate [default: OpenShift's service CA, for a Service]
    #[arg(long, value_name = "FILE")]
    ca_bundle: Option<PathBuf>,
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
    let loaded = args.settings.load()?;
    for notice in loaded.notices.iter().chain(&loaded.checker.policies().notices(today())) {
        output::eprint(|out| text::notice(notice, out));
    }
    loaded.errors.iter().for_each(output::print_error);
    if !loaded.errors.is_empty() {
        // Applying the rest would silently unregister the policy that failed.
        return Ok(Exit::Failed);
    }
    let needs = InstallRequirements::of(loaded.checker.policies());
    let ca_bundle = args.ca_bundle.map(ca_bundle).transpose()?;
    let objects = needs.objects(&Endpoint { namespace: args.namespace, url: args.url, ca_bundle });
    let yaml = match args.output {
        Format::Yaml => serde_saphyr::to_string_multiple(&objects)?,
        Format::Helm => serde_saphyr::to_string(&json!({"needs": needs}))?,
        Format::Json => {
            output::print(|out| json::pretty(&json!({"apiVersion": "v1", "kind": "List", "items": objects}), out))?;
            return Ok(Exit::Clean);
        }
    };
    output::print(|out| write!(out, "# Written by `plimsoll manifests`.\n{yaml}"))?;
    Ok(Exit::Clean)
}

/// Takes the certificates alone, so that a key in the same file is never printed.
fn ca_bundle(path: PathBuf) -> Result<String, Problem> {
    let problem = |message: String| Problem::input(Source::file(path.to_string_lossy()), message);
    let pem = fs::read(&path).map_err(|error| problem(format!("cannot read it: {error}")))?;
    let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&pem).collect();
    let certificates = certificates.ok().filter(|all| !all.is_empty());
    let mut bundle = String::new();
    for certificate in certificates.ok_or_else(|| problem("it holds no certificate in PEM form".into()))? {
        let lines: Vec<_> = certificate.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
        bundle += &format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"));
    }
    Ok(bundle)
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let valid = (1..=63).contains(&text.len()) && text.chars().all(allowed) && text.trim_matches('-') == text;
    valid.then(|| text.into()).ok_or("expected lower-case letters, digits and dashes")
}

fn url(text: &str) -> Result<String, &'static str> {
    let plain = |rest: &str| !rest.starts_with('/') && !rest.contains(|c: char| "?#@".contains(c) || c.is_whitespace());
    let base = text.trim_end_matches('/');
    let valid = base.strip_prefix("https://").is_some_and(plain);
    valid.then(|| base.into()).ok_or("expected an https URL with no user, query or fragment")
}
