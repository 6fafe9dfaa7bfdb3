//! The change that the user asks about, read from its files.

use std::{fs::File, io::Read, path::PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use serde_json::Value;

use super::{
    manifests::Manifests,
    target::{PatchFile, Target},
};
use crate::{
    common::json,
    model::{Limit, Limits, Problem, ProblemKind, Source},
    policy::Requirements,
    yaml,
};

/// The change as the flags give it.
#[derive(Debug)]
pub(crate) struct Request {
    pub files: Vec<PathBuf>,
    pub kustomizations: Vec<PathBuf>,
    pub previous: Vec<PathBuf>,
    pub patches: Vec<PatchFile>,
    pub deletions: Vec<Target>,
    /// Manifests replace the stored objects, and are not merged into them.
    pub replace: bool,
    /// The namespace of the manifests that name none.
    pub namespace: Option<String>,
}

pub(crate) struct Proposal {
    pub(super) manifests: Vec<Manifests>,
    pub(super) previous: Vec<Manifests>,
    pub(super) patches: Vec<(PatchFile, Patch)>,
    pub(super) deletions: Vec<Target>,
    pub(super) replace: bool,
    pub(super) namespace: Option<String>,
}

pub(super) enum Patch {
    /// RFC 6902.
    Json(json_patch::Patch),
    /// RFC 7386.
    Merge(Value),
}

impl Proposal {
    pub fn read(request: Request, requirements: &Requirements, limits: Limits) -> Result<Self, Problem> {
        let Request { files, kustomizations, previous, patches, deletions, replace, namespace } = request;
        let read = |path: &PathBuf| Manifests::read(path, requirements, limits);
        let rendered = kustomizations.iter().map(|folder| Manifests::render(folder, requirements, limits));
        let read_patch = |file: PatchFile| Patch::read(&file, &limits).map(|patch| (file, patch));
        Ok(Self {
            manifests: files.iter().map(read).map(Ok).chain(rendered).collect::<Result<_, _>>()?,
            previous: previous.iter().map(read).collect(),
            patches: patches.into_iter().map(read_patch).collect::<Result<_, _>>()?,
            deletions,
            replace,
            namespace,
        })
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = &Target> {
        self.patches.iter().map(|(file, _)| &file.target).chain(&self.deletions)
    }
}

impl Patch {
    fn read(PatchFile { file, .. }: &PatchFile, limits: &Limits) -> Result<Self, Problem> {
        let name = file.to_string_lossy();
        let problem = |message: String| Problem::input(Source::file(&*name), message);
        let (mut text, limit) = (String::new(), limits.object_size.bytes());
        File::open(file)
            .and_then(|bytes| DecodeReaderBytes::new(bytes).take(limit as u64 + 1).read_to_string(&mut text))
            .map_err(|error| problem(format!("cannot read the patch: {error}")))?;
        if text.len() > limit {
            let message =
                format!("the patch is larger than {} ({})", limits.object_size, limits.name(Limit::ObjectSize));
            return Err(Problem::new(ProblemKind::Limit, message).at(Source::file(&*name)));
        }
        let documents = yaml::documents(&name, &text, limits)?;
        let [document] = &documents[..] else {
            return Err(problem(format!("a patch is one document, and this file has {}", documents.len())));
        };
        match json::parse(document.json()) {
            Ok(members @ Value::Object(_)) => Ok(Self::Merge(members)),
            Ok(Value::Array(steps)) => {
                // The parser's own words would quote the value.
                let malformed = |index| {
                    let message =
                        "this is not a step of a JSON patch, which has an `op` and a `path` that starts with `/`";
                    Problem::input(document.locate(&format!("/{index}")), message)
                };
                let steps = steps.into_iter().enumerate();
                let steps = steps.map(|(index, step)| serde_json::from_value(step).map_err(|_| malformed(index)));
                Ok(Self::Json(json_patch::Patch(steps.collect::<Result<_, _>>()?)))
            }
            _ => {
                Err(problem("this is neither a JSON patch, which is a list, nor a merge patch, which is a map".into()))
            }
        }
    }
}
