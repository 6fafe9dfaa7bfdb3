//! The release that a cluster runs, and the update that the user asks about.

use std::{fmt, str::FromStr};

use plimsoll_sdk::{Context, Parameter, Result};

use crate::kinds::ClusterVersion;

pub const TARGET: Parameter = Parameter::new("target", "The release to update to, such as 4.19; by default the next");

pub const CURRENT: Parameter =
    Parameter::new("openshift-version", "The cluster's release; by default the one in its ClusterVersion");

/// A minor release of OpenShift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32, pub u32);

impl Release {
    /// The newest that these rules were written against.
    pub const NEWEST: Self = Self(4, 22);

    /// 4.23 and 5.0 are one release.
    pub fn canonical(self) -> Self {
        if self == Self(4, 23) { Self(5, 0) } else { self }
    }

    pub fn next(self) -> Self {
        let Self(major, minor) = self.canonical();
        Self(major, minor.saturating_add(1))
    }

    pub fn is_after(self, other: Self) -> bool {
        self.canonical() > other.canonical()
    }
}

impl FromStr for Release {
    type Err = &'static str;

    /// Reads `4.16`, and ignores the rest of `4.16.0-ec.3`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut numbers = text.trim_start_matches('v').splitn(3, '.').map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(major)), Some(Ok(minor))) => Ok(Self(major, minor)),
            _ => Err("expected a release such as `4.19`"),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// The update in question.
pub struct Update {
    pub from: Option<Release>,
    /// Only if the user named one.
    pub to: Option<Release>,
    /// The cluster is in the middle of another.
    pub is_under_way: bool,
}

impl Update {
    pub fn asked(cx: &Context) -> Result<Self> {
        let cluster = cx.get::<ClusterVersion>(None, "version").ok().flatten();
        let running = cluster.as_ref().and_then(|cluster| cluster.status.desired.version.parse().ok());
        Ok(Self {
            from: cx.parameter(&CURRENT)?.or(running),
            to: cx.parameter(&TARGET)?,
            is_under_way: cluster.is_some_and(|cluster| cluster.status.conditions.is_true("Progressing")),
        })
    }

    /// The user asks about a patch of the release that the cluster already runs.
    pub fn is_patch(&self) -> bool {
        self.from.zip(self.to).is_some_and(|(from, to)| !to.is_after(from))
    }

    /// Such as "the update to 4.19".
    pub fn minor_in_words(&self) -> String {
        match self.to.or(self.from.map(Release::next)) {
            Some(release) => format!("the update to {release}"),
            None => "minor updates".into(),
        }
    }
}
