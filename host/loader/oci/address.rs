use std::fmt;

use http::uri::Authority;

use super::digest::is_sha256;
use crate::{
    model::{Problem, ProblemKind},
    net::proxy::is_loopback,
};

const SCHEME: &str = "oci://";
/// Docker Hub has one name in references and another for requests, and keeps short names under `library/`.
pub(super) const DOCKER_HUB: &str = "docker.io";
const DOCKER_HUB_API: &str = "index.docker.io";
const DEFAULT_TAG: &str = "latest";

/// Where a component is kept: `oci://HOST/REPOSITORY[:TAG][@DIGEST]`.
#[derive(Debug)]
pub(super) struct Address {
    registry: Authority,
    repository: String,
    tag: Option<String>,
    digest: Option<String>,
}

impl Address {
    /// The host must be written out, so that a slip never loads a stranger's policy from a default registry.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let bare = text.strip_prefix(SCHEME).unwrap_or(text);
        let (host, path) = bare.split_once('/').unwrap_or_default();
        if host.contains('@') {
            let problem =
                Problem::new(ProblemKind::Registry, "a registry reference cannot hold a user name or password");
            return Err(problem.with_help("log in with `docker login` or `podman login`"));
        }
        Self::from_parts(host, path).ok_or_else(|| {
            Problem::new(ProblemKind::Registry, format!("`{text}` is not a registry reference"))
                .with_help("write `oci://HOST/REPOSITORY:TAG` or `oci://HOST/REPOSITORY@sha256:DIGEST`, in lower case")
        })
    }

    fn from_parts(host: &str, path: &str) -> Option<Self> {
        let (name, digest) = split_suffix(path, '@');
        let (repository, tag) = split_suffix(name, ':');
        let is_valid = (host.contains(['.', ':']) || host == "localhost")
            && repository.split('/').all(is_path_component)
            && tag.is_none_or(is_tag)
            && digest.is_none_or(is_sha256);
        if !is_valid {
            return None;
        }
        let host = if host == DOCKER_HUB_API { DOCKER_HUB } else { host };
        let is_in_library = host == DOCKER_HUB && !repository.contains('/');
        Some(Self {
            registry: host.parse().ok()?,
            repository: if is_in_library { format!("library/{repository}") } else { repository.into() },
            tag: tag.or(digest.is_none().then_some(DEFAULT_TAG)).map(Into::into),
            digest: digest.map(Into::into),
        })
    }

    /// The host and port, as logins name them.
    pub fn registry(&self) -> &str {
        self.registry.as_str()
    }

    /// The host and port that take the requests.
    pub fn api_host(&self) -> &str {
        if self.registry == DOCKER_HUB { DOCKER_HUB_API } else { self.registry() }
    }

    pub fn has_port(&self) -> bool {
        self.registry.port().is_some()
    }

    pub fn repository(&self) -> &str {
        &self.repository
    }

    pub fn digest(&self) -> Option<&str> {
        self.digest.as_deref()
    }

    /// What names the manifest: the digest if there is one, or else the tag.
    pub fn version(&self) -> &str {
        self.digest().or(self.tag.as_deref()).unwrap_or(DEFAULT_TAG)
    }

    pub fn pinned(&self, digest: &str) -> String {
        format!("{SCHEME}{}/{}@{digest}", self.registry, self.repository)
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(self.registry.host())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}", self.registry, self.repository)?;
        if let Some(tag) = &self.tag {
            write!(f, ":{tag}")?;
        }
        if let Some(digest) = &self.digest {
            write!(f, "@{digest}")?;
        }
        Ok(())
    }
}

fn split_suffix(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(head, suffix)| (head, Some(suffix)))
}

fn is_path_component(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(|c| is_alphanumeric(c) || "._-".contains(c))
}

fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_itself_is_loopback() {
        let loopback = |host| Address::parse(&format!("oci://{host}/team/policy:1")).unwrap().is_loopback();
        assert!(["localhost", "localhost:5000", "127.0.0.1:5000", "127.8.0.1"].into_iter().all(loopback));
        assert!(!["localhost.example", "127.0.0.1.example:5000", "192.0.2.1:5000"].into_iter().any(loopback));
    }

    #[test]
    fn there_is_no_default_registry() {
        for text in ["oci://policy", "oci://team/policy:1", "oci://", "oci://a.example/Policy", "a.example/p@sha256:1"]
        {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }

    /// The cache names its files after this text.
    #[test]
    fn an_address_is_written_in_full() {
        let digest = format!("sha256:{}", "0".repeat(64));
        for (text, full) in [
            ("a.example/team/policy", "a.example/team/policy:latest"),
            ("oci://a.example:5000/my_policy:V1.2-rc", "a.example:5000/my_policy:V1.2-rc"),
            ("index.docker.io/policy:1", "docker.io/library/policy:1"),
            (&format!("a.example/p@{digest}"), &format!("a.example/p@{digest}")),
            (&format!("a.example/p:1@{digest}"), &format!("a.example/p:1@{digest}")),
        ] {
            assert_eq!(Address::parse(text).unwrap().to_string(), format!("oci://{full}"));
        }
    }

    #[test]
    fn nothing_in_an_address_can_leave_its_place_in_a_url() {
        for text in
            ["a.example/../p", "a.example//p", "a.example/p?x", "a.example/p:a/b", "a.example#/p", "a.example/p:"]
        {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_password_is_not_echoed() {
        assert!(!Address::parse("oci://me:hunter2@a.example/policy").unwrap_err().to_string().contains("hunter2"));
    }
}
