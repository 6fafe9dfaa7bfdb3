//! Addresses and their ranges.

use std::net::IpAddr;

use super::values::{Builtin, text};

pub(super) const ALL: &[Builtin] = &[
    ("net.cidr_is_valid", 1, |arguments| Some(text(arguments, 0).and_then(Range::of_cidr).is_some().into())),
    ("net.cidr_contains", 2, contains),
    ("net.cidr_overlap", 2, contains),
    ("net.cidr_intersects", 2, |arguments| {
        let (a, b) = (Range::of_cidr(text(arguments, 0)?)?, Range::of_cidr(text(arguments, 1)?)?);
        Some((a.contains(b) || b.contains(a)).into())
    }),
];

fn contains(arguments: &[regorus::Value]) -> Option<regorus::Value> {
    let (outer, inner) = (Range::of_cidr(text(arguments, 0)?)?, text(arguments, 1)?);
    Some(outer.contains(Range::of_cidr(inner).or_else(|| Range::of(inner, None))?).into())
}

#[derive(Clone, Copy)]
struct Range {
    is_v4: bool,
    first: u128,
    last: u128,
}

impl Range {
    fn of_cidr(cidr: &str) -> Option<Self> {
        let (address, prefix) = cidr.split_once('/')?;
        Self::of(address, Some(prefix.parse().ok().filter(|_| !prefix.starts_with('+'))?))
    }

    fn of(address: &str, prefix: Option<u32>) -> Option<Self> {
        let address: IpAddr = address.parse().ok()?;
        let (bits, width) = match if prefix.is_some() { address } else { address.to_canonical() } {
            IpAddr::V4(address) => (address.to_bits().into(), 32_u32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        let host_bits = width.checked_sub(prefix.unwrap_or(width))?;
        let host_mask = u128::MAX.checked_shr(128 - host_bits).unwrap_or(0);
        Some(Self { is_v4: width == 32, first: bits & !host_mask, last: bits | host_mask })
    }

    fn contains(self, other: Self) -> bool {
        self.is_v4 == other.is_v4 && self.first <= other.first && other.last <= self.last
    }
}
