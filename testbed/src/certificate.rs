//! Certificates for servers on loopback.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ClientConfig, RootCertStore, pki_types::CertificateDer};

/// A certificate authority with a new random key.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Default for Authority {
    fn default() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.distinguished_name.push(DnType::CommonName, "testbed");
        Self(CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap())
    }
}

impl Authority {
    /// The CA certificate.
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// The CA certificate in base64, as a `caBundle` or a kubeconfig holds it.
    pub fn bundle(&self) -> String {
        BASE64_STANDARD.encode(self.pem())
    }

    pub(crate) fn der(&self) -> CertificateDer<'static> {
        self.0.der().clone()
    }

    /// Settings for a client that trusts only this authority.
    pub(crate) fn client_config(&self) -> Arc<ClientConfig> {
        let mut roots = RootCertStore::empty();
        roots.add(self.der()).unwrap();
        #[allow(deprecated, reason = "the host builds only this provider")]
        let tls = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        tls.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth().into()
    }

    /// The files of a TLS Secret for 127.0.0.1.
    pub fn issue(&self) -> [(&'static str, Vec<u8>); 2] {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &self.0).unwrap();
        [("tls.crt", certificate.pem().into()), ("tls.key", key.serialize_pem().into())]
    }
}
