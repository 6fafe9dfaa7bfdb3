//! Every shape of input, and the limits on them, run through the binary.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "a test fails by panicking")]

mod containers;
mod disguises;
#[cfg(target_os = "linux")]
mod limits;
mod pastes;
mod real;
mod scenarios;
mod what_if;

use std::{
    ffi::OsStr,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;

const PLIMSOLL: &str = env!("CARGO_BIN_EXE_plimsoll");

/// What `plimsoll check -o json` answered.
#[derive(Debug)]
struct Checked {
    code: i32,
    report: Value,
}

impl Checked {
    fn all(&self, list: &str, field: &str) -> Vec<&str> {
        self.report[list].as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
    }

    fn rules(&self) -> Vec<&str> {
        self.all("findings", "rule")
    }

    fn says(&self, list: &str, text: &str) -> bool {
        self.report[list].to_string().contains(text)
    }
}

fn check(path: impl AsRef<OsStr>) -> Checked {
    run(Command::new(PLIMSOLL).args(["check", "-o", "json"]).arg(path), io::empty())
}

fn check_piped(input: impl AsRef<[u8]>) -> Checked {
    run(Command::new(PLIMSOLL).args(["check", "-o", "json", "-"]), input.as_ref())
}

fn run(command: &mut Command, mut input: impl Read + Send) -> Checked {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A refusal closes the pipe early.
        scope.spawn(move || io::copy(&mut input, &mut stdin).ok());
        child.wait_with_output().unwrap()
    });
    let report = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr)));
    Checked { code: output.status.code().unwrap(), report }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn example(path: &str) -> String {
    std::fs::read_to_string(in_repository("examples").join(path)).unwrap()
}

fn tar(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
