//! Debian's `docker-registry`, on loopback.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{process::Process, skip::program};

/// A registry that stores its repositories in a temporary folder.
pub struct Registry {
    /// Its host and port.
    pub address: String,
    server: Option<Process>,
    program: PathBuf,
    folder: TempDir,
}

impl Registry {
    /// `None` if the test must be skipped.
    pub fn start() -> Option<Self> {
        Self::start_with(|_, _| {})
    }

    /// `adjust` gets the registry's folder and its configuration.
    pub fn start_with(adjust: impl FnOnce(&Path, &mut Value)) -> Option<Self> {
        let (program, folder) = (program("docker-registry")?, TempDir::new().unwrap());
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let storage = json!({"filesystem": {"rootdirectory": folder.path().join("data")}});
        let mut config = json!({"version": "0.1", "storage": storage, "http": {"addr": address}});
        adjust(folder.path(), &mut config);
        fs::write(folder.path().join("config.yaml"), config.to_string()).unwrap();
        let mut registry = Self { address, server: None, program, folder };
        registry.resume();
        Some(registry)
    }

    /// The reference of a repository and tag.
    pub fn reference(&self, name: &str) -> String {
        format!("oci://{}/{name}", self.address)
    }

    /// Takes it down, and keeps what it holds.
    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Starts it again on the same address.
    pub fn resume(&mut self) {
        let mut command = Command::new(&self.program);
        // It takes every variable that starts with `REGISTRY_` for a setting.
        command.env_remove("REGISTRY_AUTH_FILE").arg("serve").arg(self.folder.path().join("config.yaml"));
        let server = self.server.insert(Process::start(&mut command));
        server.until("the registry listens", || TcpStream::connect(&self.address).ok());
    }

    /// Where it keeps the blob or manifest that has a digest.
    pub fn blob(&self, digest: &str) -> PathBuf {
        let hex = digest.rsplit(':').next().unwrap().trim();
        self.folder.path().join(format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    /// That blob or manifest, parsed.
    pub fn json(&self, digest: &str) -> Value {
        serde_json::from_slice(&fs::read(self.blob(digest)).unwrap()).unwrap()
    }

    /// Deletes a repository.
    pub fn remove(&self, repository: &str) {
        fs::remove_dir_all(self.folder.path().join(format!("data/docker/registry/v2/repositories/{repository}")))
            .unwrap();
    }
}
