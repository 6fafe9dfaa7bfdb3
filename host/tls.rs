use std::sync::Arc;

use rustls::crypto::CryptoProvider;

/// The process's TLS provider. It becomes ring, unless an embedding program has chosen one.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "the provider that has post-quantum key exchange needs a far heavier build")]
    let ring = rustls::crypto::ring::default_provider();
    drop(ring.clone().install_default());
    CryptoProvider::get_default().cloned().unwrap_or_else(|| ring.into())
}
