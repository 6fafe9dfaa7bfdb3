//! Reads manifests whole, from files or from Kustomize.

use std::{
    io,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
};

use crate::{
    input::{FileOrigin, Input, Tap},
    model::{InputSummary, Limits, Object, Problem, ProblemKind, Source},
    policy::Requirements,
};

/// The programs that can render a Kustomize folder, best first, each with its subcommand.
const RENDERERS: [(&str, &str); 3] = [("kustomize", "build"), ("oc", "kustomize"), ("kubectl", "kustomize")];

/// The manifests of one path, in the order in which `oc` would apply them.
pub(super) struct Manifests {
    /// The path as the user gave it.
    pub name: String,
    pub objects: Vec<Object>,
    /// What could not be read or judged.
    pub diagnostics: InputSummary,
}

impl Manifests {
    pub fn read(path: &Path, requirements: &Requirements, limits: Limits) -> Self {
        let name = if path == Path::new("-") { "stdin".into() } else { path.to_string_lossy().into() };
        Self::scan(name, Input::new([path]).limits(limits), requirements)
    }

    pub fn render(folder: &Path, requirements: &Requirements, limits: Limits) -> Result<Self, Problem> {
        let name = folder.to_string_lossy().into_owned();
        let input = Input::of_output(format!("{name} (rendered)"), kustomize(folder)?);
        Ok(Self::scan(name, input.limits(limits), requirements))
    }

    fn scan(name: String, input: Input, requirements: &Requirements) -> Self {
        let tap = Arc::new(EveryObject::default());
        let InputSummary { errors, notices, undecided, .. } =
            input.over_cluster(true).tapped(tap.clone()).scan(requirements);
        let mut objects = std::mem::take(&mut *tap.0.lock().unwrap_or_else(PoisonError::into_inner));
        objects.retain(|object| *object.key.kind.group != *"kustomize.config.k8s.io");
        objects.sort_by_cached_key(|object| {
            let origin = object.origin.as_deref().and_then(FileOrigin::of);
            origin.map(|origin| (origin.source.file.clone(), origin.source.line, origin.source.column))
        });
        Self { name, objects, diagnostics: InputSummary { errors, notices, undecided, ..InputSummary::default() } }
    }
}

#[derive(Debug, Default)]
struct EveryObject(Mutex<Vec<Object>>);

impl Tap for EveryObject {
    fn wants(&self, _kind: &str) -> bool {
        true
    }

    fn take(&self, object: Object) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(object);
    }
}

/// Runs the first renderer that is installed, and gives a nameless file with its output.
fn kustomize(folder: &Path) -> Result<std::fs::File, Problem> {
    let problem = |message| Problem::input(Source::file(folder.to_string_lossy()), message);
    // Kustomize would take anything else for a Git URL, and fetch it.
    if !folder.is_dir() {
        return Err(problem("`-k` takes a folder, and this is not one".into()));
    }
    for (program, subcommand) in RENDERERS {
        let run = tempfile::tempfile().and_then(|rendered| {
            let mut command = Command::new(program);
            // The leading `.` keeps a folder's name from being read as a flag.
            command.arg(subcommand).arg(Path::new(".").join(folder)).stdin(Stdio::null()).stdout(rendered.try_clone()?);
            Ok((command.output()?, rendered))
        });
        match run {
            Ok((output, rendered)) if output.status.success() => return Ok(rendered),
            Ok((output, _)) => {
                let cause = String::from_utf8_lossy(&output.stderr);
                return Err(problem(format!("`{program} {subcommand}` failed: {}", cause.trim())));
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(problem(format!("cannot run `{program}`: {error}"))),
        }
    }
    let missing = Problem::new(ProblemKind::System, "`-k` needs `kustomize`, `oc` or `kubectl`, and none is in `PATH`");
    Err(missing.with_help("install one, or render the folder elsewhere and give the result to `-f`"))
}
