//! The TLS provider, and the verification of a server's certificate.

use std::sync::Arc;

use rustls::{
    CertificateError, DigitallySignedStruct, Error, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};

/// The process's TLS provider. It becomes ring, unless an embedding program has chosen one.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "the provider that has post-quantum key exchange needs a far heavier build")]
    let ring = rustls::crypto::ring::default_provider();
    drop(ring.clone().install_default());
    CryptoProvider::get_default().cloned().unwrap_or_else(|| ring.into())
}

/// Verifies as webpki does, and also accepts a server whose own certificate is one of the trusted ones, as Go does.
///
/// `openssl req -x509` marks a self-signed certificate `CA:TRUE`, and webpki refuses to see such a one on a server.
#[derive(Debug)]
pub(crate) struct Verifier {
    webpki: Arc<dyn ServerCertVerifier>,
    /// `None` for the system's certificates.
    trusted: Option<Vec<CertificateDer<'static>>>,
}

impl Verifier {
    /// Trusts the system's certificates, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`.
    pub fn system() -> Result<Self, Error> {
        Ok(Self { webpki: Arc::new(rustls_platform_verifier::Verifier::new(provider())?), trusted: None })
    }

    /// Trusts these certificates alone.
    #[cfg(any(feature = "live", test))]
    pub fn trusting(trusted: Vec<CertificateDer<'static>>) -> Result<Self, Error> {
        let mut roots = rustls::RootCertStore::empty();
        for certificate in &trusted {
            roots.add(certificate.clone())?;
        }
        let builder = rustls::client::WebPkiServerVerifier::builder_with_provider(roots.into(), provider());
        let webpki = builder.build().map_err(|error| Error::General(error.to_string()))?;
        Ok(Self { webpki, trusted: Some(trusted) })
    }

    fn trusts(&self, certificate: &CertificateDer) -> bool {
        match &self.trusted {
            Some(trusted) => trusted.contains(certificate),
            None => rustls_native_certs::load_native_certs().certs.contains(certificate),
        }
    }
}

/// Whether only a certificate's place in a chain is at fault. webpki reports these after it has checked the dates.
fn is_about_the_chain(error: &CertificateError) -> bool {
    match error {
        CertificateError::UnknownIssuer => true,
        CertificateError::Other(other) => matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)),
        _ => false,
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.webpki.verify_server_cert(certificate, intermediates, name, ocsp_response, now) {
            Err(Error::InvalidCertificate(error)) if is_about_the_chain(&error) => {
                if !self.trusts(certificate) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.webpki.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.webpki.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.webpki.supported_verify_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair, date_time_ymd};

    use super::*;

    /// A self-signed certificate for `api.example` that has `CA:TRUE`.
    fn self_signed(last_year: i32) -> CertificateDer<'static> {
        let mut params = CertificateParams::new(["api.example".to_owned()]).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.not_after = date_time_ymd(last_year, 1, 1);
        params.self_signed(&KeyPair::generate().unwrap()).unwrap().der().clone()
    }

    fn verify(presented: &CertificateDer, trusted: &CertificateDer<'static>, name: &str) -> Result<(), String> {
        let verifier = Verifier::trusting(vec![trusted.clone()]).unwrap();
        let verdict = verifier.verify_server_cert(presented, &[], &name.try_into().unwrap(), &[], UnixTime::now());
        verdict.map(drop).map_err(|error| format!("{error:?}"))
    }

    #[test]
    fn a_trusted_authority_may_be_the_server_itself() {
        let certificate = self_signed(3000);
        assert_eq!(verify(&certificate, &certificate, "api.example"), Ok(()));
    }

    #[test]
    fn it_must_still_be_trusted_in_date_and_for_that_name() {
        let (valid, expired) = (self_signed(3000), self_signed(2001));
        assert!(verify(&self_signed(3000), &valid, "api.example").unwrap_err().contains("UnknownIssuer"));
        assert!(verify(&valid, &valid, "other.example").unwrap_err().contains("NotValidForName"));
        assert!(verify(&expired, &expired, "api.example").unwrap_err().contains("Expired"));
    }
}
