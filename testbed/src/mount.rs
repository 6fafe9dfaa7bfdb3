//! A folder that changes as a mounted ConfigMap or Secret does.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

/// Each visible file is a link through `..data`, which is swapped in one step.
pub struct Mount(PathBuf);

impl Mount {
    /// Makes the folder.
    pub fn new(folder: PathBuf) -> Self {
        fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Replaces all its files, in the kubelet's order.
    pub fn project(&self, files: &[(&str, Vec<u8>)]) {
        let generation = tempfile::Builder::new().prefix("..").tempdir_in(&self.0).unwrap().keep();
        for (name, contents) in files {
            fs::write(generation.join(name), contents).unwrap();
        }
        let previous = fs::read_link(self.0.join("..data"));
        symlink(generation.file_name().unwrap(), self.0.join("..data_tmp")).unwrap();
        fs::rename(self.0.join("..data_tmp"), self.0.join("..data")).unwrap();
        for (name, _) in files.iter().filter(|(name, _)| !self.0.join(name).is_symlink()) {
            symlink(Path::new("..data").join(name), self.0.join(name)).unwrap();
        }
        for entry in fs::read_dir(&self.0).unwrap() {
            let path = entry.unwrap().path();
            let is_dangling = !path.exists();
            if is_dangling {
                fs::remove_file(path).unwrap();
            }
        }
        if let Ok(previous) = previous {
            fs::remove_dir_all(self.0.join(previous)).unwrap();
        }
    }
}
