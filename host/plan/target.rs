//! The objects that `--patch` and `--delete` name.

use std::{fmt, path::PathBuf, str::FromStr};

/// `KIND/[NAMESPACE/]NAME`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    /// As `oc` takes it: a kind, a plural or a short name, perhaps with its group.
    pub resource: String,
    pub namespace: Option<String>,
    pub name: String,
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts: Vec<_> = text.split('/').collect();
        let (resource, namespace, name) = match parts[..] {
            _ if parts.contains(&"") => return Err("expected KIND/NAME or KIND/NAMESPACE/NAME"),
            [resource, name] => (resource, None, name),
            [resource, namespace, name] => (resource, Some(namespace.into()), name),
            _ => return Err("expected KIND/NAME or KIND/NAMESPACE/NAME"),
        };
        Ok(Self { resource: resource.into(), namespace, name: name.into() })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{}/{namespace}/{}", self.resource, self.name),
            None => write!(f, "{}/{}", self.resource, self.name),
        }
    }
}

/// `KIND/[NAMESPACE/]NAME=FILE`.
#[derive(Clone, Debug)]
pub(crate) struct PatchFile {
    pub target: Target,
    pub file: PathBuf,
}

impl FromStr for PatchFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            Some((target, file)) if !file.is_empty() => Ok(Self { target: target.parse()?, file: file.into() }),
            _ => Err("expected KIND/NAME=FILE or KIND/NAMESPACE/NAME=FILE"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_has_two_or_three_parts() {
        for text in ["mcp/worker", "pdb/shop/web"] {
            assert_eq!(text.parse::<Target>().unwrap().to_string(), text);
        }
        for text in ["", "worker", "mcp/", "/worker", "pdb//web", "a/b/c/d"] {
            assert!(text.parse::<Target>().is_err(), "{text}");
        }
    }

    #[test]
    fn the_name_of_a_patch_file_may_hold_anything() {
        let patch: PatchFile = "mcp/worker=patches/a=b.json".parse().unwrap();
        assert_eq!((patch.target.name.as_str(), patch.file.to_str()), ("worker", Some("patches/a=b.json")));
        assert!("mcp/worker".parse::<PatchFile>().is_err() && "mcp/worker=".parse::<PatchFile>().is_err());
    }
}
