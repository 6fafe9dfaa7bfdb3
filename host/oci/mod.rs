//! Components in OCI registries, laid out as CNCF Wasm artifacts. The functions here block.

mod address;
mod artifact;
mod cache;
mod credentials;
mod failure;
mod registry;

use std::path::PathBuf;

use address::Address;
pub(crate) use address::SCHEME;
use artifact::Artifact;
use cache::Slot;
use failure::Failure;
use registry::Registry;

use crate::{
    manifest::Manifest,
    model::{Problem, Size},
};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// Allows a registry that has no TLS. One on loopback always may.
    pub plain_http: bool,
    /// The largest component to download.
    pub max_size: Size,
    /// A folder for the last copy of each reference. Without one, every fetch is a download.
    pub cache: Option<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Pulled {
    /// The component, verified against its digest.
    pub bytes: Vec<u8>,
    /// The reference that always gives these bytes.
    pub pinned: String,
    /// The registry could not be reached, so this is the copy that was pulled last.
    pub stale: Option<Problem>,
}

/// The component that a reference names. A tag that has not moved costs no download, and a cached digest no request.
pub(crate) fn fetch(reference: &str, options: &Options) -> Result<Pulled, Problem> {
    get(reference, options, true)
}

/// As [`fetch`], for somebody who wants what a tag names now or nothing.
pub(crate) fn pull(reference: &str, options: &Options) -> Result<Pulled, Problem> {
    get(reference, options, false)
}

fn get(reference: &str, options: &Options, may_be_stale: bool) -> Result<Pulled, Problem> {
    let address = Address::parse(reference)?;
    let slot = options.cache.as_deref().map(|folder| Slot::new(folder, &address));
    let cached = slot.as_ref().and_then(|slot| slot.load(options.max_size));
    let cached = cached.filter(|artifact| address.digest().is_none_or(|pin| pin == artifact.digest()));
    let pulled = |artifact: Artifact, stale| Pulled {
        pinned: address.pinned(&artifact.digest()),
        bytes: artifact.into_component(),
        stale,
    };
    let cached = match cached {
        Some(artifact) if address.digest().is_some() => return Ok(pulled(artifact, None)),
        other => other,
    };

    let known = cached.as_ref().map(Artifact::digest);
    let newer = Registry::session(&address, options, async |registry| registry.pull(known.as_deref(), options).await);
    match (newer, cached) {
        (Ok(Some(artifact)), _) => {
            slot.iter().for_each(|slot| slot.store(&artifact));
            Ok(pulled(artifact, None))
        }
        (Ok(None), Some(artifact)) => Ok(pulled(artifact, None)),
        (Ok(None), None) => Err(Failure::Missing.problem("pull", &address)),
        (Err(failure @ Failure::Unreachable(_)), Some(artifact)) if may_be_stale => {
            let stale = Problem::new(None, format!("using the cached copy of `{address}`: {failure}"));
            Ok(pulled(artifact, Some(stale)))
        }
        (Err(failure), _) => Err(failure.problem("pull", &address)),
    }
}

/// Uploads a component under a tag, and returns the reference that pins it.
pub(crate) fn push(reference: &str, component: &[u8], policy: &Manifest, options: &Options) -> Result<String, Problem> {
    let address = Address::parse(reference)?;
    if address.digest().is_some() {
        return Err(Problem::new(None, format!("cannot push to the digest in `{address}`")).help("give a tag instead"));
    }
    let pushed = Artifact::pack(component, policy).and_then(|(artifact, config)| {
        Registry::session(&address, options, async |registry| registry.push(&artifact, &config).await)?;
        Ok(address.pinned(&artifact.digest()))
    });
    pushed.map_err(|failure| failure.problem("push", &address))
}
