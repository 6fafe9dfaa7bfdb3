//! TLS security profiles.

use serde_json::Value;

/// What a `tlsSecurityProfile` comes down to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Profile<'a> {
    Named(&'a str),
    Custom(&'a Value),
}

impl<'a> Profile<'a> {
    pub const DEFAULT: Self = Self::Named("Intermediate");

    /// The profile in a spec, if it has one.
    pub fn of(spec: &'a Value) -> Option<Self> {
        let profile = spec.get("tlsSecurityProfile").filter(|profile| profile.is_object())?;
        Some(match profile["type"].as_str() {
            Some("Custom") if profile["custom"].is_object() => Self::Custom(&profile["custom"]),
            Some(name @ ("Old" | "Modern")) => Self::Named(name),
            _ => Self::DEFAULT,
        })
    }
}
