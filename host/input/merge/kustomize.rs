//! Finds the files that a kustomization lays over its base. Such a patch looks like a whole object, and is not one.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use crate::{common::json, input::types::InputFile, model::Limits, yaml};

/// The patch files that one kustomization names. One that does not parse names none, and is reported as it is read.
pub(super) fn patch_files(kustomization: &Path, text: &[u8], limits: &Limits) -> Vec<PathBuf> {
    let folder = kustomization.parent().unwrap_or(kustomization);
    let mut files = Vec::new();
    for document in yaml::documents("", &String::from_utf8_lossy(text), limits).unwrap_or_default() {
        for list in ["/patches", "/patchesStrategicMerge"] {
            for (_, entry) in json::members(json::pointer(document.json(), list).unwrap_or_default()) {
                let path = json::text(json::pointer(entry, "/path").unwrap_or(entry));
                files.push(normalized(&folder.join(&*path)));
            }
        }
    }
    files
}

/// The patch files of the kustomizations beside a file and one folder up, for a file that is named on its own.
pub(super) fn patch_files_near(file: &Path, limits: &Limits) -> Vec<PathBuf> {
    let folders = file.ancestors().skip(1).take(2);
    let candidates = folders.flat_map(|folder| InputFile::KUSTOMIZATION_NAMES.map(|name| folder.join(name)));
    let kustomizations = candidates.filter(|path| path.is_file());
    kustomizations.flat_map(|path| patch_files(&path, &fs::read(&path).unwrap_or_default(), limits)).collect()
}

/// Resolves `.` and `..` by the text alone, since the path may be inside an archive.
pub(super) fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            component => normal.push(component),
        }
    }
    normal
}
