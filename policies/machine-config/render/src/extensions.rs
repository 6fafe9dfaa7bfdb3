//! The extensions that each release can install.

use openshift::release::Release;

use crate::{
    origin::Setting,
    refusal::{Refusal, RefusalKind},
    since,
};

/// Refuses the first extension that the release does not have.
pub fn check(extensions: &[Setting], release: Release) -> Result<(), Refusal> {
    let all = [
        ("ipsec", true),
        ("kerberos", true),
        ("kernel-devel", true),
        ("sandboxed-containers", true),
        ("sysstat", release >= since::SYSSTAT),
        ("two-node-ha", release >= since::TWO_NODE_HA),
        ("usbguard", true),
        ("wasm", release < since::NO_WASM),
    ];
    let known: Vec<_> = all.into_iter().filter(|(_, exists)| *exists).map(|(name, _)| name).collect();
    let Some(unknown) = extensions.iter().find(|extension| !known.contains(&&*extension.value)) else { return Ok(()) };
    let reason = format!("`{}` is not an extension of {release}, which has {}", unknown.value, known.join(", "));
    Err(Refusal::new(RefusalKind::Invalid, unknown.origin.as_ref(), reason))
}
