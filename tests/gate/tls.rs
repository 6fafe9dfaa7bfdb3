//! TLS: rotation, and client certificates.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned, pki_types::PrivateKeyDer};

use crate::{server::*, support::*};

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    fn new() -> Self {
        let mut parameters = CertificateParams::default();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap())
    }

    fn issue(&self) -> (rcgen::Certificate, KeyPair) {
        let key = KeyPair::generate().unwrap();
        (CertificateParams::new(["localhost".to_owned()]).unwrap().signed_by(&key, &self.0).unwrap(), key)
    }
}

/// The status of a request by a client that trusts one authority, and may have a certificate from another.
fn status(server: &Server, trusted: &Authority, own: Option<&Authority>, method: &str, path: &str) -> Option<u16> {
    let mut roots = RootCertStore::empty();
    roots.add(trusted.0.der().clone()).unwrap();
    #[allow(deprecated, reason = "it is the provider that the binary is built with")]
    let builder = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let config = match own.map(Authority::issue) {
        None => builder.with_no_client_auth(),
        Some((certificate, key)) => builder
            .with_client_auth_cert(vec![certificate.into()], PrivateKeyDer::try_from(key.serialize_der()).unwrap())
            .unwrap(),
    };
    let stream = StreamOwned::new(
        ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap(),
        server.connect(),
    );
    exchange(stream, method, path, create_review(&widget_doing("report")).to_string().as_bytes())
        .ok()
        .map(|(status, _)| status)
}

fn serve(dir: &ServeDir, authority: &Authority, flags: &[&str]) -> Server {
    let (certificate, key) = authority.issue();
    dir.put("tls.crt", certificate.pem());
    dir.put("tls.key", key.serialize_pem());
    let [certificate, key] = ["tls.crt", "tls.key"].map(|name| dir.path(name).to_str().unwrap().to_owned());
    dir.serve(&[&["--tls-cert", &certificate, "--tls-key", &key], flags].concat())
}

#[test]
fn the_old_pair_serves_until_the_whole_new_one_has_arrived() {
    let dir = ServeDir::new("");
    let old = Authority::new();
    let new = Authority::new();
    let server = serve(&dir, &old, &[]);
    let trusts = |authority| status(&server, authority, None, "POST", "/validate");
    let (certificate, key) = new.issue();
    dir.put("tls.crt", certificate.pem());
    eventually("the mismatch is noticed", || !server.logged("cannot be used with the key").is_empty());
    assert_eq!([trusts(&old), trusts(&new)], [Some(200), None]);
    dir.put("tls.key", key.serialize_pem());
    eventually("the new pair serves", || trusts(&new) == Some(200));
}

#[test]
fn client_certificates_can_be_required_of_all_but_probes() {
    let dir = ServeDir::new("");
    let own = Authority::new();
    let clients = Authority::new();
    dir.put("clients.crt", clients.0.pem());
    let server = serve(&dir, &own, &["--client-ca", dir.path("clients.crt").to_str().unwrap()]);
    let review = |by| status(&server, &own, by, "POST", "/validate");
    assert_eq!([review(Some(&clients)), review(None), review(Some(&own))], [Some(200), Some(403), None]);
    assert_eq!(status(&server, &own, None, "GET", "/healthz"), Some(200));
}
