//! OpenShift's releases, and the range of them that the policies know.

use std::{fmt, str::FromStr};

use plimsoll_sdk::Parameter;
pub use plimsoll_sdk::meta::Version;

/// What `--openshift-version` sets.
pub const OPENSHIFT_VERSION: Parameter =
    Parameter::new("openshift-version", "The release to judge by, in place of the ClusterVersion's")
        .parsed::<Version>();

/// A minor release, such as 4.19.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    /// The 4 of 4.19.
    pub major: u32,
    /// The 19 of 4.19.
    pub minor: u32,
}

impl Release {
    /// The oldest release that the policies were written against.
    pub const OLDEST: Self = Self::new(4, 12);
    /// The newest release that the policies were written against.
    pub const NEWEST: Self = Self::new(4, 22);

    /// The release `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The release that a minor update leads to.
    pub fn next(self) -> Self {
        let Self { major, minor } = self.canonical();
        Self::new(major, minor.saturating_add(1))
    }

    /// Whether it takes a minor update to get here from `other`.
    pub fn is_after(self, other: Self) -> bool {
        self.canonical() > other.canonical()
    }

    /// The minor version of the Kubernetes that it runs: the 32 of 1.32.
    pub fn kubernetes(self) -> u32 {
        self.minor.saturating_add(if self.major < 5 { 13 } else { 36 })
    }

    /// 4.23 and 5.0 are two names of one release.
    fn canonical(self) -> Self {
        if self == Self::new(4, 23) { Self::new(5, 0) } else { self }
    }
}

impl From<&Version> for Release {
    fn from(version: &Version) -> Self {
        Self::new(version.major, version.minor)
    }
}

impl FromStr for Release {
    type Err = <Version as FromStr>::Err;

    /// Reads any [`Version`], such as `4.16` or `4.16.0-ec.3`, and keeps its first two numbers.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self::from(&text.parse::<Version>()?))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_version_names_its_minor_release() {
        for text in ["4.19", "v4.19.3", "4.19-rc.1", "4.19.0-0.nightly-2025-03-01-010203", "4.19+build"] {
            assert_eq!(text.parse(), Ok(Release::new(4, 19)), "{text}");
        }
    }

    #[test]
    fn release_4_23_is_5_0() {
        assert!(!Release::new(5, 0).is_after(Release::new(4, 22).next()));
        assert_eq!(Release::new(4, 23).next(), Release::new(5, 1));
    }
}
