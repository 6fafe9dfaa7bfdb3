//! File modes, which JSON and YAML readers take as decimal unless told otherwise.

use crate::{
    ignition::Node,
    origin::Origin,
    refusal::{Refusal, RefusalKind},
};

/// What the daemon gives a file that has no mode.
pub const DEFAULT: i64 = 0o644;
/// The largest mode of a file that the operator accepts.
pub const PERMISSIONS: i64 = 0o777;
/// The largest mode that Ignition accepts.
pub const WITH_SPECIAL_BITS: i64 = 0o7777;

/// A mode whose octal digits were written as a decimal number, and that the release accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecimalMode {
    /// The file's path.
    pub path: String,
    /// The number in the MachineConfig, such as 644.
    pub written: i64,
    /// The mode that the file gets, such as 0o204.
    pub effective: i64,
    /// The number to write instead, such as 420.
    pub intended: i64,
    /// The `mode` field.
    pub origin: Origin,
}

impl DecimalMode {
    pub(crate) fn of(file: &Node) -> Option<Self> {
        let written = file.number("mode")?;
        Some(Self {
            path: file.text("path")?.to_owned(),
            written,
            effective: written & PERMISSIONS,
            intended: intended(written)?,
            origin: file.get("mode")?.origin()?.clone(),
        })
    }
}

/// The mode that has these digits in octal, if that is the likelier reading.
fn intended(written: i64) -> Option<i64> {
    // Up to 511 a number may be meant as it stands, as 420 is. These three would be 0620, 0670 and 0674.
    let is_suspect = matches!(written, 400 | 440 | 444 | 512..=777);
    if is_suspect { i64::from_str_radix(&written.to_string(), 8).ok() } else { None }
}

/// Refuses a file or directory whose mode is negative or above `max`.
pub fn check(entry: &Node, max: i64) -> Result<(), Refusal> {
    let Some(mode) = entry.number("mode").filter(|mode| !(0..=max).contains(mode)) else { return Ok(()) };
    let reason = match intended(mode) {
        Some(meant) => format!("mode {mode} is decimal, so it means 0{mode:o}, above 0{max:o}; 0{mode} is {meant}"),
        None if mode < 0 => format!("mode {mode} is negative"),
        None => format!("mode {mode} means 0{mode:o}, above 0{max:o}"),
    };
    Err(Refusal::new(RefusalKind::Mode, entry.get("mode").and_then(Node::origin), reason))
}
