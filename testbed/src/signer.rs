//! The real `cosign`, with a key of its own and no network but the registry.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::skip::program;

/// A key pair.
pub struct Signer {
    cosign: PathBuf,
    folder: TempDir,
}

/// How cosign stores a signature.
#[derive(Clone, Copy, Debug)]
pub enum SignatureFormat {
    /// A Sigstore bundle among the artifact's referrers.
    Bundle,
    /// A layer under the `.sig` tag.
    Legacy,
}

impl Signer {
    /// `None` if the test must be skipped.
    pub fn new() -> Option<Self> {
        let signer = Self { cosign: program("cosign")?, folder: TempDir::new().unwrap() };
        signer.run(&["generate-key-pair"]);
        // Without a root of its own, cosign would fetch Sigstore's.
        let root = r#"{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}"#;
        fs::write(signer.file("root.json"), root).unwrap();
        Some(signer)
    }

    /// The file of the public key.
    pub fn public_key(&self) -> String {
        self.file("cosign.pub").to_str().unwrap().into()
    }

    /// Signs an `oci://` reference that has a digest.
    pub fn sign(&self, pinned: &str, format: SignatureFormat) {
        let flag = match format {
            SignatureFormat::Bundle => "--trusted-root=root.json",
            SignatureFormat::Legacy => "--new-bundle-format=false",
        };
        self.offline(&["sign", flag], pinned);
    }

    /// Attaches a signed statement that is no signature of the artifact itself.
    pub fn attest(&self, pinned: &str) {
        fs::write(self.file("predicate.json"), r#"{"scanned": true}"#).unwrap();
        self.offline(&["attest", "--trusted-root=root.json", "--predicate=predicate.json", "--type=custom"], pinned);
    }

    fn offline(&self, arguments: &[&str], pinned: &str) {
        let flags = ["--key=cosign.key", "--use-signing-config=false", "--tlog-upload=false", "--yes"];
        self.run(&[arguments, &flags, &[pinned.trim_start_matches("oci://")]].concat());
    }

    fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    fn run(&self, arguments: &[&str]) {
        let mut command = Command::new(&self.cosign);
        command.current_dir(&self.folder).env_clear().env("HOME", self.folder.path()).env("COSIGN_PASSWORD", "");
        let output = command.args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
