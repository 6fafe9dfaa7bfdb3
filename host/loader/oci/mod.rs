//! Components in OCI registries, laid out as CNCF Wasm artifacts. The functions here block.

mod address;
mod artifact;
mod cache;
mod client;
mod credentials;
mod digest;
mod failure;
mod key;
mod options;
#[cfg(feature = "cli")]
mod push;
mod registry;
mod signature;
mod signature_search;

use address::Address;
use artifact::Artifact;
use cache::Slot;
use failure::Failure;
pub(crate) use key::PublicKey;
pub(crate) use options::Options;
#[cfg(feature = "cli")]
pub(crate) use push::push;

use crate::model::{Digest, Problem, ProblemKind};

#[derive(Debug)]
pub(crate) struct Pulled {
    /// The component, verified against its digest and, if there are keys, its signature.
    pub bytes: Vec<u8>,
    /// The reference that always gives these bytes.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only `policy pull` prints it"))]
    pub pinned: String,
    /// The registry could not be reached, so this is the last copy that was [approved](approve).
    pub stale: Option<Problem>,
}

/// The component that a reference names. A tag that has not moved costs no download, and a cached digest no request.
pub(crate) fn fetch(reference: &str, options: &Options) -> Result<Pulled, Problem> {
    get(reference, options, true)
}

/// As [`fetch`], but it fails rather than give a cached copy that may be stale.
#[cfg(feature = "cli")]
pub(crate) fn pull(reference: &str, options: &Options) -> Result<Pulled, Problem> {
    get(reference, options, false)
}

/// Says that a component that was fetched has loaded. Only such a one covers for a registry that is down, so a bad push
/// cannot displace the copy that works.
pub(crate) fn approve(reference: &str, component: Digest, options: &Options) {
    let Ok(address) = Address::parse(reference) else { return };
    let holding =
        |slot: Slot| slot.load(&address, options).filter(|artifact| Digest::of(artifact.component()) == component);
    if holding(Slot::Approved).is_none()
        && let Some(artifact) = &holding(Slot::Latest)
    {
        Slot::Approved.store(&address, options, artifact);
    }
}

fn get(reference: &str, options: &Options, may_be_stale: bool) -> Result<Pulled, Problem> {
    let address = Address::parse(reference)?;
    let pulled = |artifact: Artifact, stale| Pulled {
        pinned: address.pinned(&artifact.digest()),
        bytes: artifact.into_component(),
        stale,
    };
    match latest(&address, options).and_then(|artifact| require_signature(&address, artifact, options)) {
        Ok(artifact) => Ok(pulled(artifact, None)),
        Err(failure @ Failure::Unreachable(_))
            if may_be_stale
                && let Some(artifact) = Slot::Approved.load(&address, options)
                && is_known_to_be_signed(&artifact, options) =>
        {
            let stale = Problem::new(ProblemKind::Registry, format!("using the cached copy of `{address}`: {failure}"));
            Ok(pulled(artifact, Some(stale)))
        }
        Err(failure) => Err(failure.problem("pull", &address)),
    }
}

/// What an address names now, signed or not.
fn latest(address: &Address, options: &Options) -> Result<Artifact, Failure> {
    let cached = match Slot::Latest.load(address, options) {
        Some(artifact) if address.digest().is_some() => return Ok(artifact),
        other => other,
    };
    let newer = registry::pull(address, cached.as_ref().map(Artifact::digest).as_deref(), options)?;
    newer.inspect(|artifact| Slot::Latest.store(address, options, artifact)).or(cached).ok_or(Failure::Missing)
}

/// An artifact is pushed before it is signed, so one that has no signature yet is asked about again each time.
fn require_signature(address: &Address, artifact: Artifact, options: &Options) -> Result<Artifact, Failure> {
    if !is_known_to_be_signed(&artifact, options) {
        let digest = artifact.digest();
        cache::store_signature(&digest, options, &signature_search::find(address, &digest, options)?);
    }
    Ok(artifact)
}

/// With no keys, anything counts as signed.
fn is_known_to_be_signed(artifact: &Artifact, options: &Options) -> bool {
    let digest = artifact.digest();
    options.keys.is_empty()
        || cache::load_signature(&digest, options)
            .is_some_and(|signature| signature.vouches_for(&digest, &options.keys))
}
