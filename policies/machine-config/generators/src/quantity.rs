//! Kubernetes quantities of bytes, such as `10G` or `1.5Gi`.

use std::fmt;

use serde_json::Value;

const DECIMAL: [&str; 7] = ["", "k", "M", "G", "T", "P", "E"];
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A number of bytes, rounded away from zero. It is displayed in Kubernetes' canonical form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Quantity {
    pub bytes: i128,
    is_binary: bool,
}

impl Quantity {
    /// Reads a string or a number. An absent value is zero.
    pub fn read(value: &Value) -> Option<Self> {
        match value {
            Value::Null => Some(Self::default()),
            Value::String(text) => Self::parse(text),
            _ => Self::parse(&value.to_string()),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (number, suffix) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let power = |units: [&str; 7]| (0_u8..).zip(units).find_map(|(power, unit)| (unit == suffix).then_some(power));
        let (factor, exponent) = match (power(DECIMAL), power(BINARY)) {
            (Some(power), _) => (1, 3 * i32::from(power)),
            (None, Some(power)) => (1024_u128.pow(power.into()), 0),
            _ if suffix == "m" => (1, -3),
            _ => (1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        };
        let exponent = exponent.checked_sub(fraction.len().try_into().ok()?)?;
        let scale = 10_u128.checked_pow(exponent.unsigned_abs())?;
        let magnitude = digits.unsigned_abs().checked_mul(factor)?;
        let magnitude = if exponent < 0 { magnitude.div_ceil(scale) } else { magnitude.checked_mul(scale)? };
        Some(Self { bytes: i128::try_from(magnitude).ok()? * digits.signum(), is_binary: factor > 1 })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (base, units) = if self.is_binary { (1024_i128, BINARY) } else { (1000, DECIMAL) };
        let sizes = (0..).zip(units).map(|(power, unit)| (base.pow(power), unit));
        let (size, unit) = sizes.take_while(|(size, _)| self.bytes % size == 0).last().unwrap_or((1, ""));
        write!(f, "{}{unit}", self.bytes / size)
    }
}
