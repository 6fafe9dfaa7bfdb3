//! The rules for a source, with its compression, hash and headers.

use super::{node::Node, schema::Version};
use crate::{data_url::DataUrl, refusal::Refusal};

const REMOTE_SCHEMES: [(&str, Version); 6] = [
    ("http", Version(2, 0)),
    ("https", Version(2, 0)),
    ("tftp", Version(2, 0)),
    ("s3", Version(2, 0)),
    ("gs", Version(3, 2)),
    ("arn", Version(3, 4)),
];

pub fn check(resource: &Node, version: Version) -> Result<(), Refusal> {
    let is_known = matches!(resource.text("compression"), None | Some("" | "gzip"));
    resource.require("compression", is_known, "the compression must be `gzip` or empty")?;

    if let Some(hash) = resource.at(&["verification", "hash"]) {
        resource.require("verification", resource.get("source").is_some(), "a hash needs a source")?;
        check_hash(hash, version)?;
    }
    if let Some(source) = resource.get("source") {
        check_url(source, version)?;
    }
    for header in resource.list(&["httpHeaders"]) {
        resource.require("httpHeaders", resource.text("source").is_some_and(is_http), "headers need an HTTP source")?;
        let is_complete = header.has_text("name") && header.text("value") != Some("");
        header.require("name", is_complete, "a header has an empty name or value")?;
    }
    Ok(())
}

pub fn is_http(url: &str) -> bool {
    has_scheme(url, "http") || has_scheme(url, "https")
}

fn has_scheme(url: &str, scheme: &str) -> bool {
    url.split_once(':').is_some_and(|(own, _)| own.eq_ignore_ascii_case(scheme))
}

fn check_url(source: &Node, version: Version) -> Result<(), Refusal> {
    let url = source.as_text().unwrap_or_default();
    if url.is_empty() {
        return Ok(());
    }
    if has_scheme(url, "data") {
        return DataUrl::parse(url).map(drop).map_err(|error| source.invalid(error.to_string()));
    }
    match REMOTE_SCHEMES.iter().find(|(scheme, _)| has_scheme(url, scheme)) {
        None => Err(source.invalid("the source is not a data, http, https, tftp, s3, gs or arn URL")),
        Some((scheme, since)) if version < *since => Err(source.invalid(format!("`{scheme}` URLs need spec {since}"))),
        Some(_) if url.contains(|it: char| it.is_ascii_control()) => {
            Err(source.invalid("the source is not a valid URL"))
        }
        Some(_) => Ok(()),
    }
}

fn check_hash(hash: &Node, version: Version) -> Result<(), Refusal> {
    match hash.as_text().and_then(|hash| hash.split_once('-')).map(|(function, sum)| (function, sum.len())) {
        Some(("sha256", 64)) if version < Version(3, 1) => Err(hash.invalid("a `sha256` hash needs spec 3.1.0")),
        Some(("sha256", 64) | ("sha512", 128)) => Ok(()),
        _ => Err(hash.invalid("the hash must be `sha256-` and 64 digits, or `sha512-` and 128")),
    }
}
