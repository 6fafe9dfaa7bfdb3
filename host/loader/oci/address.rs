use std::{fmt, net::IpAddr};

use oci_client::Reference;

use super::artifact::is_sha256;
use crate::model::{Problem, ProblemKind};

pub(crate) const SCHEME: &str = "oci://";

/// Where a component is kept: `oci://HOST/REPOSITORY[:TAG][@DIGEST]`.
#[derive(Debug)]
pub(super) struct Address(pub Reference);

impl Address {
    /// The host must be written out, so that a slip never loads a stranger's policy from a default registry.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let bare = text.strip_prefix(SCHEME).unwrap_or(text);
        let host = bare.split_once('/').map_or("", |(host, _)| host);
        if host.contains('@') {
            let problem =
                Problem::new(ProblemKind::Registry, "a registry reference cannot hold a user name or password");
            return Err(problem.with_help("log in with `docker login` or `podman login`"));
        }
        let names_host = host.contains(['.', ':']) || host == "localhost";
        let reference = bare.parse::<Reference>().ok().filter(|it| names_host && it.digest().is_none_or(is_sha256));
        reference.map(Self).ok_or_else(|| {
            Problem::new(ProblemKind::Registry, format!("`{text}` is not a registry reference"))
                .with_help("write `oci://HOST/REPOSITORY:TAG` or `oci://HOST/REPOSITORY@sha256:DIGEST`, in lower case")
        })
    }

    pub fn digest(&self) -> Option<&str> {
        self.0.digest()
    }

    pub fn pinned(&self, digest: &str) -> String {
        format!("{SCHEME}{}/{}@{digest}", self.0.registry(), self.0.repository())
    }

    pub fn is_loopback(&self) -> bool {
        let registry = self.0.registry();
        let host = registry.rsplit_once(':').map_or(registry, |(host, _)| host);
        host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.0.whole())
    }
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

    #[test]
    fn a_password_is_not_echoed() {
        assert!(!Address::parse("oci://me:hunter2@a.example/policy").unwrap_err().to_string().contains("hunter2"));
    }
}
