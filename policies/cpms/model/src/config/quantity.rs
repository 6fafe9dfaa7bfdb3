//! Kubernetes quantities, which compare by amount.

use serde_json::Value;

/// A quantity in billionths, rounded up as Kubernetes rounds. `None` if it is not one. Absent is zero.
pub(super) fn nanos(value: &Value) -> Option<i128> {
    match value {
        Value::Null => Some(0),
        Value::String(text) => parse(text.trim()),
        Value::Number(number) => parse(&number.to_string()),
        _ => None,
    }
}

const BINARY_SUFFIXES: [(&str, u32); 6] = [("Ki", 10), ("Mi", 20), ("Gi", 30), ("Ti", 40), ("Pi", 50), ("Ei", 60)];
const DECIMAL_SUFFIXES: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

fn parse(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (number, suffix) = unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));

    // The result is `digits` times ten to the power of `exponent`.
    let mut digits = format!("{whole}{fraction}").parse::<u128>().ok()?;
    let mut exponent = 9 - i32::try_from(fraction.len()).ok()?;
    if let Some((_, bits)) = BINARY_SUFFIXES.iter().find(|(name, _)| *name == suffix) {
        digits = digits.checked_mul(1 << bits)?;
    } else if let Some((_, power)) = DECIMAL_SUFFIXES.iter().find(|(name, _)| *name == suffix) {
        exponent += power;
    } else {
        exponent += i32::from(suffix.strip_prefix(['e', 'E'])?.parse::<i8>().ok()?);
    }
    let scale = 10u128.checked_pow(exponent.unsigned_abs())?;
    let magnitude = if exponent < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? };
    let magnitude = i128::try_from(magnitude).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for same in ["16384Mi", "17179869184", "0.015625Ti", "17.179869184G", "17179869184e0", "+16Gi"] {
            assert_eq!(parse(same), parse("16Gi"), "{same}");
        }
        assert_eq!([parse("1500m"), parse("-1"), parse("0.1n")], [Some(1_500_000_000), Some(-1_000_000_000), Some(1)]);
        assert_ne!(parse("120G"), parse("120Gi"));
    }

    #[test]
    fn nonsense_has_no_amount() {
        for text in ["", "Gi", "16GB", "1.2.3", "1e99999", "1é"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
