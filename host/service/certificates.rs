//! The serving certificate, read again whenever its files change.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
};

use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tokio_rustls::TlsAcceptor;

use crate::{
    model::{Problem, ProblemKind, Source},
    net::tls::provider,
};

pub(super) struct Certificates {
    certificate: PathBuf,
    key: PathBuf,
    client_ca: Option<PathBuf>,
    /// The files' contents, and what was made of them.
    current: RwLock<(Contents, Arc<ServerConfig>)>,
}

#[derive(PartialEq)]
struct Contents {
    certificate: Vec<u8>,
    key: Vec<u8>,
    client_ca: Option<Vec<u8>>,
}

impl Certificates {
    pub fn load(certificate: PathBuf, key: PathBuf, client_ca: Option<PathBuf>) -> Result<Self, Problem> {
        let contents = Contents::read(&certificate, &key, client_ca.as_deref())?;
        let config = contents.config(&certificate, &key, client_ca.as_deref())?;
        Ok(Self { certificate, key, client_ca, current: (contents, config).into() })
    }

    /// Whether the files had changed. A key and a certificate from two generations do not match, so the last good pair
    /// serves until both have arrived.
    pub fn reload(&self) -> Result<bool, Problem> {
        let contents = Contents::read(&self.certificate, &self.key, self.client_ca.as_deref())?;
        if self.current.read().unwrap_or_else(PoisonError::into_inner).0 == contents {
            return Ok(false);
        }
        let config = contents.config(&self.certificate, &self.key, self.client_ca.as_deref())?;
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = (contents, config);
        Ok(true)
    }

    pub fn acceptor(&self) -> TlsAcceptor {
        self.current.read().unwrap_or_else(PoisonError::into_inner).1.clone().into()
    }

    pub fn requires_client_certificate(&self) -> bool {
        self.client_ca.is_some()
    }
}

impl Contents {
    fn read(certificate: &Path, key: &Path, client_ca: Option<&Path>) -> Result<Self, Problem> {
        let read = |path: &Path| fs::read(path).map_err(|error| problem(path, format!("cannot read it: {error}")));
        Ok(Self { certificate: read(certificate)?, key: read(key)?, client_ca: client_ca.map(read).transpose()? })
    }

    fn config(&self, certificate: &Path, key: &Path, client_ca: Option<&Path>) -> Result<Arc<ServerConfig>, Problem> {
        let builder = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| Problem::new(ProblemKind::Config, error.to_string()))?;
        let builder = match client_ca.zip(self.client_ca.as_deref()) {
            None => builder.with_no_client_auth(),
            Some((path, pem)) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates_in(path, pem)?);
                // The kubelet's probes have no certificate. The server keeps such clients from the reviews.
                let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider())
                    .allow_unauthenticated()
                    .build();
                builder.with_client_cert_verifier(verifier.map_err(|error| problem(path, error.to_string()))?)
            }
        };
        let private_key =
            PrivateKeyDer::from_pem_slice(&self.key).map_err(|_| problem(key, "it holds no PEM private key".into()))?;
        let config = builder.with_single_cert(certificates_in(certificate, &self.certificate)?, private_key);
        let mut config =
            config.map_err(|error| problem(certificate, format!("it cannot be used with the key: {error}")))?;
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(config.into())
    }
}

fn certificates_in(path: &Path, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Problem> {
    let found = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().ok();
    found.filter(|found| !found.is_empty()).ok_or_else(|| problem(path, "it holds no PEM certificate".into()))
}

fn problem(path: &Path, message: String) -> Problem {
    Problem::new(ProblemKind::Config, message).at(Source::file(path.to_string_lossy()))
}
