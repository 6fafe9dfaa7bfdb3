//! The syntax of a release number.

use std::str::FromStr;

/// `X.Y` or `X.Y.Z`, with an optional `v` before it and an optional suffix after `-` or `+`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    /// The `X`.
    pub major: u32,
    /// The `Y`.
    pub minor: u32,
    /// The `Z`, if it is written.
    pub patch: Option<u32>,
    /// What follows the first `-` or `+`, such as `rc.1`. It may be empty.
    pub suffix: String,
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (numbers, suffix) = text.split_once(['-', '+']).unwrap_or((text, ""));
        let numbers: Result<Vec<u32>, _> = numbers.split('.').map(str::parse).collect();
        let (major, minor, patch) = match numbers.as_deref() {
            Ok(&[major, minor]) => (major, minor, None),
            Ok(&[major, minor, patch]) => (major, minor, Some(patch)),
            _ => return Err("expected a release such as `4.19` or `4.19.3`"),
        };
        Ok(Self { major, minor, patch, suffix: suffix.into() })
    }
}
