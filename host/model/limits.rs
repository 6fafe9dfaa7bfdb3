use std::{fmt, str::FromStr, time::Duration};

/// What inputs and policies may cost. A refusal names the limit's flag, which is given with each field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// `--max-evaluation-time`
    pub evaluation_time: Duration,
    /// `--max-evaluation-memory`, over all of an instance's memories.
    pub evaluation_memory: Size,
    /// `--max-evaluation-output`
    pub evaluation_output: Size,
    /// `--max-kept-memory`: what a policy may remember of one object.
    pub kept_memory: Size,
    /// `--max-object-size`
    pub object_size: Size,
    /// `--max-nesting`
    pub nesting: usize,
    /// `--max-alias-expansion`, as a multiple of the document's own size.
    pub alias_expansion: usize,
    /// `--max-archive-size`, unpacked.
    pub archive_size: Size,
    /// `--max-archive-depth`
    pub archive_depth: usize,
    /// `--max-request-size`
    pub request_size: Size,
    /// `--max-component-size`
    pub component_size: Size,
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
        }
    }
}

/// A number of bytes, written as `512`, `64KiB` or `16Mi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size(pub u64);

const UNITS: [(&str, u32); 4] = [("GiB", 30), ("MiB", 20), ("KiB", 10), ("B", 0)];

impl Size {
    pub fn bytes(self) -> usize {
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
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let unit = unit.trim().trim_end_matches('B');
        let shift = UNITS.into_iter().find(|(name, _)| name.trim_end_matches('B') == unit).map(|(_, shift)| shift);
        let bytes = number.parse::<u64>().ok().zip(shift).and_then(|(number, shift)| number.checked_mul(1 << shift));
        bytes.map(Self).ok_or("expected a size such as `512`, `64KiB` or `16MiB`")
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
