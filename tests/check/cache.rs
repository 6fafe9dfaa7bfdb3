//! The compile cache can make a run slower, and never wrong.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::support::*;

fn command(folder: &Path, cache: &Path) -> Command {
    let file = folder.join("objects.yaml");
    if !file.exists() {
        write_objects(&file, &[widget_doing("report")]);
    }
    let mut command = plimsoll();
    command
        .args(["check", "-o", "json", "--no-bundled", "--policies", TEST_POLICY])
        .arg(file)
        .env("PLIMSOLL_CACHE", cache);
    command
}

fn entries(cache: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(cache.join("compiled")).unwrap().map(|entry| entry.unwrap().path());
    let mut entries: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    entries.sort();
    entries
}

#[test]
fn processes_share_the_cache_and_a_corrupt_entry_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let cache = &folder.join("cache");
    let children: Vec<_> = (0..3).map(|_| command(folder, cache).stdout(Stdio::null()).spawn().unwrap()).collect();
    for mut child in children {
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
    let intact = entries(cache);
    assert_eq!(intact.len(), 2, "code and a manifest, and no temporary file");

    let flip = |bytes: &mut Vec<u8>| {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
    };
    for damage in [flip, |bytes: &mut Vec<u8>| bytes.truncate(2)] {
        for (path, mut bytes) in intact.clone() {
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(run(&mut command(folder, cache)).each("findings", "rule"), ["test/error"]);
        assert!(entries(cache) == intact);
    }
}

#[test]
fn a_home_that_cannot_be_written_is_no_obstacle() {
    let folder = tempfile::tempdir().unwrap();
    // Not even root can make a folder inside a file.
    let mut command = command(folder.path(), Path::new(""));
    let output = run(command.env_remove("XDG_CACHE_HOME").env("HOME", folder.path().join("objects.yaml")));
    assert_eq!((output.code, output.stderr.as_str()), (1, ""));
}

#[cfg(unix)]
#[test]
fn a_folder_that_others_can_write_is_not_used() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("compiled")).unwrap();
    fs::set_permissions(folder.path().join("compiled"), fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(run(&mut command(folder.path(), folder.path())).code, 1);
    assert!(entries(folder.path()).is_empty());
}

#[test]
fn a_first_run_compiles_only_the_bundled_policies_that_the_input_needs() {
    let cache = tempfile::tempdir().unwrap();
    let output = run(plimsoll()
        .args(["check", "--only", "mcn/*", "examples/mcn-order/faulty"])
        .env("PLIMSOLL_CACHE", cache.path()));
    assert_eq!((output.code, entries(cache.path()).len()), (1, 1));
}
