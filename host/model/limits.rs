//! What inputs and policies may cost.

use std::{fmt, str::FromStr, time::Duration};

/// What inputs and policies may cost. Past a limit there is a quick refusal that names it.
///
/// ```
/// let mut limits = plimsoll::Limits::default();
/// limits.evaluation_memory = "16MiB".parse()?;
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Processor time for one evaluation.
    pub evaluation_time: Duration,
    /// Memory for one evaluation, over all of an instance's memories.
    pub evaluation_memory: Size,
    /// Output of one evaluation.
    pub evaluation_output: Size,
    /// What a policy may remember of one object.
    pub kept_memory: Size,
    /// One object.
    pub object_size: Size,
    /// Levels of nesting in one object.
    pub nesting: usize,
    /// How many times its own size a YAML document may grow by aliases.
    pub alias_expansion: usize,
    /// One archive, unpacked.
    pub archive_size: Size,
    /// Archives inside archives.
    pub archive_depth: usize,
    /// One admission request.
    pub request_size: Size,
    /// One policy component.
    pub component_size: Size,
    /// Refusals name a limit as the flag `--max-object-size` rather than as the field `Limits::object_size`.
    pub named_as_flags: bool,
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    EvaluationTime,
    EvaluationMemory,
    EvaluationOutput,
    KeptMemory,
    ObjectSize,
    Nesting,
    AliasExpansion,
    #[cfg(feature = "input")]
    ArchiveSize,
    #[cfg(feature = "input")]
    ArchiveDepth,
    RequestSize,
    ComponentSize,
}

impl Limits {
    /// The name by which the user can raise a limit, in backticks.
    pub(crate) fn name(&self, limit: Limit) -> String {
        let field = match limit {
            Limit::EvaluationTime => "evaluation_time",
            Limit::EvaluationMemory => "evaluation_memory",
            Limit::EvaluationOutput => "evaluation_output",
            Limit::KeptMemory => "kept_memory",
            Limit::ObjectSize => "object_size",
            Limit::Nesting => "nesting",
            Limit::AliasExpansion => "alias_expansion",
            #[cfg(feature = "input")]
            Limit::ArchiveSize => "archive_size",
            #[cfg(feature = "input")]
            Limit::ArchiveDepth => "archive_depth",
            Limit::RequestSize => "request_size",
            Limit::ComponentSize => "component_size",
        };
        if self.named_as_flags { format!("`--max-{}`", field.replace('_', "-")) } else { format!("`Limits::{field}`") }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            evaluation_time: Duration::from_secs(1),
            evaluation_memory: Size(128 << 20),
            evaluation_output: Size(4 << 20),
            kept_memory: Size(64 << 10),
            object_size: Size(16 << 20),
            nesting: 256,
            alias_expansion: 100,
            archive_size: Size(64 << 30),
            archive_depth: 3,
            request_size: Size(8 << 20),
            component_size: Size(64 << 20),
            named_as_flags: false,
        }
    }
}

/// A number of bytes, written as `512`, `64KiB` or `16Mi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub u64);

const UNITS: [(&str, u32); 4] = [("GiB", 30), ("MiB", 20), ("KiB", 10), ("B", 0)];

impl Size {
    pub(crate) fn bytes(self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = UNITS.into_iter().find(|(_, shift)| self.0 != 0 && self.0.trailing_zeros() >= *shift);
        let (unit, shift) = exact.unwrap_or(("B", 0));
        write!(f, "{}{unit}", self.0 >> shift)
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a size such as `512`, `64KiB` or `16MiB`";
        let digits = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
        let (number, unit) = text.split_at(digits);
        let number: u64 = number.parse().map_err(|_| EXPECTED)?;
        let unit = unit.trim().trim_end_matches('B');
        let (_, shift) = UNITS.into_iter().find(|(name, _)| name.trim_end_matches('B') == unit).ok_or(EXPECTED)?;
        number.checked_mul(1 << shift).map(Self).ok_or(EXPECTED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_and_print() {
        assert_eq!("16Mi".parse(), Ok(Size(16 << 20)));
        assert_eq!("1536".parse::<Size>().unwrap().to_string(), "1536B");
        assert_eq!(Size(64 << 30).to_string().parse(), Ok(Size(64 << 30)));
        assert!("16MB".parse::<Size>().is_err());
    }
}
