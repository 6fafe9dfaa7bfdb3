use std::{
    env, fs,
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

pub use plimsoll_testbed::{Registry, skip};
use tempfile::TempDir;

pub const PLIMSOLL: &str = env!("CARGO_BIN_EXE_plimsoll");

pub fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A small policy, built against version 0.1.0, that uses the whole contract.
pub fn contract_policy() -> String {
    repository("tests/authoring/contract-0.1.0/every-import.wasm")
}

/// Whether a program is on the path. Without it a test is skipped, but in CI it fails.
pub fn has_program(program: &str) -> bool {
    let found = env::split_paths(&env::var_os("PATH").unwrap()).any(|folder| folder.join(program).is_file());
    if !found {
        skip(&format!("`{program}` is not installed"));
    }
    found
}

/// An empty folder in which commands run, with no logins.
pub struct TestDir {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl TestDir {
    /// Compiled policies are shared with other tests.
    pub fn new() -> Self {
        let mut dir = Self::with_own_cache();
        dir.set_env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        dir
    }

    pub fn with_own_cache() -> Self {
        let mut dir = Self { folder: TempDir::new().unwrap(), variables: Vec::new() };
        for name in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DOCKER_CONFIG", "REGISTRY_AUTH_FILE"] {
            dir.set_env(name, dir.path(&format!(".{name}")).display());
        }
        dir
    }

    pub fn set_env(&mut self, name: &'static str, value: impl ToString) {
        self.variables.push((name, value.to_string()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.folder.path()).envs(self.variables.clone()).env("NO_COLOR", "1").stdin(Stdio::null());
        command
    }

    /// Runs `plimsoll`, checks its exit code, and returns stdout and then stderr.
    #[track_caller]
    pub fn run(&self, code: i32, arguments: &[&str]) -> String {
        assert_exit(code, self.command(PLIMSOLL).args(arguments))
    }
}

#[track_caller]
pub fn assert_exit(code: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{printed}");
    printed
}

#[track_caller]
pub fn assert_contains(printed: &str, words: &str) {
    assert!(printed.contains(words), "`{words}` is not in:\n{printed}");
}

pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}
