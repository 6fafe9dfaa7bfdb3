//! What cosign signs with a key, in its two formats. No transparency log or certificate is consulted.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::key::PublicKey;

const SIMPLE_SIGNING_TYPE: &str = "cosign container image signature";
const STATEMENT_TYPE: &str = "application/vnd.in-toto+json";
/// An attestation, such as a bill of materials, has another predicate, and does not say that the artifact may run.
const SIGNING_PREDICATE: &str = "https://sigstore.dev/cosign/sign/v1";

/// A signed statement about an artifact. Payloads and signatures are in base64.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Signature {
    /// A layer of the `.sig` tag, and the signature in its annotation.
    SimpleSigning { payload: String, signature: String },
    /// The DSSE envelope in a Sigstore bundle.
    Envelope { payload: String, signature: String },
}

impl Signature {
    pub fn of_layer(payload: &[u8], signature: &str) -> Self {
        Self::SimpleSigning { payload: STANDARD.encode(payload), signature: signature.into() }
    }

    /// A bundle has one signature.
    pub fn of_bundle(bundle: &[u8]) -> Option<Self> {
        let bundle: Value = serde_json::from_slice(bundle).ok()?;
        let text = |path| Some(bundle.pointer(path)?.as_str()?.to_owned());
        Some(Self::Envelope {
            payload: text("/dsseEnvelope/payload")?,
            signature: text("/dsseEnvelope/signatures/0/sig")?,
        })
    }

    /// Whether one of the keys made it, and it is about the manifest with this digest.
    pub fn vouches_for(&self, digest: &str, keys: &[PublicKey]) -> bool {
        let (Self::SimpleSigning { payload, signature } | Self::Envelope { payload, signature }) = self;
        let (Ok(payload), Ok(signature)) = (STANDARD.decode(payload), STANDARD.decode(signature)) else { return false };
        let statement: Value = serde_json::from_slice(&payload).unwrap_or_default();
        let text = |path| statement.pointer(path).and_then(Value::as_str);
        let (names_artifact, message) = match self {
            Self::SimpleSigning { .. } => {
                let subject = text("/critical/image/docker-manifest-digest");
                (text("/critical/type") == Some(SIMPLE_SIGNING_TYPE) && subject == Some(digest), payload)
            }
            Self::Envelope { .. } => {
                let subject = text("/subject/0/digest/sha256").map(|hex| format!("sha256:{hex}"));
                // DSSE signs the payload behind a header with its type and length.
                let header = format!("DSSEv1 {} {STATEMENT_TYPE} {} ", STATEMENT_TYPE.len(), payload.len());
                let is_signing = text("/predicateType") == Some(SIGNING_PREDICATE);
                (is_signing && subject.as_deref() == Some(digest), [header.into_bytes(), payload].concat())
            }
        };
        names_artifact && keys.iter().any(|key| key.verifies(&message, &signature))
    }
}
