//! Runs `plimsoll serve`, and sends it requests.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    path::PathBuf,
    process::{Child, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

pub use plimsoll_testbed::eventually;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{TEST_POLICY, dependency, plimsoll, write_objects};

/// Generous, since it only bounds a test that is failing anyway.
pub const READ_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Server {
    pub child: Child,
    pub address: SocketAddr,
    log: Arc<Mutex<Vec<Value>>>,
}

/// A folder with `policies/test-policy.wasm`, `plimsoll.yaml` and `objects.yaml`, in which the Dependency `db` is broken.
pub struct ServeDir(pub TempDir);

impl ServeDir {
    pub fn new(config: &str) -> Self {
        let dir = Self(tempfile::tempdir().unwrap());
        fs::create_dir(dir.path("policies")).unwrap();
        fs::copy(TEST_POLICY, dir.path("policies/test-policy.wasm")).unwrap();
        fs::write(dir.path("plimsoll.yaml"), config).unwrap();
        write_objects(&dir.path("objects.yaml"), &[dependency("db", true)]);
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Replaces a file atomically.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(".tmp"), bytes).unwrap();
        fs::rename(self.path(".tmp"), self.path(name)).unwrap();
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        let paths = ["policies", "plimsoll.yaml", "objects.yaml"].map(|name| self.path(name));
        let [policies, config, objects] = paths.each_ref().map(|path| path.to_str().unwrap());
        let transport: &[&str] = if flags.contains(&"--tls-cert") { &[] } else { &["--plain-http"] };
        Server::start(
            &[&["--no-bundled", "--policies", policies, "--config", config, "--objects", objects], transport, flags]
                .concat(),
        )
    }
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        let mut command = plimsoll();
        command.args(["serve", "--listen", "127.0.0.1:0", "--log-format", "json"]).args(flags).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let log = Arc::new(Mutex::new(Vec::new()));
        let shared_log = log.clone();
        thread::spawn(move || {
            for line in stderr.lines().map_while(Result::ok) {
                let entry = serde_json::from_str(&line).unwrap_or(json!({"message": line}));
                shared_log.lock().unwrap().push(entry);
            }
        });
        let mut server = Self { child, address: ([127, 0, 0, 1], 0).into(), log };
        eventually("the gate listens", || {
            assert!(server.child.try_wait().unwrap().is_none(), "{:?}", server.logged(""));
            !server.logged("listening").is_empty()
        });
        server.address = server.logged("listening")[0]["address"].as_str().unwrap().parse().unwrap();
        server
    }

    pub fn logged(&self, words: &str) -> Vec<Value> {
        self.log.lock().unwrap().iter().filter(|line| line.to_string().contains(words)).cloned().collect()
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(READ_TIMEOUT)).unwrap();
        stream
    }

    pub fn get(&self, path: &str) -> (u16, String) {
        exchange(self.connect(), "GET", path, b"").unwrap()
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> (u16, String) {
        exchange(self.connect(), "POST", path, body.as_ref()).unwrap()
    }

    /// The `response` of a reply that the API server would accept.
    pub fn review(&self, path: &str, review: &Value) -> Value {
        let (status, body) = self.post(path, review.to_string());
        assert_eq!(status, 200, "{body}");
        let reply: Value = serde_json::from_str(&body).unwrap();
        assert_eq!((&reply["apiVersion"], &reply["kind"]), (&json!("admission.k8s.io/v1"), &json!("AdmissionReview")));
        assert_eq!(reply["response"]["uid"], review["request"]["uid"]);
        reply["response"].clone()
    }

    pub fn validate(&self, object: &Value) -> Value {
        self.review("/validate?timeout=30s", &create_review(object))
    }

    /// The message with which creating an object is denied, or an empty string if it is allowed.
    pub fn denial(&self, object: &Value) -> String {
        self.validate(object)["status"]["message"].as_str().unwrap_or_default().into()
    }

    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").1;
        text.lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok()).unwrap_or(0.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

pub fn create_review(object: &Value) -> Value {
    let (group, version) = object["apiVersion"].as_str().unwrap().rsplit_once('/').unwrap_or(("", "v1"));
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": format!("uid-{}", fastrand::u64(..)), "operation": "CREATE", "userInfo": {"username": "admin"},
        "kind": {"group": group, "version": version, "kind": object["kind"]}, "object": object, "oldObject": null,
    }})
}

pub fn exchange(
    mut stream: impl Read + Write,
    method: &str,
    path: &str,
    body: &[u8],
) -> std::io::Result<(u16, String)> {
    let head = format!(
        "{method} {path} HTTP/1.1\r\nHost: gate\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), body].concat())?;
    response(stream)
}

pub fn response(mut stream: impl Read) -> std::io::Result<(u16, String)> {
    let mut text = String::new();
    stream.read_to_string(&mut text)?;
    let (head, body) = text.split_once("\r\n\r\n").ok_or(std::io::ErrorKind::UnexpectedEof)?;
    Ok((head[9..12].parse().unwrap(), body.into()))
}
