//! Fixtures in the repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The objects in YAML text, with Lists unpacked.
pub fn parse_objects(yaml: &str) -> Vec<Value> {
    let documents: Vec<Value> = serde_saphyr::from_multiple(yaml).unwrap();
    let mut objects = Vec::new();
    for document in documents.into_iter().filter(Value::is_object) {
        match document["items"].as_array() {
            Some(items) => objects.extend_from_slice(items),
            None => objects.push(document),
        }
    }
    objects
}

/// The objects in a YAML file, or in a folder's YAML files in order of name.
pub fn read_objects(path: &Path) -> Vec<Value> {
    if !path.is_dir() {
        return parse_objects(&fs::read_to_string(path).unwrap());
    }
    let mut files: Vec<_> = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    files.iter().flat_map(|file| read_objects(file)).collect()
}
