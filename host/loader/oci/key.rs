//! The public keys by which signatures are verified.

use std::fs;

use rustls::pki_types::{SubjectPublicKeyInfoDer, pem::PemObject};
use webpki::RawPublicKeyEntity;

use crate::{
    model::{Problem, ProblemKind, Source},
    net::tls,
};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PublicKey(SubjectPublicKeyInfoDer<'static>);

impl PublicKey {
    /// Each entry is PEM text, or a file that holds some. No error quotes one, since it may be a private key.
    pub fn read_all(entries: &[String]) -> Result<Vec<Self>, Problem> {
        let mut keys = Vec::new();
        for entry in entries {
            let file = (!entry.contains('\n') && !entry.contains("-----BEGIN")).then_some(entry);
            let problem = |message: String| Problem::new(ProblemKind::Config, message).at(file.map(Source::file));
            let pem = match file {
                Some(file) => fs::read(file).map_err(|error| problem(format!("cannot read this key: {error}")))?,
                None => entry.clone().into_bytes(),
            };
            match SubjectPublicKeyInfoDer::pem_slice_iter(&pem).map(|key| key.map(Self)).collect::<Result<Vec<_>, _>>()
            {
                Ok(found) if !found.is_empty() => keys.extend(found),
                _ => {
                    let help = "use the `cosign.pub` that `cosign generate-key-pair` writes";
                    return Err(problem("a key to verify by is not a public key in PEM form".into()).with_help(help));
                }
            }
        }
        Ok(keys)
    }

    /// Only the algorithms of the key's own type can succeed.
    pub(super) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        let Ok(key) = RawPublicKeyEntity::try_from(&self.0) else { return false };
        let mut algorithms = tls::provider().signature_verification_algorithms.all.iter();
        algorithms.any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok())
    }
}
