use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use super::{Server, TestDir, free_address, has_program};

/// Debian's `docker-registry`, on loopback.
pub struct Registry {
    pub address: String,
    server: Option<Server>,
    dir: TestDir,
}

impl Registry {
    pub fn start() -> Option<Self> {
        Self::start_with(|_, _| {})
    }

    /// `adjust` gets the registry's folder and its configuration.
    pub fn start_with(adjust: impl FnOnce(&TestDir, &mut Value)) -> Option<Self> {
        has_program("docker-registry").then(|| {
            let (dir, address) = (TestDir::new(), free_address());
            let storage = json!({"filesystem": {"rootdirectory": dir.path("data")}});
            let mut config = json!({"version": "0.1", "storage": storage, "http": {"addr": address}});
            adjust(&dir, &mut config);
            let config = dir.write("config.yaml", config.to_string());
            let mut command = dir.command("docker-registry");
            // It takes every variable that starts with `REGISTRY_` for a setting.
            let server = Server::start(command.env_remove("REGISTRY_AUTH_FILE").arg("serve").arg(config), &address);
            Self { address, server: Some(server), dir }
        })
    }

    pub fn reference(&self, name: &str) -> String {
        format!("oci://{}/{name}", self.address)
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Where it keeps the blob or manifest that has a digest.
    pub fn blob(&self, digest: &str) -> PathBuf {
        let hex = digest.rsplit(':').next().unwrap().trim();
        self.dir.path(&format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    pub fn json(&self, digest: &str) -> Value {
        serde_json::from_slice(&fs::read(self.blob(digest)).unwrap()).unwrap()
    }

    pub fn remove(&self, repository: &str) {
        fs::remove_dir_all(self.dir.path(&format!("data/docker/registry/v2/repositories/{repository}"))).unwrap();
    }
}
